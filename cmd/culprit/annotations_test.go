package main

import (
	"testing"

	fake "example.com/culprit/internal/githubtest"
	"example.com/culprit/internal/sourcetest"
)

func TestAnnotationPathIsResolvedOrOmitted(t *testing.T) {
	// The compiler ran in a subdirectory, and printed "./cart.go:4:9".
	const annotation = "::error file=services/cart/cart.go,line=4,title=culprit::"
	for name, testCase := range map[string]struct {
		trackedPaths []string
		changedPaths []string
		isAnnotated  bool
	}{
		"tracked file":             {trackedPaths: []string{"services/cart/cart.go", "go/shopcart.go"}, isAnnotated: true},
		"changed file":             {changedPaths: []string{"services/cart/cart.go"}, isAnnotated: true},
		"ambiguous name":           {trackedPaths: []string{"services/cart/cart.go", "legacy/cart.go"}},
		"same name in the root":    {trackedPaths: []string{"services/cart/cart.go", "cart.go"}},
		"file outside of the tree": {trackedPaths: []string{"main.go"}},
		"no checkout":              {},
	} {
		t.Run(name, func(t *testing.T) {
			server := newServerWithPull(t)
			server.Patches[forkHead.SHA] = fillFiles(testCase.changedPaths, "@@ -4 +4 @@\n-old\n+new")
			self := &fake.Job{Name: "Explain", Runner: "runner 2"}
			jobs := []*fake.Job{newFailedJob("build", "go build", fake.GoBuildOutput), self}
			env := server.NewJobEnv(server.AddRun(&fake.Run{Workflow: "CI", Head: forkHead, Jobs: jobs}), self)
			if testCase.trackedPaths != nil {
				env["GITHUB_WORKSPACE"] = sourcetest.CreateCheckout(t, originURL, fillFiles(testCase.trackedPaths, ""))
			}

			console := runAction(t, env).console
			assertContains(t, console, "undefined: sumPrices")
			if testCase.isAnnotated {
				assertContains(t, console, annotation)
			} else {
				assertNotContains(t, console, "::error")
			}
		})
	}
}

// The annotations of a workflow_run job would be attached to the default branch's commit.
func TestWorkflowRunWritesNoAnnotation(t *testing.T) {
	server := newServerWithPull(t)
	env := server.NewWorkflowRunEnv(addFailedRun(server, newFailedJob("build", "go build", fake.GoBuildOutput)))
	env["GITHUB_WORKSPACE"] = sourcetest.CreateCheckout(t, originURL, map[string]string{"cart.go": ""})
	console := runAction(t, env).console
	assertContains(t, console, "undefined: sumPrices")
	assertNotContains(t, console, "::error")
}

// fillFiles maps each of paths to content.
func fillFiles(paths []string, content string) map[string]string {
	files := map[string]string{}
	for _, path := range paths {
		files[path] = content
	}
	return files
}
