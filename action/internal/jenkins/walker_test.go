package jenkins_test

import (
	"fmt"
	"testing"

	fake "example.com/culprit/internal/jenkinstest"
)

var junitStep = fake.Step{Name: "Archive JUnit-formatted test results", Output: "Recording test results\n", Result: fake.Unstable}

func TestFailedStageIsNamed(t *testing.T) {
	env := newTestEnv(t)
	// A Declarative Pipeline also marks the stages that it skips after a failure as failed.
	skippedStage := fake.Stage{Name: "Deploy", Result: fake.Failure}
	build := env.addMainBuild("a", newPassedStage("Build"), failedStage, skippedStage)
	result := env.explainBuild(build)
	env.assertCauses(result, "AssertionError in Test")
	if url := result.Report.Failures[0].Jobs[0].URL; url != build.URL+"console" {
		t.Errorf("got job URL %s, expected %sconsole", url, build.URL)
	}
}

func TestParallelStagesUseTheirOwnStepLogs(t *testing.T) {
	env := newTestEnv(t)
	result := env.explainBuild(env.addMainBuild("a", newFailedParallelStage(
		failedStage,
		newPassedStage("Lint"),
		newStage("Compile", fake.Step{Output: compileErrorOutput}, errorStep),
		newStage("Docs", fake.Step{Output: "Terminated\n", Result: fake.Aborted}),
	)))
	env.assertCauses(result, "AssertionError in Test", "undefined: sumPrices in Compile")
	env.assertContains(result.Report.Failures[0].Jobs[0].URL, "/execution/node/")
}

func TestErrorStepMessageIsHeadlineOfParallelStage(t *testing.T) {
	const unknownMessage = "An error step failed the stage"
	passedSteps := []fake.Step{
		{Output: "+ ./coverage\nerror: cannot read the cache, rebuilding it\nTotal coverage: 71%\n"},
		{Output: registryTimeoutOutput + "added 1 package in 31s\n"},
	}
	coverageStage := newStage("Coverage", append(passedSteps, errorStep)...)
	licenseStage := newStage("License", errorStep)
	tests := []struct {
		name           string
		branches       []fake.Stage
		consoleEnd     string
		expectedCauses []string
	}{
		{
			name:           "one error step",
			branches:       []fake.Stage{passedStage, coverageStage},
			consoleEnd:     "ERROR: Coverage is below 80%\n",
			expectedCauses: []string{"Coverage is below 80% in Coverage"},
		},
		{
			name:           "timestamped console",
			branches:       []fake.Stage{passedStage, coverageStage},
			consoleEnd:     "[2026-03-01T10:00:00.000Z] ERROR: Coverage is below 80%\n",
			expectedCauses: []string{"Coverage is below 80% in Coverage"},
		},
		{
			name:     "second message is a suppressed exception",
			branches: []fake.Stage{coverageStage, licenseStage},
			consoleEnd: "Also:   hudson.AbortException: License is missing\n\t\tat WorkflowScript.run\n" +
				"ERROR: Coverage is below 80%\n",
			expectedCauses: []string{"Coverage is below 80% in Coverage", "License is missing in License"},
		},
		{
			name:           "only the first message is printed",
			branches:       []fake.Stage{coverageStage, licenseStage},
			consoleEnd:     "ERROR: Coverage is below 80%\n",
			expectedCauses: []string{"Coverage is below 80% in Coverage", unknownMessage + " in License"},
		},
		{
			name:           "a shell step failed first",
			branches:       []fake.Stage{failedStage, coverageStage},
			consoleEnd:     "ERROR: script returned exit code 1\n",
			expectedCauses: []string{"AssertionError in Test", unknownMessage + " in Coverage"},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			env := newTestEnv(t)
			build := env.addMainBuild("a", newFailedParallelStage(test.branches...))
			build.Output = test.consoleEnd
			result := env.explainBuild(build)
			env.assertCauses(result, test.expectedCauses...)
			env.assertNotContains(renderMarkdown(result), "cannot read the cache", "ETIMEDOUT", "infrastructure")
		})
	}
}

func TestErrorStepMessageIsHeadlineOfSequentialStage(t *testing.T) {
	env := newTestEnv(t)
	build := env.addMainBuild("a", newStage("Coverage", fake.Step{Output: "+ ./coverage\nTotal coverage: 71%\n"}, errorStep))
	build.Output = "ERROR: Coverage is below 80%\n"
	env.assertCauses(env.explainBuild(build), "Coverage is below 80% in Coverage")
}

func TestUnstableBuildIsExplainedByTestReport(t *testing.T) {
	tests := []struct{ stageName, expectedJobName string }{
		{stageName: "Test", expectedJobName: "Test"},
		{stageName: "Declarative: Post Actions", expectedJobName: "shop"},
	}
	for _, test := range tests {
		t.Run(test.stageName, func(t *testing.T) {
			env := newTestEnv(t)
			build := env.addMainBuild("a", newPassedStage("Build"), fake.Stage{Name: test.stageName, Steps: []fake.Step{junitStep}})
			build.Result = fake.Unstable
			build.FailedTests = []fake.TestCase{cartTestCase}
			env.assertCauses(env.explainBuild(build), "expected: <12> in "+test.expectedJobName)
		})
	}
}

func TestRecoveredNetworkErrorIsNoCauseOfUnstableBuild(t *testing.T) {
	env := newTestEnv(t)
	build := env.addFreestyleBuild("job/shop/", fake.Unstable, registryTimeoutOutput)
	build.FailedTests = []fake.TestCase{cartTestCase}
	env.assertCauses(env.explainBuild(build), "expected: <12> in shop")
}

