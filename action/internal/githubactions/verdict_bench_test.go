package githubactions_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"example.com/culprit/action/internal/history"
	fake "example.com/culprit/internal/githubtest"
	"example.com/culprit/retrieval"
)

// BenchmarkVerdicts measures what verdicts add to a run of three failed jobs, in
// a busy workflow, when every request takes 100 ms.
func BenchmarkVerdicts(b *testing.B) {
	env := &timeline{testEnv: newTestEnvOn(b, fake.New(b))}
	for i := range 40 {
		branchRun := env.addBranchRun(fake.Head{Branch: fmt.Sprint("b", i)}, newMatrixJobs(3, otherTestOutput)...)
		env.addAttempt(branchRun, newMatrixJobs(3, passedOutput)...)
		env.pushToMain(newMatrixJobs(3, otherTestOutput)...)
		env.pushToMain(newMatrixJobs(3, passedOutput)...)
	}
	run := env.addPullRun(moneyPatch, newMatrixJobs(3, assertionOutput)...)
	env.AddHook(fake.Hook{Handle: runAndContinue(func() { time.Sleep(100 * time.Millisecond) })})

	var startTime time.Time
	for b.Loop() {
		env.Update(func() { env.RESTQuota = 1000 })
		// Verdicts come between loading the history and searching.
		env.runActionAfter(run, func(setup *pipelineSetup) {
			setup.LoadHistory = func() *history.History {
				startTime = time.Now()
				env.TakeRequests()
				return &history.History{}
			}
			setup.search = func(context.Context, retrieval.Query) ([]retrieval.Match, error) {
				b.ReportMetric(time.Since(startTime).Seconds(), "verdict-s")
				b.ReportMetric(float64(len(env.TakeRequests())), "verdict-requests")
				return nil, nil
			}
		})
	}
}
