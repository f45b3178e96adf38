package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	fake "example.com/culprit/internal/githubtest"
)

const (
	customerID      = "globex-4417"
	redactionConfig = "redact: ['globex-\\d+']\n"
	// customerTestOutput has customerID with a colour code inside it.
	customerTestOutput = "--- FAIL: TestInvoice (0.00s)\n    invoice_test.go:9: no ledger for globex-\x1b[1m4417\x1b[0m\nFAIL\n"
)

// newServerWithConfig marks the test as parallel. It returns a repository with config on its default
// branch, and the environment for a run whose failure, job name, known issue and diff all contain customerID.
func newServerWithConfig(t *testing.T, config string) (*fake.Server, map[string]string) {
	t.Helper()
	t.Parallel()
	server, run := newServerWithFailedRun(t)
	server.Files = map[string]string{configPath: config, ".github/CODEOWNERS": ""}
	job := newFailedJob("test ("+customerID+")", "go test", customerTestOutput)
	job.ID = 1
	run.Jobs = []*fake.Job{job}
	server.Issues[2] = &fake.Issue{Number: 3, Title: "No ledger for " + customerID, Body: "```\n" + customerTestOutput + "```"}
	server.Patches[forkHead.SHA] = map[string]string{
		"invoice_test.go": "@@ -9 +9 @@\n-\tledger(t, acme)\n+\tledger(t, \"" + customerID + "\")",
	}
	return server, server.NewWorkflowRunEnv(run)
}

// collectActionOutput runs the action, and returns all that it printed, wrote and posted.
func collectActionOutput(t *testing.T, server *fake.Server, env map[string]string) string {
	t.Helper()
	output := runAction(t, env)
	return output.console + output.summary + output.outputs + output.report + strings.Join(server.ListPostedComments(), "")
}

func TestWorkflowCannotSelectConfigFile(t *testing.T) {
	_, env := newServerWithConfig(t, redactionConfig)
	env["INPUT_CONFIG"] = os.DevNull
	assertContains(t, runExpectingFailure(t, newCommand(t, env, "github")), "default branch")
}

func TestIgnoredJobsAreNotReadAndDoNotBlockResolution(t *testing.T) {
	server, env := newServerWithConfig(t, "ignore: ['CI / test', nightly*]")
	buildJob := newFailedJob("build", "go build", fake.GoBuildOutput)
	buildJob.ID = 2
	run := server.Runs[0]
	server.Update(func() { run.Jobs = append(run.Jobs, buildJob) })
	runAction(t, env)
	assertCommentContains(t, server, "1 cause behind 1 failed job")
	if slices.Contains(server.TakeRequests(), "GET actions/jobs/1/logs") {
		t.Error("the log of ignored job 1 was requested")
	}

	nextRun := addFailedRun(server, &fake.Job{Name: "nightly (arm)", Conclusion: "failure"})
	output := collectActionOutput(t, server, server.NewWorkflowRunEnv(nextRun))
	assertContains(t, output, "No failure but in 1 ignored job")
	assertCommentContains(t, server, "Only jobs that culprit is told to ignore have failed")
}

func TestHintReplacesDefaultAdvice(t *testing.T) {
	server, env := newServerWithConfig(t, `hints:
  - {when: go test, say: Only the script has this.}
  - {when: using the stale fixtures, say: "Run `+"`make fixtures`"+`, or ask @data.", url: "https://wiki.example.com/fixtures"}`)
	output := "note: using the stale fixtures\n" + strings.Repeat("ok\n", 200) + customerTestOutput
	server.Runs[0].Jobs[0].Log = fake.FormatLog("go test", output, 1)
	runAction(t, env)
	assertCommentContains(t, server, "[Team hint](https://wiki.example.com/fixtures): Run `make fixtures`, or ask @\u200bdata.\n")
}

func TestEphemeralIndexReadsOnlyConfiguredSources(t *testing.T) {
	server, env := newServerWithConfig(t, "sources: {jsonl: ops/incidents.jsonl}")
	writeFiles(t, env["GITHUB_WORKSPACE"], map[string]string{
		"ops/incidents.jsonl": `{"_id": "INC-7", "text": "invoice_test.go:9: no ledger for them"}`,
		"README.md":           "# Ledger\ninvoice_test.go:9: no ledger for them",
	})
	output := collectActionOutput(t, server, env)
	assertContains(t, output, `"INC-7"`)
	assertNotContains(t, output, "README")
	if slices.Contains(server.TakeRequests(), "GET issues") {
		t.Error("the issues were listed, although they are not a configured source")
	}
}

func TestConfiguredRepositoryStaysWithinRequestBudgets(t *testing.T) {
	const (
		jobCount             = 20
		maxFailedRunRequests = 59
		maxPassedRunRequests = 3
	)
	server, env := newServerWithConfig(t, redactionConfig)
	newJobs := func(conclusion, log string) (jobs []*fake.Job) {
		for i := range jobCount {
			jobs = append(jobs, &fake.Job{Name: fmt.Sprint("job ", i), Conclusion: conclusion, Log: log})
		}
		return jobs
	}
	failedLog := fake.FormatLog("pytest", fake.PytestOutput, 1)
	failedRun := server.Runs[0]
	failedRun.Jobs = newJobs("failure", failedLog)
	for i, job := range failedRun.Jobs {
		job.ID = int64(i + 1)
	}
	// The default branch failed in the same way twice before it passed, so that the verdicts have logs to read.
	for _, commit := range []string{"10", "11"} {
		mainRun := addMainRun(server, commit, "failure", newJobs("failure", failedLog)...)
		mainRun.StartOffset = -2 * time.Hour
	}
	addMainRun(server, "1", "success", newJobs("success", fake.FormatLog("pytest", "ok\n", 0))...)
	for number := int64(10); len(server.Issues) < 1000; number++ {
		server.Issues = append(server.Issues, &fake.Issue{Number: number, Title: "Slow", Body: "It is slow."})
		server.AddComment(number, "visitor", "For me too.")
	}

	runAction(t, env)
	requests := server.TakeRequests()
	t.Logf("%d jobs and %d issues: %d requests", jobCount, len(server.Issues), len(requests))
	if len(requests) > maxFailedRunRequests {
		t.Errorf("got requests %q for a failed run, expected at most %d", requests, maxFailedRunRequests)
	}

	otherHead := fake.Head{SHA: "2", Branch: "dark"}
	server.AddPull(8, otherHead)
	passedRun := server.AddRun(&fake.Run{Workflow: "CI", Head: otherHead, Conclusion: "success"})
	runAction(t, server.NewWorkflowRunEnv(passedRun))
	requests = server.TakeRequests()
	if len(requests) > maxPassedRunRequests {
		t.Errorf("got requests %q for a passed run, expected at most %d", requests, maxPassedRunRequests)
	}
	assertNotContains(t, fmt.Sprint(requests), "contents")
}
