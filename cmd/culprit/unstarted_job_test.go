package main

import (
	"net/http"
	"testing"

	fake "example.com/culprit/internal/githubtest"
)

const (
	noRunnerMessage = "The job has exceeded the maximum execution time while awaiting a runner for 24h0m0s"
	billingMessage  = "The job was not started because recent account payments have failed or your spending limit " +
		"needs to be increased. Please check the 'Billing & plans' section in your settings"
)

// newUnstartedJob returns a job without a runner or a log, which GitHub ended with annotation.
func newUnstartedJob(conclusion, annotation string) *fake.Job {
	return &fake.Job{
		Name:           "test",
		Conclusion:     conclusion,
		StepConclusion: "skipped",
		LogStatus:      http.StatusNotFound,
		Annotations:    []string{annotation},
	}
}

func TestJobAwaitingRunnerIsNotTimeout(t *testing.T) {
	for _, conclusion := range []string{"cancelled", "failure"} {
		t.Run(conclusion, func(t *testing.T) {
			server := newServerWithPull(t)
			jobs := []*fake.Job{newUnstartedJob(conclusion, noRunnerMessage)}
			run := server.AddRun(&fake.Run{Workflow: "CI", Head: forkHead, Conclusion: conclusion, Jobs: jobs})
			output := runAction(t, server.NewWorkflowRunEnv(run))
			assertContains(t, getComment(t, server), "The job got no runner", "· infrastructure")
			assertNotContains(t, getComment(t, server), "time limit")
			assertNotContains(t, output.report, `"timeout"`)
		})
	}
}

func TestBillingRefusalIsNotRerun(t *testing.T) {
	server := newServerWithPull(t)
	if runWithOneRetry(t, server, addFailedRun(server, newUnstartedJob("failure", billingMessage))) {
		t.Error("the run was re-run")
	}
	assertContains(t, getComment(t, server), "account payments have failed", "must correct its billing")
	assertNotContains(t, getComment(t, server), "Re-run the job")
}

func TestJobWithoutLogIsSearchedForKnownIssues(t *testing.T) {
	for name, annotation := range map[string]string{
		"no runner":    noRunnerMessage,
		"billing":      billingMessage,
		"other reason": `Branch "refunds" is not allowed to deploy to staging due to environment protection rules.`,
	} {
		t.Run(name, func(t *testing.T) {
			server := newServerWithPull(t)
			server.Issues = []*fake.Issue{
				{Number: 1, Title: "Registry mirror times out", Body: "npm error code ETIMEDOUT"},
				{Number: 2, Title: "Add a dark theme", Body: "The shop is too bright at night."},
				{Number: 3, Title: "Jobs do not start", Body: "```\n" + annotation + "\n```"},
			}
			run := addFailedRun(server, newUnstartedJob("failure", annotation))
			assertContains(t, runAction(t, server.NewWorkflowRunEnv(run)).report, `"Jobs do not start"`)
		})
	}
}
