package githubactions_test

import (
	"testing"
	"time"

	"example.com/culprit/action/internal/report"
	fake "example.com/culprit/internal/githubtest"
)

func TestFlakyVerdict(t *testing.T) {
	runVerdictScenarios(t, flakyScenarios)
}

var flakyScenarios = []verdictScenario{
	{
		name: "a known flake",
		arrange: func(env *timeline) *fake.Run {
			env.addFlake(assertionOutput)
			return env.addPullRun(readmePatch, newTestJob(assertionOutput))
		},
		expected:      report.Flaky,
		expectedTexts: []string{"came and went", "Re-run the job."},
	},
	{
		name: "a failure that recurs on main",
		arrange: func(env *timeline) *fake.Run {
			for _, output := range []string{passedOutput, assertionOutput, passedOutput, assertionOutput, passedOutput} {
				env.pushToMain(newTestJob(output))
			}
			return env.addPullRun(readmePatch, newTestJob(assertionOutput))
		},
		expected:      report.Flaky,
		expectedTexts: []string{"Seen [2 times]"},
	},
	{
		name: "a regression that was fixed and has returned",
		arrange: func(env *timeline) *fake.Run {
			for _, output := range []string{passedOutput, assertionOutput, passedOutput} {
				env.pushToMain(newTestJob(output))
			}
			return env.addPullRun(readmePatch, newTestJob(assertionOutput))
		},
		expected: report.Unknown,
	},
	{
		name: "a known flake that the change has edited",
		arrange: func(env *timeline) *fake.Run {
			env.addFlake(assertionOutput)
			return env.addPullRun(testPatch, newTestJob(assertionOutput))
		},
		expected:      report.Unknown,
		expectedTexts: []string{"came and went", "[`tests/test_money.py:11`]"},
	},
	{
		name: "a known flake that now always fails",
		arrange: func(env *timeline) *fake.Run {
			env.addFlake(assertionOutput)
			first := env.addPullRun(readmePatch, newTestJob(assertionOutput))
			return env.addAttempt(env.addAttempt(first, newTestJob(assertionOutput)), newTestJob(assertionOutput))
		},
		expected: report.Unknown,
	},
	{
		name: "a flake from 45 days ago",
		arrange: func(env *timeline) *fake.Run {
			env.addFlake(assertionOutput)
			env.elapsed += 45 * 24 * time.Hour
			return env.addPullRun(readmePatch, newTestJob(assertionOutput))
		},
		expected: report.Unknown,
	},
	{
		name: "a compile error that passed on a re-run",
		arrange: func(env *timeline) *fake.Run {
			env.addFlake(fake.GoBuildOutput)
			return env.addPullRun(readmePatch, newTestJob(fake.GoBuildOutput))
		},
		expected: report.Unknown,
	},
	{
		name: "a flake reported only by a fork",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(passedOutput))
			otherRun := env.addBranchRun(fake.Head{Branch: "main", Fork: "stranger"}, newTestJob(assertionOutput))
			env.addAttempt(otherRun, newTestJob(passedOutput))
			return env.addPullRun(readmePatch, newTestJob(assertionOutput))
		},
		expected: report.Unknown,
	},
	{
		name: "a race added by the change",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(passedOutput))
			first := env.addPullRun(moneyPatch, newTestJob(assertionOutput))
			return env.addAttempt(env.addAttempt(first, newTestJob(passedOutput)), newTestJob(assertionOutput))
		},
		expected:      report.Unknown,
		expectedTexts: []string{"of the same commit"},
	},
	{
		name: "a flake on a branch that was merged into this one",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(passedOutput))
			stacked := newTestJob(assertionOutput)
			stacked.Log = formatMergeLine(pushedHead.SHA, branchHead.SHA) + stacked.Log
			env.addAttempt(env.addBranchRun(fake.Head{Branch: "a"}, stacked), newTestJob(passedOutput))
			return env.addPullRun(readmePatch, newTestJob(assertionOutput))
		},
		expected: report.Unknown,
	},
}
