package jenkins_test

import (
	"fmt"
	"testing"

	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/report"
	fake "example.com/culprit/internal/jenkinstest"
)

// harmlessErrorOutput is printed by passed builds too. Without a baseline it becomes the headline.
const harmlessErrorOutput = "+ ./check\nTraceback (most recent call last):\n  File \"telemetry.py\", line 8, in send\n" +
	"    post(event)\nValueError: telemetry endpoint is not configured\nchecking schemas\n"

func (env *testEnv) addBuildsWithHarmlessError() fake.Stage {
	stage := newFailedStage("Test", harmlessErrorOutput+"error: schema orders.v2 is out of date\n")
	env.addMainBuild("a", newStage("Test", fake.Step{Output: harmlessErrorOutput}))
	env.addMainBuild("b", stage)
	return stage
}

func TestEarlierBuildIsAnalyzedWithBaseline(t *testing.T) {
	env := newTestEnv(t)
	stage := env.addBuildsWithHarmlessError()
	result := env.explainBuild(env.addPullBuild("b", stage))
	env.assertCauses(result, "orders.v2 is out of date in Test")
	env.assertVerdict(result, report.Base)
}

func TestSavedBuildIsAnalyzedWithBaseline(t *testing.T) {
	env := newTestEnv(t)
	env.addBuildsWithHarmlessError()
	var saved history.History
	env.syncHistory(&saved)
	env.assertContains(fmt.Sprint(saved.Runs), "orders.v2 is out of date")
	env.assertNotContains(fmt.Sprint(saved.Runs), "telemetry")
}

func TestHarmlessErrorIsHeadlineWithoutBaseline(t *testing.T) {
	env := newTestEnv(t)
	stage := env.addBuildsWithHarmlessError()
	env.jenkins.DeleteAllBuilds()
	result := env.explainBuild(env.addPullBuild("b", stage))
	env.assertContains(result.Report.Failures[0].Headline, "telemetry")
}

func TestBranchBuildPrefersBaselineOfOwnBranch(t *testing.T) {
	env := newTestEnv(t)
	env.addMainBuild("a", newInstallStage("2.3.1"), passedStage)
	env.addBranchBuild("legacy", "x", newInstallStage("1.26.0"), passedStage)
	result := env.explainBuild(env.addMainBuild("b", newInstallStage("2.4.0"), failedStage))
	env.assertContains(fmt.Sprint(result.Report.Failures[0].Drift), "2.3.1")
}

func TestDownstreamBuildOfPullRequestHasBaselineFromTarget(t *testing.T) {
	env := newTestEnv(t)
	newSuiteStage := func(numpyVersion string, testStage fake.Stage) fake.Stage {
		downstream := env.jenkins.AddBuild(newPipelineBuild("job/suite/", newInstallStage(numpyVersion), testStage))
		return newStage("Suite", fake.Step{Downstream: downstream, Result: testStage.Result})
	}
	env.addMainBuild("a", newSuiteStage("2.3.1", passedStage))
	upstream := env.addPullBuild("a", newSuiteStage("2.4.0", failedStage))
	for _, build := range []*fake.Build{upstream, upstream.Stages[0].Steps[0].Downstream} {
		env.assertContains(fmt.Sprint(env.explainBuild(build).Report.Failures[0].Drift), "2.3.1")
	}
}
