package jenkins_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/internal/githubtest"
	fake "example.com/culprit/internal/jenkinstest"
)

// The files in testdata were written by the binary of commit 1dc109d, for the builds of
// addStoredBuilds. They must stay readable, so do not regenerate them.
const (
	storedCommentPath = "testdata/comment-1dc109d.md"
	storedHistoryPath = "testdata/history-1dc109d.json.gz"
)

// addStoredBuilds returns a failed build of the pull request, after a flake on main.
func (env *testEnv) addStoredBuilds() *fake.Build {
	env.jenkins.Clock = time.Date(2027, time.January, 4, 9, 0, 0, 0, time.UTC)
	env.setPatch("README.md", readmePatch)
	env.addFlakeOnMain(failedStage)
	return env.addPullBuild("b", newFailedStage("Build", compileErrorOutput))
}

func (env *testEnv) addStoredComment() {
	env.Helper()
	body, err := os.ReadFile(storedCommentPath)
	if err != nil {
		env.Fatal(err)
	}
	env.github.AddComment(pullNumber, githubtest.Bot, string(body))
}

func (env *testEnv) loadStoredHistory() *history.History {
	env.Helper()
	saved, err := history.Load(storedHistoryPath)
	if err != nil || len(saved.Runs) != 4 {
		env.Fatalf("got history %v and error %v, expected 4 runs", saved, err)
	}
	return saved
}

func TestStoredCommentIsUpdatedInPlace(t *testing.T) {
	env := newTestEnv(t)
	storedBuild := env.addStoredBuilds()
	env.addStoredComment()
	env.explainBuild(storedBuild)
	env.assertContains(env.getVisibleComment(), "1 cause behind 1 failed job", "sumPrices")
}

func TestStoredFailureIsReplacedByLaterBuild(t *testing.T) {
	env := newTestEnv(t)
	env.addStoredBuilds()
	env.addStoredComment()
	env.explainBuild(env.addPullBuild("b", failedStage))
	env.assertContains(env.getVisibleComment(), "1 failure", "Decimal")
	env.assertNotContains(env.getVisibleComment(), "sumPrices")
}

func TestStoredFailureIsResolvedOnlyByItsOwnJob(t *testing.T) {
	env := newTestEnv(t)
	env.addStoredBuilds()
	env.addStoredComment()
	docsBuild := env.addFreestyleBuild("job/docs/", fake.Success, passedOutput)
	docsBuild.Parameters = map[string]string{"ghprbPullLink": env.getPullURL(pullNumber), "ghprbActualCommit": makeSHA("head")}
	env.explainBuild(docsBuild)
	env.assertContains(env.getVisibleComment(), "sumPrices")
	env.assertNotContains(env.getVisibleComment(), "Resolved")

	env.explainBuild(env.addPullBuild("b", newPassedStage("Build")))
	env.assertContains(env.getVisibleComment(), "Resolved")
}

func TestStoredHistoryIsUpdatedInPlace(t *testing.T) {
	env := newTestEnv(t)
	env.addStoredBuilds()
	env.addMainBuild("c", diskFullStage)
	saved := env.loadStoredHistory()
	warnings := env.syncHistory(saved)
	if len(saved.Runs) != 5 || len(warnings) > 0 {
		t.Errorf("got %d runs and warnings %q, expected 5 and none", len(saved.Runs), warnings)
	}
	env.assertNotContains(fmt.Sprint(env.jenkins.TakeRequests()), mainJobPath+"1/", pullJobPath+"1/")
}

func TestStoredHistoryIsEvidence(t *testing.T) {
	env := newTestEnv(t)
	env.addStoredBuilds()
	saved := env.loadStoredHistory()
	env.pipeline.LoadHistory = func() *history.History { return saved }
	build := env.addPullBuild("b", failedStage)
	env.assertVerdict(env.explainBuild(build), report.Flaky)

	// Without its build, a stored failure has no signatures, and is evidence without a verdict.
	env.jenkins.DeleteAllBuilds()
	env.addMainBuild("c", passedStage)
	env.assertContains(renderMarkdown(env.explainBuild(env.addPullBuild("c", failedStage))), "came and went")
}
