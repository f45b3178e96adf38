package jenkins_test

import (
	"fmt"
	"strings"

	"example.com/culprit/internal/githubtest"
	fake "example.com/culprit/internal/jenkinstest"
)

const (
	passedOutput          = "+ pytest\n2 passed in 0.02s\n"
	silentOutput          = "+ ./check\n"
	diskFullOutput        = "+ cp -r assets dist\ncp: error writing 'dist/logo.png': No space left on device\n"
	registryTimeoutOutput = "+ npm ci\nnpm error code ETIMEDOUT\n" +
		"npm error network request to https://registry.npmjs.org/left-pad failed, reason: connect ETIMEDOUT 104.16.0.35:443\n"

	readmePatch = "@@ -1 +1 @@\n-Shop\n+The shop"
	// failedTestPatch edits the line of tests/test_money.py at which assertionOutput fails.
	failedTestPatch = "@@ -10,2 +10,2 @@\n def test_refund_rounds_half_up():\n-    assert refund(\"20.01\", \"0.5\")\n" +
		"+    assert refund(\"20.01\", \"0.5\") == Decimal(\"10.01\")"
)

var (
	assertionOutput = "+ pytest\n" + githubtest.PytestOutput
	// keyErrorOutput has the test of assertionOutput, with a different error.
	keyErrorOutput = strings.NewReplacer(
		"AssertionError: assert Decimal('10.00') == Decimal('10.01')", "KeyError: 'currency'",
		"AssertionError", "KeyError",
	).Replace(assertionOutput)
	compileErrorOutput = "+ go build ./...\n" + githubtest.GoBuildOutput

	passedStage   = newPassedStage("Test")
	failedStage   = newFailedStage("Test", assertionOutput)
	diskFullStage = newFailedStage("Test", diskFullOutput)

	errorStep   = fake.Step{Name: "Error signal", Result: fake.Failure}
	retriedStep = fake.Step{FailedAttemptOutput: registryTimeoutOutput, Output: "+ npm ci\nadded 1 package in 1s\n"}

	cartTestCase = fake.TestCase{
		Class:   "shop.CartTest",
		Name:    "addsTax",
		Message: "expected: <12> but was: <10>",
		Trace:   "org.opentest4j.AssertionFailedError: expected: <12> but was: <10>\n\tat shop.CartTest.addsTax(CartTest.java:21)\n",
	}
)

// makeSHA derives a commit SHA from a name.
func makeSHA(name string) string { return fmt.Sprintf("%040x", name) }

// newStage returns a stage with the result of its last step.
func newStage(name string, steps ...fake.Step) fake.Stage {
	return fake.Stage{Name: name, Steps: steps, Result: steps[len(steps)-1].Result}
}

func newPassedStage(name string) fake.Stage { return newStage(name, fake.Step{Output: passedOutput}) }

func newFailedStage(name, output string) fake.Stage {
	return newStage(name, fake.Step{Output: output, Result: fake.Failure})
}

func newInstallStage(numpyVersion string) fake.Stage {
	return newStage("Install", fake.Step{Output: "Successfully installed numpy-" + numpyVersion + "\n" + passedOutput})
}

func newFailedParallelStage(branches ...fake.Stage) fake.Stage {
	return fake.Stage{Name: "Check", Result: fake.Failure, Parallel: branches}
}

func newPipelineBuild(jobPath string, stages ...fake.Stage) *fake.Build {
	build := &fake.Build{Job: jobPath, Result: fake.Success, Stages: stages}
	for _, stage := range stages {
		if stage.Result == fake.Failure {
			build.Result = fake.Failure
			build.Output = "ERROR: script returned exit code 1\n"
		}
	}
	return build
}

func newFreestyleBuild(jobPath, result, output string) *fake.Build {
	return &fake.Build{Job: jobPath, Result: result, Output: output}
}

func (env *testEnv) addFreestyleBuild(jobPath, result, output string) *fake.Build {
	return env.jenkins.AddBuild(newFreestyleBuild(jobPath, result, output))
}

func (env *testEnv) addMainBuild(commit string, stages ...fake.Stage) *fake.Build {
	return env.addBranchBuild("main", commit, stages...)
}

func (env *testEnv) addBranchBuild(branch, commit string, stages ...fake.Stage) *fake.Build {
	build := newPipelineBuild("job/shop/job/"+branch+"/", stages...)
	build.Revision = fake.Revision{Branch: branch, Commit: makeSHA(commit)}
	return env.jenkins.AddBuild(build)
}

// addPullBuild adds a build of the pull request's head, merged into the commit base of main.
func (env *testEnv) addPullBuild(base string, stages ...fake.Stage) *fake.Build {
	return env.addOtherPullBuild(pullNumber, "head", base, stages...)
}

func (env *testEnv) addOtherPullBuild(number int, head, base string, stages ...fake.Stage) *fake.Build {
	branch := fmt.Sprint("PR-", number)
	build := newPipelineBuild("job/shop/job/"+branch+"/", stages...)
	build.Revision = fake.Revision{
		Branch:  branch,
		Commit:  makeSHA(head),
		Target:  "main",
		Base:    makeSHA(base),
		PullURL: env.getPullURL(number),
	}
	return env.jenkins.AddBuild(build)
}

// addFlakeOnMain adds a failed and a passed build of commit "a", and a passed build of commit "b".
func (env *testEnv) addFlakeOnMain(flakyStage fake.Stage) {
	env.addMainBuild("a", flakyStage)
	env.addMainBuild("a", newPassedStage(flakyStage.Name))
	env.addMainBuild("b", newPassedStage(flakyStage.Name))
}

// newDownstreamStage adds a build of the job "suite" with testStage, and returns a stage that started it.
func (env *testEnv) newDownstreamStage(testStage fake.Stage) fake.Stage {
	downstream := env.jenkins.AddBuild(newPipelineBuild("job/suite/", testStage))
	return newStage("Suite", fake.Step{Downstream: downstream, Result: testStage.Result})
}
