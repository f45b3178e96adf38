package githubactions_test

import (
	"testing"

	"example.com/culprit/action/internal/report"
	fake "example.com/culprit/internal/githubtest"
)

func TestChangeVerdict(t *testing.T) {
	runVerdictScenarios(t, changeScenarios)
}

var changeScenarios = []verdictScenario{
	{
		name: "a host in the lock file",
		arrange: func(env *timeline) *fake.Run {
			patches := map[string]string{
				"package-lock.json": "@@ -1,0 +2 @@\n+\"resolved\": \"https://downloads.example.com/a.tgz\"",
			}
			return env.addPullRun(patches, newTestJob(dnsErrorOutput))
		},
		expected: report.Unknown,
	},
	{
		name: "a test of the same name in another file",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(passedOutput))
			patches := map[string]string{"tests/test_cart.py": "@@ -1,0 +2 @@\n+def " + refundTestName + "():"}
			return env.addPullRun(patches, newTestJob(assertionOutput))
		},
		expected: report.Unknown,
	},
	{
		name: "a file of the same name in another package",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(passedOutput))
			patches := map[string]string{"auth/client_test.go": "@@ -11,0 +12 @@\n+// note"}
			output := "--- FAIL: TestSend (0.00s)\n    client_test.go:12: got 1\nFAIL\nFAIL\tshop/queue\t0.1s\n"
			return env.addPullRun(patches, newTestJob(output))
		},
		expected: report.Unknown,
	},
	{
		name: "an import that was dropped",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(passedOutput))
			patches := map[string]string{"tools/sync.py": "@@ -1 +0,0 @@\n-import yaml"}
			output := formatTraceback("src/shop/config.py", "ModuleNotFoundError: No module named 'yaml'")
			return env.addPullRun(patches, newTestJob(output))
		},
		expected: report.Unknown,
	},
	{
		name: "another pull request's versions",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob("Successfully installed numpy-2.3.1\n" + passedOutput))
			env.addBranchRun(fake.Head{Branch: "bump"}, newTestJob("Successfully installed numpy-2.4.0\n"+passedOutput))
			return env.addPullRun(moneyPatch, newTestJob("Successfully installed numpy-2.3.1\n"+assertionOutput))
		},
		expected: report.Change,
	},
	{
		name: "a frame on a changed line",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(passedOutput))
			return env.addPullRun(testPatch, newTestJob(assertionOutput))
		},
		expected: report.Change,
		expectedTexts: []string{
			"[`tests/test_money.py:11`](https://github.com/acme/shop/blob/" + branchHead.SHA +
				"/tests/test_money.py#L11)",
			"The job passed on [main]",
		},
	},
	{
		name: "the tested file changed",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(passedOutput))
			return env.addPullRun(moneyPatch, newTestJob(assertionOutput))
		},
		expected:      report.Change,
		expectedTexts: []string{"[`src/shop/money.py:41`]"},
	},
	{
		name: "the tested file changed, with no base to compare",
		arrange: func(env *timeline) *fake.Run {
			return env.addPullRun(moneyPatch, newTestJob(assertionOutput))
		},
		expected:      report.Unknown,
		expectedTexts: []string{"[`src/shop/money.py:41`]"},
	},
	{
		name: "a removed symbol",
		arrange: func(env *timeline) *fake.Run {
			patches := map[string]string{
				"sum.go": "@@ -3 +3 @@\n-func sumPrices(p []int) int {\n+func addPrices(p []int) int {",
			}
			return env.addPullRun(patches, newTestJob(fake.GoBuildOutput))
		},
		expected:      report.Change,
		expectedTexts: []string{"Likely cause: [`sum.go:3`]", "it removes `sumPrices`"},
	},
	{
		name: "the failure repeats while the base keeps passing",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(passedOutput))
			first := env.addPullRun(readmePatch, newTestJob(assertionOutput))
			env.pushToMain(newTestJob(passedOutput))
			return env.addAttempt(first, newTestJob(assertionOutput))
		},
		expected:      report.Change,
		expectedTexts: []string{"failed the same way before"},
	},
	{
		name: "the failure repeats, and the passed base is older",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob(passedOutput))
			return env.addAttempt(env.addPullRun(readmePatch, newTestJob(assertionOutput)), newTestJob(assertionOutput))
		},
		expected: report.Unknown,
	},
	{
		name: "a dependency upgraded outside the change",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob("Successfully installed numpy-2.3.1 six-1.16.0\n" + passedOutput))
			output := "Successfully installed numpy-2.4.0 six-1.16.0\n" + numpyErrorOutput
			return env.addPullRun(moneyPatch, newTestJob(output))
		},
		expected:      report.Unknown,
		expectedTexts: []string{"numpy 2.3.1 → 2.4.0, not changed by this PR"},
	},
	{
		name: "a dependency that the change upgraded",
		arrange: func(env *timeline) *fake.Run {
			env.pushToMain(newTestJob("Successfully installed numpy-2.3.1\n" + passedOutput))
			patches := map[string]string{"requirements.txt": "@@ -1 +1 @@\n-numpy==2.3.1\n+numpy==2.4.0"}
			return env.addPullRun(patches, newTestJob("Successfully installed numpy-2.4.0\n"+numpyErrorOutput))
		},
		expected:      report.Change,
		expectedTexts: []string{"[`requirements.txt:1`]", "-numpy==2.3.1\n+numpy==2.4.0"},
	},
}
