package githubactions_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	fake "example.com/culprit/internal/githubtest"
)

func TestTimeoutIsReportedInCancelledRun(t *testing.T) {
	env := newTestEnv(t)
	otherRunnerAnnotation := strings.Replace(timeoutAnnotation, "12", "31", 1)
	jobs := []*fake.Job{newCancelledJob("test (3.11)", timeoutAnnotation), newCancelledJob("test (3.12)", otherRunnerAnnotation)}
	env.runActionAfter(env.addRunAt(branchHead, "CI", "cancelled", jobs...))
	assertContains(t, env.getComment(), "1 cause behind 2 failed jobs")
	assertContains(t, env.getComment(), "exceeded its time limit of 30 minutes", "tests/test_queue.py")
}

func TestTimeoutIsFoundAmongFailFastCancellations(t *testing.T) {
	env := newTestEnv(t)
	timedOutJob := newCancelledJob("test (3.13)", timeoutAnnotation)
	timedOutJob.Duration = 30 * time.Minute
	jobs := []*fake.Job{newPytestJob("test (3.11)"), timedOutJob}
	for i := range 50 {
		jobs = append(jobs, newCancelledJob(fmt.Sprintf("test (%d)", i), failFastAnnotation))
	}
	env.runActionAfter(env.addFailedRun("CI", jobs...))
	assertContains(t, env.getComment(), "2 causes behind 2 failed jobs", refundTestName, "time limit")
	env.assertRequestCount("/annotations", 2)
}

func TestCancelledRunPostsNoComment(t *testing.T) {
	for name, testCase := range map[string]struct{ conclusion, annotation string }{
		"by a person":        {conclusion: "cancelled", annotation: "The run was canceled by @maintainer."},
		"without a reason":   {conclusion: "cancelled"},
		"with a failed gate": {conclusion: "failure", annotation: "The run was canceled by @maintainer."},
		"by a newer run": {
			conclusion: "cancelled",
			annotation: "Canceling since a higher priority waiting request for 'ci-refunds' exists",
		},
	} {
		t.Run(name, func(t *testing.T) {
			env := newTestEnv(t)
			jobs := []*fake.Job{newCancelledJob("test", testCase.annotation), newBuildJob("cart")}
			result := env.runActionAfter(env.addRunAt(branchHead, "CI", testCase.conclusion, jobs...))
			env.assertNoComment()
			assertContains(t, result.Notice, "cancelled")
		})
	}
}

func TestFailureIsReportedUnlessPersonCancelled(t *testing.T) {
	for annotation, commentCount := range map[string]int{"The run was canceled by @github-actions[bot].": 1, "": 0} {
		t.Run(annotation, func(t *testing.T) {
			env := newTestEnv(t)
			run := env.addRunAt(branchHead, "CI", "cancelled", newCancelledJob("test", annotation), newBuildJob("cart"))
			if failures := env.runActionAfter(run).Report.Failures; len(failures) != 1 {
				t.Errorf("got %d failures, expected 1", len(failures))
			}
			if comments := env.ListPostedComments(); len(comments) != commentCount {
				t.Errorf("got %d comments, expected %d", len(comments), commentCount)
			}
		})
	}
}

func TestDeniedAnnotationsWarnOfPermission(t *testing.T) {
	env := newTestEnv(t)
	env.failRequests(http.MethodGet, "/annotations", http.StatusForbidden)
	run := env.addFailedRun("CI", newPytestJob("test (3.11)"), newCancelledJob("test (3.12)", failFastAnnotation))
	result := env.runActionAfter(run)
	assertContains(t, env.getComment(), "1 cause behind 1 failed job")
	assertContains(t, result.joinWarnings(), "checks: read")
}

func TestLostRunnerIsReported(t *testing.T) {
	for _, annotation := range []string{
		"The self-hosted runner: builder02 lost communication with the server. Verify the machine is running.",
		"Operating system is shutting down for computer 'builder02'",
	} {
		t.Run(annotation, func(t *testing.T) {
			env := newTestEnv(t)
			env.runActionAfter(env.addFailedRun("CI", &fake.Job{
				Name:           "test",
				Conclusion:     "failure",
				StepConclusion: "skipped",
				LogStatus:      http.StatusGone,
				Annotations:    []string{annotation},
			}))
			assertContains(t, env.getComment(), "lost its runner")
		})
	}
}
