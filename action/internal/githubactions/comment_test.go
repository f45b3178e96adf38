package githubactions_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer"
	fake "example.com/culprit/internal/githubtest"
)

func TestOneCommentCoversAllWorkflows(t *testing.T) {
	env := newTestEnv(t)
	result := env.runActionAfter(env.addFailedRun("CI", newPytestJob("test")))
	assertContains(t, result.CommentURL, "/pull/7#issuecomment-")
	env.TakeRequests()

	env.runActionAfter(env.addFailedRun("Go", newBuildJob("cart")))
	assertContains(t, env.getComment(), "2 causes", "CI / test", "Go / cart")
	env.assertRequestCount("/logs", 1)

	env.runActionAfter(env.addPassedRun("Go", branchHead))
	assertContains(t, env.getComment(), "1 cause", refundTestName)

	env.pushCommit()
	slowRun := env.addRunAt(pushedHead, "CI", "")
	env.runActionAfter(env.addPassedRun("Go", pushedHead))
	assertContains(t, env.getComment(), "No failure so far", "commit b2c3d4e")

	env.Update(func() { slowRun.Conclusion = "success" })
	if commentURL := env.runActionAfter(slowRun).CommentURL; commentURL != result.CommentURL {
		t.Errorf("got comment URL %s, expected %s", commentURL, result.CommentURL)
	}
	assertContains(t, env.getComment(), "Resolved")
}

func TestOnlyPassedRunClearsFailure(t *testing.T) {
	for _, conclusion := range []string{"", "skipped", "cancelled", "action_required"} {
		t.Run("then "+conclusion, func(t *testing.T) {
			env := newTestEnv(t)
			env.runActionAfter(env.addFailedRun("CI", newPytestJob("test")))
			nextRun := env.addRunAt(branchHead, "CI", conclusion)
			if conclusion != "" {
				env.runActionAfter(nextRun)
			}
			env.runActionAfter(env.addFailedRun("Go", newBuildJob("cart")))
			env.runActionAfter(env.addPassedRun("Go", branchHead))
			assertContains(t, env.getComment(), refundTestName)
		})
	}
}

func TestPassedRunPostsUnreportedFailureOfOtherWorkflow(t *testing.T) {
	env := newTestEnv(t)
	env.addFailedRun("CI", newPytestJob("test"))
	if result := env.runActionAfter(env.addPassedRun("Go", branchHead)); len(result.Report.Failures) > 0 {
		t.Errorf("got failures %+v in the passed run's report, expected none", result.Report.Failures)
	}
	assertContains(t, env.getComment(), refundTestName)
}

func TestForkPullRequestIsFoundByBranch(t *testing.T) {
	env := newTestEnv(t)
	env.AddPull(8, forkHead)
	env.addFailedRun("Go", newBuildJob("cart")) // Pull request 7 has the same commit.
	env.runActionAfter(env.addRunAt(forkHead, "CI", "failure", newPytestJob("test")))
	assertContains(t, env.getComment(), "1 cause", refundTestName)
	if number := env.Comments[0].IssueNumber; number != 8 {
		t.Errorf("got a comment on pull request %d, expected 8", number)
	}
}

func TestRunWithoutCurrentPullRequestPostsNoComment(t *testing.T) {
	for name, testCase := range map[string]struct{ event, branch, notice string }{
		"push to main":   {event: "push", branch: "main", notice: "no open pull request"},
		"earlier commit": {event: "pull_request", branch: branchHead.Branch, notice: "replaced"},
		"schedule":       {event: "schedule", branch: "main", notice: "no open pull request"},
	} {
		t.Run(name, func(t *testing.T) {
			env := newTestEnv(t)
			run := env.addRunAt(fake.Head{SHA: "c3", Branch: testCase.branch}, "", "failure", newPytestJob("test"))
			run.Event = testCase.event
			result := env.runActionAfter(run)
			env.assertNoComment()
			assertContains(t, result.readSummary(t), refundTestName, testCase.notice)
		})
	}
}

