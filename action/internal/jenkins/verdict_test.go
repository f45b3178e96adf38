package jenkins_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/culprit/action/internal/report"
	fake "example.com/culprit/internal/jenkinstest"
)

type verdictTest struct {
	name string
	// arrange returns the build to explain.
	arrange       func(env *testEnv) *fake.Build
	expectedClass report.Class
	// expectedText and unexpectedText, if not empty, are searched in the Markdown report.
	expectedText, unexpectedText string
}

func runVerdictTests(t *testing.T, tests []verdictTest) {
	t.Helper()
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			env := newTestEnv(t)
			env.setPatch("README.md", readmePatch)
			result := env.explainBuild(test.arrange(env))
			env.assertVerdict(result, test.expectedClass)
			env.assertContains(renderMarkdown(result), test.expectedText)
			if test.unexpectedText != "" {
				env.assertNotContains(renderMarkdown(result), test.unexpectedText)
			}
		})
	}
}

func TestBaseVerdicts(t *testing.T) {
	runVerdictTests(t, []verdictTest{
		{
			name: "the base has the same failure",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", failedStage)
				return env.addPullBuild("a", failedStage)
			},
			expectedClass: report.Base,
			expectedText:  "already failing on main",
		},
		{
			name: "the base has been fixed since",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", failedStage)
				env.addMainBuild("b", passedStage)
				return env.addPullBuild("a", failedStage)
			},
			expectedClass: report.Base,
			expectedText:  "Update this branch",
		},
		{
			name: "the base's own build skipped the stage",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", failedStage)
				env.addMainBuild("b", newPassedStage("Docs"), fake.Stage{Name: "Test"})
				return env.addPullBuild("b", failedStage)
			},
			expectedClass: report.Base,
			expectedText:  "main/1/",
		},
		{
			name: "the same test with a different error",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", newFailedStage("Test", keyErrorOutput))
				return env.addPullBuild("a", failedStage)
			},
			expectedClass: report.Unknown,
			expectedText:  "with another error",
		},
		{
			name: "the same error in another stage",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", passedStage, newFailedStage("Nightly", assertionOutput))
				return env.addPullBuild("a", failedStage)
			},
			expectedClass: report.Unknown,
			expectedText:  "passed on",
		},
		{
			name: "the base failed in an earlier stage",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", newFailedStage("Build", compileErrorOutput), fake.Stage{Name: "Test", Result: fake.Failure})
				return env.addPullBuild("a", newPassedStage("Build"), failedStage)
			},
			expectedClass:  report.Unknown,
			unexpectedText: "already",
		},
		{
			name: "only an exit code in common",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", newFailedStage("Test", silentOutput))
				return env.addPullBuild("a", newFailedStage("Test", silentOutput))
			},
			expectedClass:  report.Unknown,
			unexpectedText: "already",
		},
		{
			name: "main failed after the branch point",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", passedStage)
				env.addMainBuild("b", failedStage)
				env.github.MergeBase = makeSHA("a")
				build := env.addPullBuild("b", failedStage)
				build.Revision.HeadOnly = true
				return build
			},
			expectedClass: report.Unknown,
			expectedText:  "main/1/",
		},
		{
			name: "main failed after the merge",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", passedStage)
				build := env.addPullBuild("a", failedStage)
				env.addMainBuild("b", failedStage)
				return build
			},
			expectedClass: report.Unknown,
			expectedText:  "main/1/",
		},
		{
			name: "the base fails in the same downstream job",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", env.newDownstreamStage(failedStage))
				return env.addPullBuild("a", env.newDownstreamStage(failedStage))
			},
			expectedClass: report.Base,
			expectedText:  "job/suite/1/",
		},
		{
			name: "the downstream job was fixed before the base",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", env.newDownstreamStage(failedStage))
				env.addMainBuild("b", env.newDownstreamStage(passedStage))
				return env.addPullBuild("b", env.newDownstreamStage(failedStage))
			},
			expectedClass: report.Unknown,
			expectedText:  "job/suite/2/",
		},
		{
			name: "a downstream build by itself",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", env.newDownstreamStage(failedStage))
				return env.addPullBuild("a", env.newDownstreamStage(failedStage)).Stages[0].Steps[0].Downstream
			},
			expectedClass: report.Base,
			expectedText:  "job/suite/1/",
		},
		{
			name: "another pull request's downstream build is no base",
			arrange: func(env *testEnv) *fake.Build {
				env.addOtherPullBuild(8, "other", "a", env.newDownstreamStage(failedStage))
				return env.addPullBuild("a", env.newDownstreamStage(failedStage)).Stages[0].Steps[0].Downstream
			},
			expectedClass:  report.Unknown,
			unexpectedText: "already",
		},
		{
			name: "the failure was fixed before",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", failedStage)
				env.addMainBuild("b", failedStage)
				env.addMainBuild("fix", passedStage).ChangedPaths = []string{"money.py"}
				return env.addPullBuild("fix", failedStage)
			},
			expectedClass: report.Unknown,
			expectedText:  "Last fixed by [" + makeSHA("fix")[:7],
		},
	})
}

