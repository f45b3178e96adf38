package githubactions_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"
	"time"

	fake "example.com/culprit/internal/githubtest"
)

func TestLostUpdateIsRepaired(t *testing.T) {
	for _, method := range []string{http.MethodPost, http.MethodPatch} {
		t.Run(method, func(t *testing.T) {
			env := newTestEnv(t)
			if method == http.MethodPatch {
				env.runActionAfter(env.addFailedRun("Docs", newPytestJob("doctest")))
			}
			env.runBeforeRequest(method, "", func() { env.runActionAfter(env.addFailedRun("Go", newBuildJob("cart"))) })
			env.runActionAfter(env.addFailedRun("CI", newPytestJob("test")))
			assertContains(t, env.getComment(), "2 causes", "CI / test", compileError)
		})
	}
}

func TestStaleWriteIsRepaired(t *testing.T) {
	env := newTestEnv(t)
	env.runActionAfter(env.addFailedRun("Docs", newPytestJob("doctest")))
	env.runBeforeRequest(http.MethodPatch, "", func() {
		env.pushCommit()
		env.runActionAfter(env.addRunAt(pushedHead, "Go", "failure", newBuildJob("cart")))
	})
	env.runActionAfter(env.addFailedRun("CI", newPytestJob("test")))
	assertContains(t, env.getComment(), compileError, "commit b2c3d4e")
	assertNotContains(t, env.getComment(), refundTestName)
}

func TestConcurrentLaterJobsKeepAllFailures(t *testing.T) {
	env := newTestEnv(t)
	addLaterJob := func(workflow string, failedJob *fake.Job) map[string]string {
		self := &fake.Job{Name: "Explain"}
		return env.NewJobEnv(env.addRunInProgress(workflow, failedJob, self), self)
	}
	env.runAction(addLaterJob("Docs", newPytestJob("doctest")))
	env.runBeforeRequest(http.MethodPatch, "", func() { env.runAction(addLaterJob("Go", newBuildJob("cart"))) })
	env.runAction(addLaterJob("CI", newPytestJob("test")))
	assertContains(t, env.getComment(), "2 causes behind 3 failed jobs")
}

func TestFailureIsResolvedIfOnlyCulpritsJobRemainsInNewerRun(t *testing.T) {
	for remainingJob, expected := range map[string]string{"Explain": "Resolved", "deploy": refundTestName} {
		t.Run(remainingJob, func(t *testing.T) {
			env := newTestEnv(t)
			env.runBeforeRequest(http.MethodPost, "/comments", func() {
				env.addRunInProgress("CI", &fake.Job{Name: "test", Conclusion: "success"}, &fake.Job{Name: remainingJob})
			})
			self := &fake.Job{Name: "Explain"}
			env.runAction(env.NewJobEnv(env.addRunInProgress("CI", newPytestJob("test"), self), self))
			assertContains(t, env.getComment(), expected)
		})
	}
}

func TestConcurrentRunsShareOneComment(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			env := newTestEnv(t)
			var mu sync.Mutex
			random := rand.New(rand.NewPCG(seed, 0))
			sleepRandomly := func() {
				mu.Lock()
				delay := time.Duration(random.IntN(8000)) * time.Microsecond
				mu.Unlock()
				time.Sleep(delay)
			}
			env.AddHook(fake.Hook{Handle: runAndContinue(sleepRandomly)})
			var processGroup sync.WaitGroup
			for i := range 6 {
				run := env.AddRun(&fake.Run{Workflow: fmt.Sprint("W", i), Head: branchHead, Jobs: []*fake.Job{newPytestJob("test")}})
				processGroup.Go(func() {
					for range i * 2 {
						sleepRandomly()
					}
					env.Update(func() { run.Conclusion = []string{"failure", "failure", "success"}[i%3] })
					env.runActionAfter(run)
				})
			}
			processGroup.Wait()
			assertContains(t, env.getComment(), "1 cause behind 4 failed jobs")
		})
	}
}

func TestLaggingCommentListingCausesNoDuplicate(t *testing.T) {
	env := newTestEnv(t)
	env.GraphQLQuota = 0
	env.AddHook(fake.Hook{Method: http.MethodGet, PathSuffix: "/comments", Handle: func(w http.ResponseWriter, _ *http.Request) bool {
		fmt.Fprint(w, "[]")
		return true
	}})
	env.runActionAfter(env.addFailedRun("CI", newPytestJob("test")))
	assertContains(t, env.getComment(), refundTestName)
}

func TestLostResponseCausesNoDuplicate(t *testing.T) {
	env := newTestEnv(t)
	postAndFail := func(w http.ResponseWriter, r *http.Request) bool {
		env.AddComment(7, fake.Bot, "<!-- culprit 1 corrupt -->\nhalf-written")
		return respondWithError(http.StatusBadGateway)(w, r)
	}
	env.AddHook(fake.Hook{Method: http.MethodPost, PathSuffix: "/comments", MaxCalls: 1, Handle: postAndFail})
	env.runActionAfter(env.addFailedRun("CI", newPytestJob("test")))
	assertContains(t, env.getComment(), refundTestName)
}
