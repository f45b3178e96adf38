package githubactions_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/culprit/action/internal/files"
	fake "example.com/culprit/internal/githubtest"
)

func TestLaterJobExplainsItsOwnRun(t *testing.T) {
	env := newTestEnv(t)
	self := &fake.Job{Name: "Explain", Runner: "GitHub Actions 2"}
	run := env.addRunInProgress("CI", newPytestJob("test"), self)
	env.runAction(env.NewJobEnv(run, self))
	assertContains(t, env.getComment(), "1 cause behind 1 failed job", refundTestName)

	self = &fake.Job{Name: "Explain", Runner: "GitHub Actions 3"}
	rerun := env.addSecondAttempt(run, "", &fake.Job{Name: "test", Conclusion: "success"}, self)
	env.runAction(env.NewJobEnv(rerun, self))
	assertContains(t, env.getComment(), "Resolved")
}

func newFailingJobInProgress(name string) *fake.Job {
	return &fake.Job{Name: name, Runner: "runner of " + name, StepConclusion: "failure"}
}

func withLogFile(t *testing.T, text string) setupOption {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ci.log")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return func(setup *pipelineSetup) { setup.event.LogFile = files.NewOpener(path) }
}

func TestSameJobWithoutLogFileWarnsWithRemedy(t *testing.T) {
	env := newTestEnv(t)
	self := newFailingJobInProgress("test")
	result := env.runAction(env.NewJobEnv(env.addRunInProgress("CI", self), self))
	assertContains(t, result.joinWarnings(), "`tee`", "`log-file`", "`workflow_run`")
}

func TestLogFileIsNotQuotedInComment(t *testing.T) {
	env := newTestEnv(t)
	const secret = "opensesame"
	output := strings.NewReplacer("10.00", secret, refundTestName, refundTestName+"["+secret+"]").Replace(fake.PytestOutput)
	self := newFailingJobInProgress("test")
	run := env.addRunInProgress("CI", self)
	result := env.runAction(env.NewJobEnv(run, self), withLogFile(t, output))

	summaryLink := fmt.Sprintf("[run's page](https://github.com/acme/shop/actions/runs/%d)", run.ID)
	assertContains(t, env.getComment(), refundTestName, "AssertionError", "tests/test_money.py:11", summaryLink)
	marker := fake.DecodeMarker(t, env.ListPostedComments()[0])
	assertNotContains(t, env.getComment()+marker, secret, result.Report.Failures[0].Fingerprint)
	// The runner masks the summary.
	assertContains(t, result.readSummary(t), secret)
}

func TestLogFileIsQuotedOnlyIfConsoleHasSameText(t *testing.T) {
	for name, testCase := range map[string]struct {
		console  string
		isQuoted bool
	}{
		"same lines": {console: fake.PytestOutput, isQuoted: true},
		"masked":     {console: strings.ReplaceAll(fake.PytestOutput, "10.00", "***")},
	} {
		t.Run(name, func(t *testing.T) {
			env := newTestEnv(t)
			self := newFailingJobInProgress("test")
			run := env.addRunInProgress("CI", self)
			// The fake serves no log of a job in progress, so a completed job's log is served in its place.
			completedJob := newFailedJob("", "pytest", testCase.console)
			env.addRunAt(fake.Head{}, "Other", "", completedJob)
			logPath := fmt.Sprintf("%d/logs", self.ID)
			env.AddHook(fake.Hook{PathSuffix: logPath, Handle: func(_ http.ResponseWriter, r *http.Request) bool {
				r.URL.Path = strings.Replace(r.URL.Path, fmt.Sprint(self.ID), fmt.Sprint(completedJob.ID), 1)
				return false
			}})
			env.runAction(env.NewJobEnv(run, self), withLogFile(t, fake.PytestOutput))
			if strings.Contains(env.getComment(), "10.00") != testCase.isQuoted {
				t.Errorf("expected quoted=%t in:\n%s", testCase.isQuoted, env.getComment())
			}
		})
	}
}

func TestSelfReportsOfMatrixJobsAreMerged(t *testing.T) {
	env := newTestEnv(t)
	first := newFailingJobInProgress("test (a)")
	second := newFailingJobInProgress("test (b)")
	run := env.addRunInProgress("CI", first, second)
	env.runAction(env.NewJobEnv(run, first), withLogFile(t, fake.PytestOutput))
	env.Update(func() { first.Conclusion = "failure" })
	env.runAction(env.NewJobEnv(run, second), withLogFile(t, fake.GoBuildOutput))
	assertContains(t, env.getComment(), "2 causes behind 2 failed jobs", refundTestName, "cart.go:4")
}

func TestLogFileIsExplainedWithoutAPI(t *testing.T) {
	env := newTestEnv(t)
	self := newFailingJobInProgress("test")
	run := env.addRunInProgress("CI", self)
	env.failRequests(http.MethodGet, "", http.StatusForbidden)
	result := env.runAction(env.NewJobEnv(run, self), withLogFile(t, fake.PytestOutput))
	assertContains(t, result.readSummary(t), refundTestName, "actions: read")
}