func TestFlakyVerdicts(t *testing.T) {
	runVerdictTests(t, []verdictTest{
		{
			name: "a known flake",
			arrange: func(env *testEnv) *fake.Build {
				env.addFlakeOnMain(failedStage)
				return env.addPullBuild("b", failedStage)
			},
			expectedClass: report.Flaky,
			expectedText:  "came and went",
		},
		{
			name: "a new failure beside a known flake",
			arrange: func(env *testEnv) *fake.Build {
				env.addFlakeOnMain(failedStage)
				return env.addPullBuild("b", newFailedStage("Test", keyErrorOutput))
			},
			expectedClass:  report.Unknown,
			unexpectedText: "flaky",
		},
		{
			name: "a compile error is never flaky",
			arrange: func(env *testEnv) *fake.Build {
				env.addFlakeOnMain(newFailedStage("Build", compileErrorOutput))
				return env.addPullBuild("b", newFailedStage("Build", compileErrorOutput))
			},
			expectedClass:  report.Unknown,
			unexpectedText: "flaky",
		},
		{
			name: "a race added by the change",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", passedStage)
				env.addPullBuild("a", failedStage)
				env.addPullBuild("a", passedStage)
				return env.addPullBuild("a", failedStage)
			},
			expectedClass: report.Unknown,
			expectedText:  "of the same commit",
		},
	})
}

func TestInfrastructureVerdicts(t *testing.T) {
	runVerdictTests(t, []verdictTest{
		{
			name: "forks' failures are no evidence of an outage",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", passedStage)
				env.addOtherPullBuild(8, "x", "a", failedStage).Revision.Fork = "visitor"
				env.addOtherPullBuild(9, "y", "a", failedStage).Revision.Fork = "visitor"
				return env.addPullBuild("a", failedStage)
			},
			expectedClass:  report.Unknown,
			unexpectedText: "Seen",
		},
		{
			name: "the pull request's own branch and other job are no outage",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", passedStage)
				env.addBranchBuild("refunds", "draft", failedStage)
				headBuild := env.addPullBuild("a", failedStage)
				headBuild.Job = "job/shop/job/PR-7-head/"
				headBuild.Revision.Branch = "PR-7-head"
				headBuild.Revision.HeadOnly = true
				return env.addPullBuild("a", failedStage)
			},
			expectedClass:  report.Unknown,
			unexpectedText: "Seen",
		},
		{
			name: "another pull request and its branch count once",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", passedStage)
				env.addBranchBuild("tax", "x", failedStage)
				env.addOtherPullBuild(8, "x", "a", failedStage)
				return env.addPullBuild("a", failedStage)
			},
			expectedClass:  report.Unknown,
			unexpectedText: "unrelated branches",
		},
		{
			name: "an outage across branches",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", passedStage)
				env.addOtherPullBuild(8, "x", "a", failedStage)
				env.addOtherPullBuild(9, "y", "a", failedStage)
				return env.addPullBuild("a", failedStage)
			},
			expectedClass: report.Infrastructure,
			expectedText:  "2 unrelated branches",
		},
		{
			name: "the registry timed out",
			arrange: func(env *testEnv) *fake.Build {
				return env.addPullBuild("a", newFailedStage("Install", registryTimeoutOutput))
			},
			expectedClass: report.Infrastructure,
			expectedText:  "Re-run",
		},
		{
			name: "a network error was retried and passed",
			arrange: func(env *testEnv) *fake.Build {
				return env.addPullBuild("a", newStage("Install", retriedStep), failedStage)
			},
			expectedClass:  report.Unknown,
			unexpectedText: "infrastructure",
		},
		{
			name: "a network error was retried before a silent failure",
			arrange: func(env *testEnv) *fake.Build {
				return env.addPullBuild("a", newStage("Install", retriedStep), newFailedStage("Test", silentOutput))
			},
			expectedClass:  report.Unknown,
			unexpectedText: "ETIMEDOUT",
		},
		{
			name: "a network error was retried in the stage that then failed",
			arrange: func(env *testEnv) *fake.Build {
				return env.addPullBuild("a", newStage("Test", retriedStep, fake.Step{Output: silentOutput, Result: fake.Failure}))
			},
			expectedClass:  report.Unknown,
			unexpectedText: "ETIMEDOUT",
		},
		{
			name: "a test about timeouts",
			arrange: func(env *testEnv) *fake.Build {
				output := strings.ReplaceAll(assertionOutput, "Decimal('10.00')", "'connection timed out'")
				return env.addPullBuild("a", newFailedStage("Test", output))
			},
			expectedClass:  report.Unknown,
			unexpectedText: "infrastructure",
		},
		{
			name: "full disks on one agent",
			arrange: func(env *testEnv) *fake.Build {
				for _, commit := range []string{"a", "b", "c"} {
					env.addMainBuild(commit, diskFullStage).Agent = "builder02"
				}
				env.addMainBuild("d", passedStage)
				return env.addPullBuild("d", diskFullStage)
			},
			expectedClass: report.Infrastructure,
			expectedText:  "all on builder02",
		},
	})
}