func TestReportedTestBelongsToRecordingStage(t *testing.T) {
	env := newTestEnv(t)
	javaStage := fake.Stage{Name: "Java", Steps: []fake.Step{junitStep}}
	build := env.addMainBuild("a", newFailedParallelStage(newFailedStage("Python", assertionOutput), javaStage))
	build.FailedTests = []fake.TestCase{cartTestCase}
	build.FailedTests[0].Stage = "Java"
	env.assertCauses(env.explainBuild(build), "AssertionError in Python", "expected: <12> in Java")
}

func TestMatrixConfigurationsShareCause(t *testing.T) {
	env := newTestEnv(t)
	build := newFreestyleBuild("job/shop/", fake.Failure, "shop » linux completed with result FAILURE\n")
	build.Configurations = []*fake.Build{
		newFreestyleBuild("os=linux/", fake.Failure, assertionOutput),
		newFreestyleBuild("os=mac/", fake.Success, passedOutput),
		newFreestyleBuild("os=windows/", fake.Unstable, assertionOutput),
	}
	env.jenkins.AddBuild(build)
	env.assertCauses(env.explainBuild(build), "AssertionError in shop (os=linux), shop (os=windows)")
}

func TestDownstreamBuildsAreFollowed(t *testing.T) {
	env := newTestEnv(t)
	compileBuild := env.addFreestyleBuild("job/compile/", fake.Failure, compileErrorOutput)
	multijobBuild := &fake.Build{Job: "job/phases/", Result: fake.Failure, Phases: []*fake.Build{compileBuild}}
	env.jenkins.AddBuild(multijobBuild)
	triggerBuild := &fake.Build{Job: "job/trigger/", Result: fake.Failure, Triggered: []*fake.Build{multijobBuild}}
	env.jenkins.AddBuild(triggerBuild)
	suiteBuild := env.jenkins.AddBuild(newPipelineBuild("job/qa/job/suite/", failedStage))
	docsBuild := env.addFreestyleBuild("job/docs/", fake.Success, passedOutput)
	build := env.addMainBuild("a", newStage("Fan out",
		fake.Step{Downstream: docsBuild},
		fake.Step{Downstream: triggerBuild},
		fake.Step{Downstream: suiteBuild, Result: fake.Failure},
	))
	for _, isRunning := range []bool{false, true} {
		build.Running = isRunning
		env.assertCauses(env.explainBuild(build), "undefined: sumPrices in compile", "AssertionError in qa/suite » Test")
	}
}

func TestLinkToUnrelatedBuildIsNotFollowed(t *testing.T) {
	env := newTestEnv(t)
	unrelatedBuild := env.addFreestyleBuild("job/payroll/", fake.Failure, compileErrorOutput)
	build := env.addMainBuild("a", newStage("Test",
		fake.Step{Downstream: unrelatedBuild},
		fake.Step{Output: assertionOutput, Result: fake.Failure},
	))
	unrelatedBuild.Upstream = nil
	env.assertCauses(env.explainBuild(build), "AssertionError in Test")
}

func TestRunningBuildIsExplainedFromPartialConsole(t *testing.T) {
	env := newTestEnv(t)
	postStage := newStage("Declarative: Post Actions", fake.Step{Output: "+ culprit jenkins\n"})
	postStage.Running = true
	build := env.addPullBuild("a", failedStage, postStage)
	build.Running = true
	build.Output = ""
	// A scripted Pipeline has no result before its end.
	for _, result := range []string{fake.Failure, ""} {
		build.Result = result
		env.assertCauses(env.explainBuild(build), "AssertionError in Test")
	}

	build.Stages[0] = passedStage
	env.assertContains(env.explainBuild(build).Notice, "still running")
	env.assertContains(env.getVisibleComment(), "test_refund_rounds_half_up")
}

func TestCulpritsOwnOutputIsIgnored(t *testing.T) {
	env := newTestEnv(t)
	const output = silentOutput + "Build step 'Execute shell' marked build as failure\n" +
		"culprit: ./cart.go:4:9: undefined: sumPrices\n" +
		"culprit: connect to Jenkins: dial tcp 10.0.0.1:443: connect: connection refused\n"
	result := env.explainBuild(env.addFreestyleBuild("job/shop/", fake.Failure, output))
	env.assertNotContains(fmt.Sprint(result.Report.Failures), "sumPrices", "refused")
}

func TestAbortedBuildIsExplainedOnlyAfterTimeout(t *testing.T) {
	env := newTestEnv(t)
	build := env.addPullBuild("a", newPassedStage("Build"), newStage("Test", fake.Step{Output: "+ pytest\n", Result: fake.Aborted}))
	build.Result = fake.Aborted
	build.Output = "Aborted by admin\n"
	env.assertContains(env.explainBuild(build).Notice, "ended as cancelled")
	env.assertNoComment()

	build.Output = "Cancelling nested steps due to timeout\nTimeout has been exceeded\n"
	env.assertCauses(env.explainBuild(build), "time limit in Test")
}

func TestFailureOutsideStagesBelongsToBuild(t *testing.T) {
	env := newTestEnv(t)
	build := env.addMainBuild("a", passedStage)
	build.Result = fake.Failure
	build.Output = "groovy.lang.MissingPropertyException: No such property: release for class: groovy.lang.Binding\n" +
		"\tat WorkflowScript.run(WorkflowScript:12)\n"
	env.assertCauses(env.explainBuild(build), "No such property: release in shop")
}
