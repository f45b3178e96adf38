package main

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	fake "example.com/culprit/internal/githubtest"
)

const dnsErrorOutput = "curl: (6) Could not resolve host: downloads.example.com\n"

// addAttempt adds the attempt after previous, whose job fails with a retryable error.
func addAttempt(server *fake.Server, previous *fake.Run) *fake.Run {
	return server.AddRun(&fake.Run{
		ID:         previous.ID,
		Attempt:    previous.Attempt + 1,
		Workflow:   previous.Workflow,
		Head:       previous.Head,
		Conclusion: "failure",
		Jobs:       []*fake.Job{newFailedJob("test", "make", dnsErrorOutput)},
	})
}

// addApprovedRun adds a fork's run whose first attempt only awaited approval, and returns attempt 2.
func addApprovedRun(server *fake.Server) *fake.Run {
	return addAttempt(server, server.AddRun(&fake.Run{Workflow: "CI", Head: forkHead, Conclusion: "action_required"}))
}

// runWithOneRetry runs the action with `retry: 1`, and reports whether it requested a re-run.
func runWithOneRetry(t *testing.T, server *fake.Server, run *fake.Run) (isRerun bool) {
	t.Helper()
	env := server.NewWorkflowRunEnv(run)
	env["INPUT_RETRY"] = "1"
	runAction(t, env)
	return slices.Contains(server.TakeRequests(), fmt.Sprintf("POST actions/runs/%d/rerun-failed-jobs", run.ID))
}

func TestApprovedForkRunIsRerunOnce(t *testing.T) {
	server := newServerWithPull(t)
	run := addApprovedRun(server)
	if !runWithOneRetry(t, server, run) {
		t.Error("attempt 2, the first with jobs, was not re-run")
	}
	if runWithOneRetry(t, server, addAttempt(server, run)) {
		t.Error("attempt 3 was re-run, expected retry=1 to be used up")
	}
}

func TestReplayIncludesApprovedForkRun(t *testing.T) {
	server := newServerWithPull(t)
	run := addApprovedRun(server)
	env := server.NewWorkflowRunEnv(run)
	assertAttemptIsReplayed := func() {
		stdout, _ := mustRun(t, newCommand(t, env, "replay", "--reranker", noModel, fake.Repository))
		assertContains(t, stdout, "1 failed run", "Could not resolve host", fmt.Sprintf("/runs/%d/attempts/2", run.ID))
	}
	assertAttemptIsReplayed()

	server.AddRun(&fake.Run{ID: run.ID, Attempt: 3, Workflow: "CI", Head: forkHead, Conclusion: "success"})
	assertAttemptIsReplayed()
}

// A re-run that the job's token starts may trigger no workflow_run event, so the comment may never be updated.
func TestCommentAfterRerunNeedsNoUpdate(t *testing.T) {
	server := newServerWithPull(t)
	run := addFailedRun(server, newFailedJob("test", "make", dnsErrorOutput))
	if !runWithOneRetry(t, server, run) {
		t.Fatal("the run was not re-run")
	}
	runLink := fmt.Sprintf("[the run's page](https://github.com/acme/shop/actions/runs/%d)", run.ID)
	assertContains(t, getComment(t, server), "This describes attempt 1", "has re-run its failed jobs", runLink)
	assertNotContains(t, getComment(t, server), "Re-run the job", "being re-run")

	// The next event of any workflow brings the comment up to date.
	server.AddRun(&fake.Run{ID: run.ID, Attempt: 2, Workflow: "CI", Head: forkHead, Conclusion: "success"})
	otherRun := server.AddRun(&fake.Run{Workflow: "Docs", Head: forkHead, Conclusion: "success"})
	runAction(t, server.NewWorkflowRunEnv(otherRun))
	assertCommentContains(t, server, "Resolved")
	assertNotContains(t, getComment(t, server), "has re-run")
}

func TestRefusedRerunIsNotAnnounced(t *testing.T) {
	server := newServerWithPull(t)
	server.AddHook(fake.Hook{PathSuffix: "/rerun-failed-jobs", Handle: respondWithError(http.StatusForbidden)})
	runWithOneRetry(t, server, addFailedRun(server, newFailedJob("test", "make", dnsErrorOutput)))
	assertCommentContains(t, server, "Re-run the job")
	assertNotContains(t, getComment(t, server), "has re-run")
}
