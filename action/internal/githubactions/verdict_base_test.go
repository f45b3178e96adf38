package githubactions_test

import (
	"net/http"
	"testing"

	"example.com/culprit/action/internal/report"
	fake "example.com/culprit/internal/githubtest"
)

func TestBaseVerdict(t *testing.T) {
	runVerdictScenarios(t, baseScenarios)
}

var baseScenarios = []verdictScenario{
	{
		name: "the same failure on the base",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(assertionOutput))
			return env.addPullRun(testPatch, newTestJob(assertionOutput))
		},
		expected: report.Base,
		expectedTexts: []string{
			"already failing on main",
			"Same failure on [main](https://github.com/acme/shop/actions/runs/",
			"Nothing to fix here.",
		},
	},
	{
		name: "a base that has since been fixed",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(assertionOutput))
			run := env.addPullRun(readmePatch, newTestJob(assertionOutput))
			env.pushToMain(newTestJob(passedOutput))
			return run
		},
		expected:      report.Base,
		expectedTexts: []string{"Update this branch"},
	},
	{
		name: "a base whose last commits ran nothing, or skipped the step",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(assertionOutput))
			env.pushToMain(&fake.Job{Name: "test", Conclusion: "success", StepConclusion: "skipped"})
			env.pushToMain()
			return env.addPullRun(readmePatch, newTestJob(assertionOutput))
		},
		expected: report.Base,
	},
	{
		name: "the failure has moved to another shard",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newJob("test (1/2)", passedOutput), newJob("test (2/2)", assertionOutput))
			return env.addPullRun(readmePatch, newJob("test (1/2)", assertionOutput))
		},
		expected: report.Base,
	},
	{
		name: "a main that broke after the branch point but before the merge",
		arrange: func(env *timeline) *fake.Run {
			env.MergeBase = env.pushToMain(newTestJob(passedOutput)).Head.SHA
			env.pushToMain(newTestJob(assertionOutput))
			return env.addPullRun(moneyPatch, newTestJob(assertionOutput))
		},
		expected: report.Base,
	},
	{
		name: "a main that broke only after the merge that was tested",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(passedOutput))
			run := env.addPullRun(readmePatch, newTestJob(assertionOutput))
			env.pushToMain(newTestJob(assertionOutput))
			return run
		},
		expected: report.Unknown,
	},
	{
		name: "the same test with a different error",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(otherErrorOutput))
			return env.addPullRun(moneyPatch, newTestJob(assertionOutput))
		},
		expected:      report.Unknown,
		expectedTexts: []string{"but with another error"},
	},
	{
		name: "the same error in another job",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newJob("test (3.13)", assertionOutput), newJob("test (3.12)", passedOutput))
			return env.addPullRun(readmePatch, newJob("test (3.12)", assertionOutput))
		},
		expected: report.Unknown,
	},
	{
		name: "the same error, in more jobs than on the base",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newJob("test (3.13)", assertionOutput), newJob("test (3.12)", passedOutput))
			return env.addPullRun(readmePatch, newJob("test (3.13)", assertionOutput), newJob("test (3.12)", assertionOutput))
		},
		expected:      report.Unknown,
		expectedTexts: []string{"in fewer jobs"},
	},
	{
		name: "the same diagnostic, and a new one",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(fake.GoBuildOutput))
			return env.addPullRun(readmePatch, newTestJob(fake.GoBuildOutput+"./cart.go:9:2: undefined: sumTaxes\n"))
		},
		expected: report.Unknown,
	},
	{
		name: "a base that failed for another reason",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(dnsErrorOutput))
			return env.addPullRun(testPatch, newTestJob(assertionOutput))
		},
		expected:      report.Change,
		expectedTexts: []string{"likely from this PR"},
	},
	{
		name: "only an exit code on both",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(""))
			return env.addPullRun(readmePatch, newTestJob(""))
		},
		expected: report.Unknown,
	},
	{
		name: "a base whose log has expired",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(&fake.Job{Name: "test", Conclusion: "failure", LogStatus: http.StatusGone})
			return env.addPullRun(testPatch, newTestJob(assertionOutput))
		},
		expected:      report.Unknown,
		expectedTexts: []string{"The run failed on [main]"},
	},
	{
		name: "a base whose run is in progress",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(passedOutput))
			env.pushToMain(newTestJob(assertionOutput)).Conclusion = ""
			return env.addPullRun(moneyPatch, newTestJob(assertionOutput))
		},
		expected: report.Base,
	},
	{
		name: "a base whose job has not ended",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(passedOutput))
			env.pushToMain(&fake.Job{Name: "test"}).Conclusion = ""
			return env.addPullRun(moneyPatch, newTestJob(assertionOutput))
		},
		expected: report.Unknown,
	},
	{
		name: "passed runs that skipped the job",
		arrange: func(env *timeline) *fake.Run {
			for range 2 {
				env.pushToMain(newJob("docs", passedOutput))
				env.pushToMain(newTestJob(assertionOutput))
			}
			env.pushToMain(newJob("docs", passedOutput))
			run := env.addPullRun(readmePatch, newTestJob(assertionOutput))
			env.pushToMain(newJob("docs", passedOutput))
			return run
		},
		expected:      report.Base,
		expectedTexts: []string{"Nothing to fix here."},
	},
	{
		name: "another version's matrix job",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newJob("test (18)", assertionOutput), newJob("test (20)", passedOutput))
			return env.addPullRun(readmePatch, newJob("test (20)", assertionOutput))
		},
		expected: report.Unknown,
	},
}
