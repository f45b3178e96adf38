package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	fake "example.com/culprit/internal/githubtest"
)

func TestActionBuildsEphemeralIndex(t *testing.T) {
	server, run := newServerWithFailedRun(t)
	mustRun(t, newCommand(t, server.NewWorkflowRunEnv(run), "github"))
	assertCommentContains(t, server, knownIssueText)
}

func TestActionReadsSavedIndex(t *testing.T) {
	server, run := newServerWithFailedRun(t)
	env := server.NewWorkflowRunEnv(run)
	env["INPUT_INDEX"] = filepath.Join(t.TempDir(), "index")
	mustRun(t, newCommand(t, env, "index", "--index", env["INPUT_INDEX"], "--github", fake.Repository))
	server.Update(func() { server.Issues[2].Closed = true })
	server.TakeRequests()

	mustRun(t, newCommand(t, env, "github"))
	assertCommentContains(t, server, strings.Replace(knownIssueText, "open", "closed", 1))
	assertNotContains(t, fmt.Sprint(server.TakeRequests()), "issues/comments")
}

func TestActionWarnsOfMissingIndexAndModel(t *testing.T) {
	server, run := newServerWithFailedRun(t)
	env := server.NewWorkflowRunEnv(run)
	env["INPUT_INDEX"] = "evicted"
	env["INPUT_RERANKER"] = t.TempDir()
	stdout, _ := mustRun(t, newCommand(t, env, "github"))
	assertCommentContains(t, server, knownIssueText)
	assertContains(t, stdout, "::warning::searching only the newest issues", "::warning::ranking without")
}

func TestActionReadsHyphenatedInputs(t *testing.T) {
	server, _ := newServerWithFailedRun(t)
	self := &fake.Job{Name: "cart", Runner: "runner 1", StepConclusion: "failure"}
	env := server.NewJobEnv(server.AddRun(&fake.Run{Workflow: "Go", Head: forkHead, Jobs: []*fake.Job{self}}), self)
	setFileInput(t, env, "log-file", fake.GoBuildOutput)
	env["INPUT_POST"] = "false"
	env["INPUT_INDEX"] = ""
	stdout, _ := mustRun(t, newCommand(t, env, "github"))
	assertContains(t, stdout, "undefined: sumPrices")
	assertNoComment(t, server)
}

func TestUnknownInputWarnsWithSuggestion(t *testing.T) {
	server, run := newServerWithFailedRun(t)
	env := server.NewWorkflowRunEnv(run)
	env["INPUT_LOG_FILE"] = "ci.log"
	env["INPUT_ARGS"] = "github"
	env["INPUT_RERANKER"] = noModel
	stdout, _ := mustRun(t, newCommand(t, env, "github"))
	assertContains(t, stdout, `::warning::unknown input "log_file"; did you mean "log-file"?`)
	if warningCount := strings.Count(stdout, "unknown input"); warningCount != 1 {
		t.Errorf("got %d unknown inputs, expected 1:\n%s", warningCount, stdout)
	}
}

func TestIndexedRunsAreReadByActionAndReplay(t *testing.T) {
	server, run := newServerWithFailedRun(t)
	firstMainRun := addMainRun(server, "1", "failure", newFailedJob("test", "pytest", fake.PytestOutput))
	secondMainRun := addMainRun(server, "2", "failure", newFailedJob("test", "pytest", fake.PytestOutput))
	indexPath := filepath.Join(t.TempDir(), "index")
	env := server.NewWorkflowRunEnv(run)
	env["INPUT_INDEX"] = indexPath
	stdout, _ := mustRun(t, newCommand(t, env, "index", "--index", indexPath, "--runs", fake.Repository))
	assertContains(t, stdout, "2 runs: 2 added")

	// The history must outlast both a rebuild of the index and the logs.
	mustRun(t, newCommand(t, env, "index", "--index", indexPath, "--rebuild", "--embedder", noModel, "--github", fake.Repository))
	server.Update(func() {
		firstMainRun.Jobs[0].LogStatus = http.StatusGone
		secondMainRun.Jobs[0].LogStatus = http.StatusGone
	})
	mustRun(t, newCommand(t, env, "github"))
	assertCommentContains(t, server, "Seen [2 times]")

	stdout, _ = mustRun(t, newCommand(t, env, "replay", fake.Repository))
	assertContains(t, stdout, "Known issue: Refunds", "3 failed runs. Causes: 3 unknown.")
	assertContains(t, stdout, "   1  test_refund_rounds_half_up failed")
}

func TestRunURLPostsOnlyWithPostFlag(t *testing.T) {
	server, run := newServerWithFailedRun(t)
	jobURL := fmt.Sprintf("%s/actions/runs/%d/job/1", getWebURL(server), run.ID)
	// GITHUB_TOKEN is for github.com, and must not be sent to another host.
	runExpectingFailure(t, newCommand(t, map[string]string{"GITHUB_TOKEN": fake.Token}, "github", jobURL))

	env := map[string]string{"GH_ENTERPRISE_TOKEN": fake.Token}
	stdout, _ := mustRun(t, newCommand(t, env, "github", jobURL))
	assertContains(t, stdout, "Known issue: Refunds")
	assertNoComment(t, server)

	mustRun(t, newCommand(t, env, "github", "--post", jobURL))
	assertCommentContains(t, server, knownIssueText)
}
