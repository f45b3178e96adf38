package jenkins_test

import (
	"fmt"
	"slices"
	"testing"

	"example.com/culprit/action/internal/history"
)

// assertReplay takes, for each failed build beneath jobPath, its branch, the agent and
// failure count of its first job, and its verdict.
func (env *testEnv) assertReplay(jobPath string, expected ...string) {
	env.Helper()
	var summaries []string
	for replayed, err := range env.newPipeline(env.parseURL(env.jenkins.URL + jobPath)).Replay(env.Context()) {
		if err != nil {
			env.Fatal(err)
		}
		job := replayed.Run.Jobs[0]
		class := replayed.Report.Failures[0].Verdict.Class
		summaries = append(summaries, fmt.Sprintf("%s %s %d %s", replayed.Run.Branch, job.Runner, len(job.Failures), class))
	}
	if !slices.Equal(summaries, expected) {
		env.Errorf("got replayed builds %q, expected %q", summaries, expected)
	}
}

func TestReplayIgnoresLaterBuilds(t *testing.T) {
	env := newTestEnv(t)
	env.addMainBuild("a", passedStage)
	env.addPullBuild("a", failedStage)
	env.addMainBuild("b", failedStage).Agent = "builder02"
	env.addMainBuild("b", passedStage)
	env.addPullBuild("b", passedStage)
	env.addMainBuild("c", passedStage)
	env.addPullBuild("c", failedStage)
	env.assertReplay("job/shop/", "PR-7 agent 1 flaky", "main builder02 1 unknown", "PR-7 agent 1 unknown")
	env.assertNoComment()
}

func TestReplayIgnoresLaterSavedBuilds(t *testing.T) {
	env := newTestEnv(t)
	env.addPullBuild("z", failedStage)
	env.addFlakeOnMain(failedStage)
	env.syncHistory(&history.History{})
	env.assertReplay(pullJobPath, "PR-7 agent 1 unknown")
}
