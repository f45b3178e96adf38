package jenkins_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/render"
	"example.com/culprit/action/internal/search"
	"example.com/culprit/internal/githubtest"
	fake "example.com/culprit/internal/jenkinstest"
	"example.com/culprit/retrieval"
)

func TestPublicPullRequestQuotesOnlyShareableConsole(t *testing.T) {
	env := newTestEnv(t)
	env.pipeline.HasPrivateLogs = true
	env.addMainBuild("a", newInstallStage("2.3.1"), passedStage)
	testStep := fake.Step{Name: "Test against vault.internal", Output: assertionOutput, Result: fake.Failure}
	build := env.addPullBuild("a", newInstallStage("2.4.0"), newStage("Test", testStep))
	result := env.explainBuild(build)
	env.assertContains(env.getVisibleComment(), "test_refund_rounds_half_up", build.URL)
	env.assertNotContains(env.getComment(), "Decimal", "numpy", "vault")
	env.assertContains(render.Text(&result.Report), "Decimal('10.00')", "numpy")
	env.assertContains(fmt.Sprint(result.Report.Warnings), "--shareable")

	env.pipeline.HasPrivateLogs = false
	env.explainBuild(build)
	env.assertContains(env.getVisibleComment(), "Decimal('10.00')")
}

func TestPrivatePullRequestQuotesPrivateConsole(t *testing.T) {
	env := newTestEnv(t)
	env.pipeline.HasPrivateLogs = true
	writePrivatePull := func(w http.ResponseWriter, _ *http.Request) bool {
		fmt.Fprintf(w, `{"number": 7, "state": "open", "head": {"sha": %q}, "base": {"repo": {"private": true}}}`, makeSHA("head"))
		return true
	}
	env.github.AddHook(githubtest.Hook{PathSuffix: "/pulls/7", Handle: writePrivatePull})
	result := env.explainBuild(env.addPullBuild("a", failedStage))
	env.assertContains(env.getVisibleComment(), "Decimal('10.00')")
	env.assertNotContains(fmt.Sprint(result.Report.Warnings), "--shareable")
}

func TestPassedBuildWithPrivateConsoleResolvesComment(t *testing.T) {
	env := newTestEnv(t)
	env.pipeline.HasPrivateLogs = true
	env.explainBuild(env.addPullBuild("a", failedStage))
	env.assertCauses(env.explainBuild(env.addPullBuild("a", passedStage)))
	env.assertContains(env.getVisibleComment(), "Resolved")
}

func TestPrivateConsoleWithholdsErrorStepMessage(t *testing.T) {
	env := newTestEnv(t)
	env.pipeline.HasPrivateLogs = true
	build := env.addPullBuild("a", newFailedParallelStage(newStage("Deploy", errorStep), passedStage))
	build.Output = "ERROR: vault.internal rejected the release\n"
	env.assertContains(renderMarkdown(env.explainBuild(build)), "vault.internal")
	env.assertNotContains(env.getComment(), "vault")
}

func TestPrivateConsoleWithholdsTestParameters(t *testing.T) {
	env := newTestEnv(t)
	env.pipeline.HasPrivateLogs = true
	newParameterizedStage := func(password string) fake.Stage {
		return newFailedStage("Test", strings.ReplaceAll(assertionOutput, "half_up ", "half_up["+password+"] "))
	}
	env.addMainBuild("a", newParameterizedStage("guest"))
	result := env.explainBuild(env.addPullBuild("a", newParameterizedStage("hunter2")))
	env.assertNotContains(env.getComment(), "hunter2")
	env.assertContains(fmt.Sprint(result.Report.Failures[0].Tests), "hunter2")
}

func TestTestReportIsNotQuoted(t *testing.T) {
	env := newTestEnv(t)
	build := env.addPullBuild("a", passedStage)
	build.Result = fake.Unstable
	build.FailedTests = []fake.TestCase{cartTestCase}
	env.explainBuild(build)
	env.assertContains(env.getVisibleComment(), "addsTax")
	env.assertNotContains(env.getComment(), "but was")
}

