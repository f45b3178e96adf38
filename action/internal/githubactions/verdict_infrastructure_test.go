package githubactions_test

import (
	"strings"
	"testing"
	"time"

	"example.com/culprit/action/internal/report"
	fake "example.com/culprit/internal/githubtest"
)

func TestInfrastructureVerdict(t *testing.T) {
	runVerdictScenarios(t, infrastructureScenarios)
}

var infrastructureScenarios = []verdictScenario{
	{
		name: "a host that cannot be reached",
		arrange: func(env *timeline) *fake.Run {
			return env.addPullRun(readmePatch, newTestJob(dnsErrorOutput))
		},
		expected:      report.Infrastructure,
		expectedTexts: []string{"Re-run the job."},
	},
	{
		name: "a host that the change mistyped",
		arrange: func(env *timeline) *fake.Run {
			patches := map[string]string{
				"fetch.sh": "@@ -1 +1 @@\n-curl https://download.example.com/a\n+curl https://downloads.example.com/a",
			}
			return env.addPullRun(patches, newTestJob(dnsErrorOutput))
		},
		expected:      report.Change,
		expectedTexts: []string{"[`fetch.sh:1`]", "it adds the host `downloads.example.com`"},
	},
	{
		name: "a package that the change mistyped",
		arrange: func(env *timeline) *fake.Run {
			patches := map[string]string{"requirements.txt": "@@ -2,0 +3 @@\n+reqeusts==2.0"}
			return env.addPullRun(patches, newTestJob("ERROR: No matching distribution found for reqeusts==2.0\n"))
		},
		expected:      report.Change,
		expectedTexts: []string{"[`requirements.txt:3`]"},
	},
	{
		name: "a network error that was retried and passed",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(passedOutput))
			return env.addPullRun(readmePatch, newTestJob(dnsErrorOutput+"Retrying\nDownloaded\n"+assertionOutput))
		},
		expected:      report.Unknown,
		expectedTexts: []string{"**1. `" + refundTestName},
	},
	{
		name: "a network error in a step that is allowed to fail",
		arrange: func(env *timeline) *fake.Run {
			job := newTestJob(dnsErrorOutput)
			job.StartOffset = time.Minute
			const layout = "2006-01-02T15:04:05"
			stepStart := fake.StartTime.Add(env.elapsed + time.Hour + job.StartOffset)
			stepLog := fake.FormatLog("./check", "schema.sql is out of date", 1)
			job.Log += strings.ReplaceAll(stepLog, fake.StartTime.Format(layout), stepStart.Format(layout))
			return env.addPullRun(readmePatch, job)
		},
		expected:      report.Unknown,
		expectedTexts: []string{"1 cause", "schema.sql is out of date"},
	},
	{
		name: "a test about timeouts",
		arrange: func(env *timeline) *fake.Run {
			output := strings.ReplaceAll(assertionOutput, assertionError, "TimeoutError: Connection timed out")
			return env.addPullRun(readmePatch, newTestJob(output))
		},
		expected: report.Unknown,
	},
	{
		name: "a job that timed out",
		arrange: func(env *timeline) *fake.Run {
			job := &fake.Job{
				Name:           "test",
				Conclusion:     "failure",
				StepConclusion: "cancelled",
				Annotations:    []string{timeoutAnnotation},
			}
			return env.addPullRun(readmePatch, job)
		},
		expected:      report.Unknown,
		expectedTexts: []string{"time limit"},
	},
	{
		name: "the same new failure on unrelated branches",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(passedOutput))
			env.addBranchRun(fake.Head{Branch: "a"}, newTestJob(numpyErrorOutput))
			env.addBranchRun(fake.Head{Branch: "b"}, newTestJob(numpyErrorOutput))
			return env.addPullRun(readmePatch, newTestJob(numpyErrorOutput))
		},
		expected:      report.Infrastructure,
		expectedTexts: []string{"[2 unrelated branches]"},
	},
	{
		name: "an outage reported only by forks",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(passedOutput))
			env.addBranchRun(fake.Head{Branch: "a", Fork: "stranger"}, newTestJob(numpyErrorOutput))
			env.addBranchRun(fake.Head{Branch: "b", Fork: "stranger"}, newTestJob(numpyErrorOutput))
			return env.addPullRun(readmePatch, newTestJob(numpyErrorOutput))
		},
		expected: report.Unknown,
	},
	{
		name: "an outage that the change may have contributed to",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(passedOutput))
			env.addBranchRun(fake.Head{Branch: "a"}, newTestJob(numpyErrorOutput))
			env.addBranchRun(fake.Head{Branch: "b"}, newTestJob(numpyErrorOutput))
			return env.addPullRun(moneyPatch, newTestJob(numpyErrorOutput))
		},
		expected:      report.Unknown,
		expectedTexts: []string{"[2 unrelated branches]", "cannot tell if it is this PR"},
	},
	{
		name: "branches stacked on the change",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(passedOutput))
			run := env.addPullRun(readmePatch, newTestJob(assertionOutput))
			otherRun := env.addBranchRun(fake.Head{Branch: "a"}, newTestJob(assertionOutput))
			env.addAttempt(otherRun, newTestJob(passedOutput))
			env.addBranchRun(fake.Head{Branch: "b"}, newTestJob(assertionOutput))
			env.addBranchRun(fake.Head{Branch: "c"}, newTestJob(assertionOutput))
			return run
		},
		expected: report.Unknown,
	},
	{
		name: "branches that follow the commit that broke main",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(passedOutput))
			run := env.pushToMain(newTestJob(assertionOutput))
			env.addBranchRun(fake.Head{Branch: "a"}, newTestJob(assertionOutput))
			env.addBranchRun(fake.Head{Branch: "b"}, newTestJob(assertionOutput))
			return run
		},
		expected: report.Unknown,
	},
}
