package githubactions_test

import (
	"fmt"
	"net/http"
	"testing"

	fake "example.com/culprit/internal/githubtest"
)

func TestDeniedCommentFallsBackToSummary(t *testing.T) {
	for _, status := range []int{http.StatusForbidden, http.StatusNotFound} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			env := newTestEnv(t)
			env.failRequests(http.MethodPost, "/comments", status)
			result := env.runActionAfter(env.addFailedRun("CI", newPytestJob("test")))
			assertContains(t, result.readSummary(t), refundTestName, "pull-requests: write")
		})
	}
}

func TestLockedConversationIsNotReportedAsMissingPermission(t *testing.T) {
	env := newTestEnv(t)
	respondLocked := func(w http.ResponseWriter, _ *http.Request) bool {
		fake.WriteError(w, http.StatusForbidden, "Unable to create comment because issue is locked.")
		return true
	}
	env.AddHook(fake.Hook{Method: http.MethodPost, PathSuffix: "/comments", Handle: respondLocked})
	result := env.runActionAfter(env.addFailedRun("CI", newPytestJob("test")))
	assertContains(t, result.joinWarnings(), "the conversation is locked")
}

func TestServerErrorOnPostFailsAction(t *testing.T) {
	env := newTestEnv(t)
	env.failRequests(http.MethodPost, "/comments", http.StatusBadGateway)
	result := env.tryAction(t.Context(), env.NewWorkflowRunEnv(env.addFailedRun("CI", newPytestJob("test"))))
	if result.err == nil {
		t.Error("got no error, expected status 502")
	}
	assertContains(t, result.readSummary(t), refundTestName, "502")
}

func TestCommentIsNotResolvedIfRunListingFails(t *testing.T) {
	env := newTestEnv(t)
	env.failRequests(http.MethodGet, "/actions/runs", http.StatusNotFound)
	env.runActionAfter(env.addFailedRun("CI", newPytestJob("test")))
	if result := env.tryAction(t.Context(), env.NewWorkflowRunEnv(env.addPassedRun("CI", branchHead))); result.err == nil {
		t.Error("got no error, expected status 404")
	}
	assertContains(t, env.getComment(), refundTestName)
}
