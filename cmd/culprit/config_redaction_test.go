package main

import (
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"example.com/culprit/internal/chattest"
	fake "example.com/culprit/internal/githubtest"
	"example.com/culprit/internal/jenkinstest"
)

const redactedHeadline = "no ledger for [REDACTED]"

func TestDefaultBranchRedactionsApplyToEveryOutput(t *testing.T) {
	server, env := newServerWithConfig(t, redactionConfig)
	writeFiles(t, env["GITHUB_WORKSPACE"], map[string]string{configPath: "hints: {when: ledger, say: Untrusted}"})
	model := chattest.New(t, chattest.NewAnswerHandler("Cause: the ledger is missing."))
	env["INPUT_LLM-URL"] = model.URL
	env["INPUT_LLM-MODEL"] = "small"

	output := collectActionOutput(t, server, env) + model.Requests()[0].Prompt
	assertNotContains(t, output, "4417", "Untrusted")
	assertContains(t, output, `ledger(t, "[REDACTED]")`)
	assertCommentContains(t, server, redactedHeadline)
}

func TestRedactionsApplyToIndexAndHistory(t *testing.T) {
	server, env := newServerWithConfig(t, redactionConfig+"sources: {github: acme/shop, runs: acme/shop}")
	addMainRun(server, "1", "failure", newFailedJob("test", "go test", customerTestOutput))
	indexPath := t.TempDir()
	stdout, _ := mustRun(t, newCommand(t, env, "index", "--index", indexPath, "--embedder", noModel))
	assertContains(t, stdout, "3 documents")
	assertIndexIsRedacted(t, indexPath)
	assertContains(t, readHistory(t, indexPath), redactedHeadline)
}

func TestNewRedactionAppliesToExistingIndex(t *testing.T) {
	server, env := newServerWithConfig(t, "")
	indexPath := t.TempDir()
	mustRun(t, newCommand(t, env, "index", "--index", indexPath, "--embedder", noModel, "--github", fake.Repository))
	server.Update(func() { server.Files[configPath] = redactionConfig })
	mustRun(t, newCommand(t, env, "index", "--index", indexPath, "--embedder", noModel))
	assertIndexIsRedacted(t, indexPath)
}

func assertIndexIsRedacted(t *testing.T, indexPath string) {
	t.Helper()
	cmd := newCommand(t, nil, "search", "--index", indexPath, "--embedder", noModel, "--reranker", noModel, "no ledger")
	stdout, _ := mustRun(t, cmd)
	assertContains(t, stdout, "No ledger for [REDACTED]")
	err := filepath.WalkDir(indexPath, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(readFile(t, path), customerID) {
			t.Errorf("index file %s contains %q", path, customerID)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

// failContentRequests responds with status to the REST and GraphQL requests that can read a file.
func failContentRequests(server *fake.Server, status int) {
	server.AddHook(fake.Hook{Handle: func(w http.ResponseWriter, r *http.Request) bool {
		readsContent := strings.Contains(r.URL.Path, "/contents/") || strings.HasSuffix(r.URL.Path, "/graphql")
		return readsContent && respondWithError(status)(w, r)
	}})
}

func TestNoLogIsReadIfConfigFailsToLoad(t *testing.T) {
	for expectedError, injectFault := range map[string]func(*fake.Server){
		`did you mean "redact"?`:   func(server *fake.Server) { server.Files[configPath] = "redcat: globex" },
		"culprit.yaml also exists": func(server *fake.Server) { server.Files[".github/culprit.yaml"] = "" },
		"`contents: read`":         func(server *fake.Server) { failContentRequests(server, http.StatusForbidden) },
		"501":                      func(server *fake.Server) { failContentRequests(server, http.StatusNotImplemented) },
	} {
		t.Run(expectedError, func(t *testing.T) {
			server, env := newServerWithConfig(t, redactionConfig)
			injectFault(server)
			output := collectActionOutput(t, server, env)
			assertNotContains(t, output, "ledger")
			assertContains(t, output, expectedError)
			assertCommentContains(t, server, "the log was not read")

			indexCommand := newCommand(t, env, "index", "--index", t.TempDir(), "--github", fake.Repository)
			assertContains(t, runExpectingFailure(t, indexCommand), expectedError)
		})
	}
}

func TestJenkinsBuildUsesRedactionsFromGitHub(t *testing.T) {
	github, _ := newServerWithConfig(t, redactionConfig)
	jenkins := jenkinstest.New(t)
	pullBuild := jenkins.AddBuild(&jenkinstest.Build{
		Job:      "job/shop/job/PR-7/",
		Result:   "FAILURE",
		Output:   customerTestOutput,
		Revision: jenkinstest.Revision{Branch: "PR-7", Commit: forkHead.SHA, Target: "main", PullURL: getWebURL(github) + "/pull/7"},
	})
	branchBuild := jenkins.AddBuild(&jenkinstest.Build{
		Job:      "job/nightly/",
		Result:   "FAILURE",
		Output:   customerTestOutput,
		Checkout: forkHead.SHA,
		Remote:   getWebURL(github) + ".git",
	})
	builds := []*jenkinstest.Build{pullBuild, branchBuild}
	env := newTokenEnv(github)
	for _, build := range builds {
		stdout, _ := mustRun(t, newCommand(t, env, "jenkins", "--post", "--shareable", build.URL))
		assertContains(t, stdout, redactedHeadline)
	}
	assertCommentContains(t, github, redactedHeadline)

	indexPath := t.TempDir()
	mustRun(t, newCommand(t, env, "index", "--index", indexPath, "--embedder", noModel, "--runs", jenkins.URL+"job/nightly/"))
	assertContains(t, readHistory(t, indexPath), redactedHeadline)

	env["GITHUB_TOKEN"] = "expired"
	for _, build := range builds {
		assertNotContains(t, runExpectingFailure(t, newCommand(t, env, "jenkins", build.URL)), "ledger")
	}
}