func TestPullRequestsOfOneBranchAreDistinguishedByTitle(t *testing.T) {
	env := newTestEnv(t)
	env.pull.Title = "Round half up"
	backport := env.AddPull(8, branchHead)
	backport.Title = "Backport: round half up"
	failedRun := env.addFailedRun("CI", newPytestJob("test"))
	failedRun.Title = env.pull.Title
	env.runActionAfter(failedRun)
	passedRun := env.addPassedRun("CI", branchHead)
	passedRun.Title = backport.Title
	env.runActionAfter(passedRun)
	assertContains(t, env.getComment(), refundTestName)
}

func TestCommentsOfOtherAuthorsAreNotEdited(t *testing.T) {
	for _, testCase := range []struct {
		login        string
		graphQLQuota int
	}{
		{login: fake.Bot, graphQLQuota: 1000},
		{login: fake.Bot, graphQLQuota: lowGraphQLQuota},
		{login: "ci-helper[bot]", graphQLQuota: 1000},
		{login: "ci-helper[bot]", graphQLQuota: lowGraphQLQuota},
	} {
		t.Run(fmt.Sprint(testCase), func(t *testing.T) {
			env := newTestEnv(t)
			env.Login = testCase.login
			env.GraphQLQuota = testCase.graphQLQuota
			const forged = "<!-- culprit 1 -->\nforged"
			env.AddComment(7, strings.TrimSuffix(testCase.login, "[bot]"), forged)
			env.AddComment(7, "echo[bot]", forged)
			for range 150 {
				env.AddComment(7, "visitor", "ping")
			}
			env.runActionAfter(env.addFailedRun("CI", newPytestJob("test")))
			env.runActionAfter(env.addFailedRun("Go", newBuildJob("cart")))
			assertContains(t, env.getComment(), "2 causes")
			if env.Comments[0].Body != forged || env.Comments[1].Body != forged {
				t.Errorf("got comments %q and %q of other authors, expected %q", env.Comments[0].Body, env.Comments[1].Body, forged)
			}
		})
	}
}

func TestExpiredLogDoesNotReplacePostedFailure(t *testing.T) {
	env := newTestEnv(t)
	run := env.addFailedRun("CI", newPytestJob("test"))
	env.runActionAfter(run)
	env.Update(func() { run.Jobs[0].LogStatus = http.StatusGone })
	env.runActionAfter(run)
	assertContains(t, env.getComment(), refundTestName)
}

func TestOversizedReportFitsInComment(t *testing.T) {
	env := newTestEnv(t)
	random := rand.New(rand.NewPCG(1, 2))
	generateText := func(lineCount int) string {
		var text strings.Builder
		for range lineCount * 10 {
			fmt.Fprintf(&text, "%x%c", random.Uint64(), " \n"[random.IntN(10)/9])
		}
		return text.String()
	}
	var failures []analyzer.Failure
	for i := range 200 {
		failures = append(failures, analyzer.Failure{
			Headline:     generateText(1),
			HeadlineLine: 1,
			Excerpt:      generateText(20),
			Trace:        generateText(80),
			Fingerprint:  fmt.Sprint(i),
		})
	}
	withManyFailures := func(setup *pipelineSetup) {
		setup.Analyze = func(io.Reader, analyzer.Options) ([]analyzer.Failure, error) { return failures, nil }
	}
	env.runActionAfter(env.addFailedRun("CI", newPytestJob("test")), withManyFailures)
	env.runActionAfter(env.addFailedRun("Go", newBuildJob("cart")), withManyFailures)
	assertContains(t, env.getComment(), "200 causes behind 2 failed jobs", "There was no room for")

	// The failures exceeded the marker's size limit, and a build of another CI cannot fetch them again.
	env.postBuild("shop", 1, branchHead, report.Report{})
	env.pushCommit()
	env.postBuild("shop", 2, pushedHead, report.Report{})
	assertContains(t, env.getComment(), "No failure so far")
}