func TestChangeVerdicts(t *testing.T) {
	runVerdictTests(t, []verdictTest{
		{
			name: "the change edited the test",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", passedStage)
				env.setPatch("tests/test_money.py", failedTestPatch)
				return env.addPullBuild("a", failedStage)
			},
			expectedClass: report.Change,
			expectedText:  "tests/test_money.py#L11",
		},
		{
			name: "the pull request has been pushed to since",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", passedStage)
				env.github.Patches[makeSHA("draft")] = map[string]string{"tests/test_money.py": failedTestPatch}
				return env.addOtherPullBuild(pullNumber, "draft", "a", failedStage)
			},
			expectedClass: report.Change,
			expectedText:  "tests/test_money.py#L11",
		},
		{
			name: "the failure repeats while main passes",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", passedStage)
				env.addOtherPullBuild(pullNumber, "draft", "a", failedStage)
				env.addMainBuild("b", passedStage)
				return env.addPullBuild("b", failedStage)
			},
			expectedClass: report.Change,
			expectedText:  "failed the same way before",
		},
		{
			name: "a freestyle build's change set",
			arrange: func(env *testEnv) *fake.Build {
				env.addFreestyleBuild("job/shop/", fake.Success, passedOutput).Checkout = makeSHA("a")
				build := env.addFreestyleBuild("job/shop/", fake.Failure, compileErrorOutput)
				build.Checkout = makeSHA("b")
				build.ChangedPaths = []string{"cart.go"}
				return build
			},
			expectedClass: report.Change,
			expectedText:  "cart.go",
		},
		{
			name: "a build with other parameters is no base",
			arrange: func(env *testEnv) *fake.Build {
				env.addFreestyleBuild("job/shop/", fake.Failure, assertionOutput).Parameters = map[string]string{"BRANCH": "spike"}
				build := env.addFreestyleBuild("job/shop/", fake.Failure, assertionOutput)
				build.Parameters = map[string]string{"BRANCH": "main"}
				return build
			},
			expectedClass:  report.Unknown,
			unexpectedText: "already",
		},
		{
			name: "a dependency has a new version",
			arrange: func(env *testEnv) *fake.Build {
				env.addMainBuild("a", newInstallStage("2.3.1"), passedStage)
				env.setPatch("tests/test_money.py", "@@ -1 +1 @@\n-# Money\n+# Money and refunds")
				return env.addPullBuild("a", newInstallStage("2.4.0"), failedStage)
			},
			expectedClass: report.Unknown,
			expectedText:  "numpy 2.3.1 → 2.4.0",
		},
	})
}

