package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	fake "example.com/culprit/internal/githubtest"
)

// initCheckout creates an empty git repository on branch, with remotes by name.
func initCheckout(t *testing.T, branch string, remotes map[string]string) (directory string) {
	t.Helper()
	directory = t.TempDir()
	runInDirectory(t, directory, "git", "init", "--initial-branch", branch)
	for _, name := range slices.Sorted(maps.Keys(remotes)) {
		runInDirectory(t, directory, "git", "remote", "add", name, remotes[name])
	}
	return directory
}

// newPathWithGH returns a PATH with a gh executable that has a token only for server.
func newPathWithGH(t *testing.T, server *fake.Server) string {
	t.Helper()
	directory := t.TempDir()
	host := strings.Split(server.URL, "/")[2]
	script := fmt.Sprintf("#!/bin/sh\n[ \"$*\" = 'auth token --hostname=%s' ] && echo %s\n", host, fake.Token)
	if err := os.WriteFile(filepath.Join(directory, "gh"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	return directory + string(filepath.ListSeparator) + os.Getenv("PATH")
}

func TestLastFailedRunIsFoundOutsideWorkflow(t *testing.T) {
	server, failedRun := newServerWithFailedRun(t)
	otherForkHead := fake.Head{SHA: "2", Branch: forkHead.Branch, Fork: "stranger"}
	server.AddRun(&fake.Run{Workflow: "CI", Head: otherForkHead, Conclusion: "failure"})
	server.AddRun(&fake.Run{Workflow: "CI", Head: forkHead, Conclusion: "success"})
	env := map[string]string{"GITHUB_API_URL": server.URL, "PATH": newPathWithGH(t, server)}

	t.Run("current branch", func(t *testing.T) {
		cmd := newCommand(t, env, "github")
		remotes := map[string]string{"origin": "git@github.com:visitor/shop.git", "upstream": originURL}
		cmd.Dir = initCheckout(t, forkHead.Branch, remotes)
		stdout, stderr := mustRun(t, cmd)
		assertContains(t, stdout, "test_refund_rounds_half_up failed")
		assertNotContains(t, stdout, "\x1b")
		assertNoComment(t, server)
		const notice = "acme/shop/actions/runs/%d, of commit a1b2c3d; that workflow has passed since"
		assertContains(t, stderr, fmt.Sprintf(notice, failedRun.ID))
	})
	t.Run("pull request URL", func(t *testing.T) {
		stdout, _ := mustRun(t, newCommand(t, env, "github", originURL+"/pull/7/checks"))
		assertContains(t, stdout, "Known issue: Refunds")
	})
	t.Run("branch without runs", func(t *testing.T) {
		cmd := newCommand(t, env, "github")
		cmd.Dir = initCheckout(t, "untested", map[string]string{"upstream": originURL})
		_, stderr := mustRun(t, cmd)
		assertContains(t, stderr, "untested has no recent failed run in acme/shop")
	})
}

func TestActionDoesNotUseTokenOfGH(t *testing.T) {
	server, run := newServerWithFailedRun(t)
	env := server.NewWorkflowRunEnv(run)
	env["INPUT_TOKEN"] = ""
	env["PATH"] = newPathWithGH(t, server)
	assertContains(t, runExpectingFailure(t, newCommand(t, env, "github")), "401")
}