// Jenkins masks a credential in the console, but not in the test report.
func TestMaskedParameterReachesNeitherCommentNorHistory(t *testing.T) {
	const secret = "hunter2"
	tests := []struct {
		name          string
		consoleOutput string
		testCase      fake.TestCase
	}{
		{
			name:          "pytest",
			consoleOutput: strings.ReplaceAll(assertionOutput, "half_up ", "half_up[****] "),
			testCase: fake.TestCase{
				Class:   "tests.test_money",
				Name:    "test_refund_rounds_half_up[" + secret + "]",
				Message: "AssertionError: assert Decimal('10.00') == Decimal('10.01')",
				Trace:   "E       AssertionError: assert Decimal('10.00') == Decimal('10.01')\n\ntests/test_money.py:11: AssertionError",
			},
		},
		{
			name: "Go subtest",
			consoleOutput: "+ go test ./...\n--- FAIL: TestLogin (0.00s)\n    --- FAIL: TestLogin/**** (0.00s)\n" +
				"        login_test.go:14: got status 401\nFAIL\nFAIL\tshop\t0.01s\n",
			testCase: fake.TestCase{
				Class:   "shop",
				Name:    "TestLogin/" + secret,
				Message: "Failed",
				Trace:   "login_test.go:14: got status 401",
			},
		},
		{
			name:          "value in the message too",
			consoleOutput: "+ gradle test\nLoginTest > signsIn[****] FAILED\n    java.lang.AssertionError at LoginTest.java:21\n",
			testCase: fake.TestCase{
				Class:   "shop.LoginTest",
				Name:    "signsIn[" + secret + "]",
				Message: "rejected " + secret,
				Trace:   "java.lang.AssertionError: rejected " + secret + "\n\tat shop.LoginTest.signsIn(LoginTest.java:21)\n",
			},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			env := newTestEnv(t)
			stage := newFailedStage("Test", test.consoleOutput)
			env.addMainBuild("a", stage).FailedTests = []fake.TestCase{test.testCase}
			build := env.addPullBuild("a", stage)
			build.FailedTests = []fake.TestCase{test.testCase}

			env.explainBuild(build)
			env.assertContains(fmt.Sprint(env.jenkins.TakeRequests()), pullJobPath+"1/testReport/")
			env.assertNotContains(env.getComment(), secret)

			var saved history.History
			env.syncHistory(&saved)
			encodedHistory, err := json.Marshal(saved)
			if err != nil {
				t.Fatal(err)
			}
			env.assertContains(string(encodedHistory), `"tests":[`)
			env.assertNotContains(string(encodedHistory), secret)
		})
	}
}

// A fixedIndex returns its elements for every query.
type fixedIndex []retrieval.Match

func (fixedIndex) Prepare() {}

func (index fixedIndex) Search(context.Context, retrieval.Query) ([]retrieval.Match, error) {
	return index, nil
}

func TestBranchBuildShowsOnlyOwnRepositorysIssues(t *testing.T) {
	env := newTestEnv(t)
	env.pipeline.Searcher = search.MatchFilter{Index: fixedIndex{
		{ID: "1", Title: "Shop issue", Repository: "acme/shop"},
		{ID: "2", Title: "Vault issue", Repository: "acme/vault"},
	}}
	build := env.addMainBuild("a", failedStage)
	formatMatches := func() string { return fmt.Sprint(env.explainBuild(build).Report.Failures[0].Matches) }

	build.Checkout = makeSHA("a")
	build.Remote = "git@example.com:acme/shop.git"
	matches := formatMatches()
	env.assertContains(matches, "Shop issue")
	env.assertNotContains(matches, "Vault issue")

	build.Checkout = makeSHA("shared library")
	build.Remote = "git@example.com:acme/vault.git"
	env.assertNotContains(formatMatches(), "Vault issue")
}
