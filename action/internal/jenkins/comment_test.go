package jenkins_test

import (
	"net/http"
	"testing"

	"example.com/culprit/action/internal/render"
	"example.com/culprit/internal/githubtest"
	fake "example.com/culprit/internal/jenkinstest"
)

func TestCommentShowsLatestBuild(t *testing.T) {
	env := newTestEnv(t)
	firstBuild := env.addPullBuild("a", failedStage)
	env.explainBuild(firstBuild)
	env.assertContains(env.getVisibleComment(), "Decimal('10.00')", firstBuild.URL+"console")

	env.explainBuild(env.addPullBuild("a", newFailedStage("Build", compileErrorOutput)))
	env.explainBuild(firstBuild)
	env.assertContains(env.getVisibleComment(), "sumPrices")
	env.assertNotContains(env.getVisibleComment(), "Decimal")

	env.explainBuild(env.addPullBuild("a", passedStage))
	env.assertContains(env.getVisibleComment(), "Resolved")
}

func TestPassedRebuildKeepsRetryWarning(t *testing.T) {
	env := newTestEnv(t)
	env.addMainBuild("a", passedStage)
	env.explainBuild(env.addPullBuild("a", failedStage))
	for range 2 {
		env.explainBuild(env.addPullBuild("a", passedStage))
		env.assertContains(env.getVisibleComment(), "Resolved", "passed on retry")
	}
}

func TestPassedJobDoesNotResolveOtherJobsFailure(t *testing.T) {
	env := newTestEnv(t)
	env.explainBuild(env.addPullBuild("a", failedStage))
	docsBuild := env.addFreestyleBuild("job/docs/", fake.Success, passedOutput)
	docsBuild.Parameters = map[string]string{"ghprbPullLink": env.getPullURL(pullNumber), "ghprbActualCommit": makeSHA("head")}
	env.explainBuild(docsBuild)
	env.assertContains(env.getVisibleComment(), "Decimal")
	env.assertNotContains(env.getVisibleComment(), "Resolved")
}

func TestUpstreamAndDownstreamBuildsShareOneEntry(t *testing.T) {
	env := newTestEnv(t)
	build := env.addPullBuild("a", env.newDownstreamStage(failedStage))
	env.explainBuild(build.Stages[0].Steps[0].Downstream)
	env.explainBuild(build)
	env.assertContains(env.getVisibleComment(), "1 cause behind 1 failed job")
}

func TestFeedbackChangesNextVerdict(t *testing.T) {
	env := newTestEnv(t)
	env.github.Writers = []string{"maintainer"}
	env.addFlakeOnMain(failedStage)
	env.explainBuild(env.addPullBuild("b", failedStage))
	env.assertContains(env.getVisibleComment(), "· flaky")

	env.github.AddComment(pullNumber, "maintainer", "/culprit wrong 1")
	result := env.explainBuild(env.addPullBuild("b", failedStage))
	env.assertContains(env.getVisibleComment(), "rejected")
	env.assertNotContains(env.getVisibleComment(), "· flaky")
	env.assertContains(render.Text(&result.Report), "rejected")
}

func TestSupersededCommitGetsNoComment(t *testing.T) {
	env := newTestEnv(t)
	result := env.explainBuild(env.addOtherPullBuild(pullNumber, "draft", "a", failedStage))
	env.assertContains(result.Notice, "newer commit")
	env.assertNoComment()
}

func TestInaccessiblePullRequestIsWarning(t *testing.T) {
	env := newTestEnv(t)
	env.pipeline.HasPrivateLogs = true
	env.github.AddHook(githubtest.Hook{Handle: func(w http.ResponseWriter, _ *http.Request) bool {
		githubtest.WriteError(w, http.StatusNotFound, "Not Found")
		return true
	}})
	result := env.explainBuild(env.addPullBuild("a", failedStage))
	env.assertContains(renderMarkdown(result), "Decimal('10.00')", "no comment was posted")
}

func TestPullRequestIsFound(t *testing.T) {
	tests := []struct {
		name    string
		arrange func(env *testEnv, build *fake.Build)
	}{
		{
			name: "by the Pull Request Builder's parameters",
			arrange: func(env *testEnv, build *fake.Build) {
				build.Parameters = map[string]string{
					"ghprbPullLink":     env.getPullURL(pullNumber),
					"ghprbActualCommit": makeSHA("head"),
					"sha1":              "origin/pr/7/merge",
				}
			},
		},
		{
			name: "by a ref and a checkout",
			arrange: func(env *testEnv, build *fake.Build) {
				build.Parameters = map[string]string{"REF": "refs/pull/7/head"}
				build.Checkout = makeSHA("head")
				build.Remote = env.getRepositoryURL() + ".git"
			},
		},
		{
			name: "two builds upstream",
			arrange: func(env *testEnv, build *fake.Build) {
				build.Upstream = env.addFreestyleBuild("job/intermediate/", fake.Failure, "")
				build.Upstream.Upstream = env.addPullBuild("a", passedStage)
			},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			env := newTestEnv(t)
			build := env.addFreestyleBuild("job/suite/", fake.Failure, assertionOutput)
			test.arrange(env, build)
			env.explainBuild(build)
			env.assertContains(env.getVisibleComment(), "Decimal('10.00')")
		})
	}
}
