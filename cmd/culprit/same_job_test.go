package main

import (
	"testing"

	fake "example.com/culprit/internal/githubtest"
)

func TestFailingJobIsNotResolvedWhileJobsAPILags(t *testing.T) {
	for name, testCase := range map[string]struct{ jobStatus, logFile, expected string }{
		"failure without a log file": {jobStatus: "failure", expected: "1 failed job"},
		"failure with a log file":    {jobStatus: "failure", logFile: fake.GoBuildOutput, expected: "cart.go:4"},
		"failure with no error line": {jobStatus: "failure", logFile: "done\n", expected: "1 failed job"},
		"cancelled":                  {jobStatus: "cancelled", expected: "test_refund_rounds_half_up"},
		"no status":                  {logFile: "done\n", expected: "test_refund_rounds_half_up"},
		"success":                    {jobStatus: "success", logFile: "done\n", expected: "Resolved"},
	} {
		t.Run(name, func(t *testing.T) {
			server := newServerWithPull(t)
			earlierRun := addFailedRun(server, newFailedJob("test", "pytest", fake.PytestOutput))
			runAction(t, server.NewWorkflowRunEnv(earlierRun))

			env := newSameJobEnv(server, testCase.jobStatus)
			if testCase.logFile != "" {
				setFileInput(t, env, "log-file", testCase.logFile)
			}
			runAction(t, env)
			assertCommentContains(t, server, testCase.expected)
			if testCase.jobStatus != "success" {
				assertNotContains(t, getComment(t, server), "Resolved")
			}
		})
	}
}