func TestUnreadableHistoryGivesUnknownVerdict(t *testing.T) {
	for _, deniedPath := range []string{mainJobPath + "api/json", mainJobPath + "1/consoleText"} {
		t.Run(deniedPath, func(t *testing.T) {
			env := newTestEnv(t)
			env.addMainBuild("a", failedStage)
			env.addMainBuild("b", passedStage)
			env.setPatch("tests/test_money.py", failedTestPatch)
			env.jenkins.InjectStatus(deniedPath, http.StatusForbidden)
			env.assertUnknownVerdictWithWarning(env.explainBuild(env.addPullBuild("a", failedStage)))
		})
	}
}

func TestMergedCommitIsNotItsOwnBase(t *testing.T) {
	env := newTestEnv(t)
	env.github.MergeBase = makeSHA("head")
	build := env.addPullBuild("", failedStage)
	build.Revision.HeadOnly = true
	build.Revision.Base = ""
	env.addMainBuild("head", failedStage)
	env.assertUnknownVerdictWithWarning(env.explainBuild(build))
}

func TestVerdictStaysWithinRequestBudget(t *testing.T) {
	const (
		// ownRequests read the build, its job, its stages, its console and the baseline.
		ownRequests        = 5
		maxVerdictRequests = 25
	)
	env := newTestEnv(t)
	env.pipeline.OpenHost = nil
	for i := range 60 {
		env.addMainBuild(fmt.Sprint(i), []fake.Stage{failedStage, failedStage, passedStage}[i%3])
		env.addOtherPullBuild(10+i, fmt.Sprint("head", i), fmt.Sprint(i), failedStage)
	}
	// An earlier build with more failed stages takes more requests than estimated.
	env.addPullBuild("59", newFailedParallelStage(failedStage, newFailedStage("Lint", compileErrorOutput)))
	env.explainBuild(env.addPullBuild("59", failedStage))
	requests := slices.Concat(env.jenkins.TakeRequests(), env.github.TakeRequests())
	if len(requests) > ownRequests+maxVerdictRequests {
		t.Errorf("got %d requests, expected at most %d: %q", len(requests), ownRequests+maxVerdictRequests, requests)
	}
}

// A changed file in the stack trace is weak evidence, which counts only if the change is
// all that separates the build from a passed one.
func TestWeakMatchRequiresResultOfExactBase(t *testing.T) {
	tests := []struct {
		name string
		// addBaseBuild adds main's build of commit "b", if there is one.
		addBaseBuild  func(env *testEnv)
		expectedClass report.Class
	}{
		{name: "passed", addBaseBuild: func(env *testEnv) { env.addMainBuild("b", passedStage) }, expectedClass: report.Change},
		{name: "not built", addBaseBuild: func(*testEnv) {}, expectedClass: report.Unknown},
		{
			name:          "running",
			addBaseBuild:  func(env *testEnv) { env.addMainBuild("b", passedStage).Running = true },
			expectedClass: report.Unknown,
		},
		{
			name:          "aborted",
			addBaseBuild:  func(env *testEnv) { env.addMainBuild("b", newPassedStage("Build")).Result = fake.Aborted },
			expectedClass: report.Unknown,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			env := newTestEnv(t)
			env.setPatch("src/money.py", "@@ -40,2 +40,2 @@\n def refund(total):\n-    return round(total)\n+    return int(total)")
			env.addMainBuild("a", passedStage)
			test.addBaseBuild(env)
			env.assertVerdict(env.explainBuild(env.addPullBuild("b", failedStage)), test.expectedClass)
		})
	}
}

// The change set omits the commits of the aborted build, which may have caused the failure.
func TestChangeSetAfterAbortedBuildIsIncomplete(t *testing.T) {
	tests := []struct {
		previousResult string
		expectedClass  report.Class
	}{
		{previousResult: fake.Success, expectedClass: report.Flaky},
		{previousResult: fake.Aborted, expectedClass: report.Unknown},
	}
	for _, test := range tests {
		t.Run(test.previousResult, func(t *testing.T) {
			env := newTestEnv(t)
			env.addFlakeOnMain(failedStage)
			env.addMainBuild("c", passedStage).Result = test.previousResult
			build := env.addMainBuild("d", failedStage)
			build.ChangedPaths = []string{"README.md"}
			env.assertVerdict(env.explainBuild(build), test.expectedClass)
		})
	}
}
