package githubactions_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/config"
	"example.com/culprit/action/internal/github"
	fake "example.com/culprit/internal/githubtest"
)

const (
	// quotaReserve is the part of each hourly quota of 1,000 that culprit must leave unused.
	quotaReserve = 300

	busyHourRunCount       = 1000
	busyHourFailedRunCount = 200
	workflowsPerPush       = 5
)

func TestBusyHourKeepsQuotaReserve(t *testing.T) {
	for name, testCase := range map[string]struct {
		// batchSize is the number of runs that end simultaneously.
		batchSize    int
		graphQLQuota int
		// minPostedCount is well below the result of any goroutine schedule.
		minPostedCount int
	}{
		"sequential":      {batchSize: 1, graphQLQuota: 1000, minPostedCount: 70},
		"concurrent":      {batchSize: 20, graphQLQuota: 1000, minPostedCount: 30},
		"without GraphQL": {batchSize: 20, minPostedCount: 15},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				env := &testEnv{Server: fake.NewInMemory(t), t: t}
				env.GraphQLQuota = testCase.graphQLQuota
				env.FaultInjector = &fake.FaultInjector{Latency: 100 * time.Millisecond}
				results := env.simulateBusyHour(testCase.batchSize)
				if len(results) != busyHourFailedRunCount {
					t.Errorf("got %d results, expected %d", len(results), busyHourFailedRunCount)
				}
				if env.RESTQuota < quotaReserve || env.GraphQLQuota < min(testCase.graphQLQuota, quotaReserve) {
					t.Errorf("got quotas REST=%d and GraphQL=%d, expected at least %d", env.RESTQuota, env.GraphQLQuota, quotaReserve)
				}
				env.assertFailuresAreReported(results, testCase.minPostedCount)
			})
		})
	}
}

// assertFailuresAreReported checks that each summary has the cause or names the quota, and that enough were posted.
func (e *testEnv) assertFailuresAreReported(results []actionResult, minPostedCount int) {
	var explainedCount, postedCount int
	for _, result := range results {
		summary := result.readSummary(e.t)
		if strings.Contains(summary, compileError) {
			explainedCount++
		} else {
			assertContains(e.t, summary, "1 failed job", "quota is near the reserve", " UTC")
		}
		if result.CommentURL != "" {
			postedCount++
		}
	}
	if postedCount < minPostedCount {
		e.t.Errorf("got %d posted failures, expected at least %d", postedCount, minPostedCount)
	}
	comments := e.ListPostedComments()
	e.t.Logf("remaining quotas: REST=%d, GraphQL=%d", e.RESTQuota, e.GraphQLQuota)
	e.t.Logf("of %d failed runs, %d explained and %d posted", len(results), explainedCount, postedCount)
	e.t.Logf("%d of %d comments resolved", strings.Count(strings.Join(comments, ""), "Resolved"), len(comments))
}

// simulateBusyHour runs the action for every run of one hour, and returns the results of the failed runs.
func (e *testEnv) simulateBusyHour(batchSize int) (results []actionResult) {
	random := rand.New(rand.NewPCG(1, 2))
	failedIndexes := random.Perm(busyHourRunCount)[:busyHourFailedRunCount]
	var (
		mu           sync.Mutex
		processGroup sync.WaitGroup
		head         fake.Head
	)
	for runIndex := range busyHourRunCount {
		if runIndex%workflowsPerPush == 0 {
			head = e.addPush(runIndex / workflowsPerPush)
		}
		run := &fake.Run{Workflow: fmt.Sprint("W", runIndex%workflowsPerPush), Head: head, Conclusion: "success"}
		if head.Branch == "main" {
			run.Event = "push"
		}
		if slices.Contains(failedIndexes, runIndex) {
			run.Conclusion = "failure"
			run.Jobs = []*fake.Job{newBuildJob("cart")}
		}
		variables := e.NewWorkflowRunEnv(e.AddRun(run))
		processGroup.Go(func() {
			if run.Conclusion == "success" {
				if err := e.runPipeline(e.t.Context(), variables, withRemoteConfig).err; err != nil {
					e.t.Errorf("the action failed for a passed run: %v", err)
				}
				return
			}
			result := e.runAction(variables, withRemoteConfig)
			mu.Lock()
			defer mu.Unlock()
			results = append(results, result)
		})
		if (runIndex+1)%batchSize == 0 {
			time.Sleep(time.Duration(batchSize) * 59 * time.Minute / busyHourRunCount)
		}
	}
	processGroup.Wait()
	return results
}

// withRemoteConfig fetches the repository's configuration as the command does, which uses quota.
func withRemoteConfig(setup *pipelineSetup) {
	setup.LoadConfig = func(ctx context.Context, _ ci.Repository) (config.Config, error) {
		return github.FetchConfig(ctx, setup.client.Repository(fake.Repository))
	}
}

// addPush returns the head of a push. One push in five is to main, and a quarter of the
// pull requests are from forks. Each pull request gets two pushes, five indexes apart.
func (e *testEnv) addPush(pushIndex int) fake.Head {
	pullNumber := int64(pushIndex/10*5 + pushIndex%5)
	head := fake.Head{SHA: fmt.Sprintf("%040d", pushIndex), Branch: fmt.Sprint("branch-", pullNumber)}
	switch pushIndex % 5 {
	case 0:
		head.Branch = "main"
		return head
	case 1:
		head.Fork = "visitor"
	}
	pullIndex := slices.IndexFunc(e.Pulls, func(pull *fake.Pull) bool { return pull.Number == pullNumber })
	if pullIndex >= 0 {
		e.Update(func() { e.Pulls[pullIndex].Head = head })
	} else {
		e.AddPull(pullNumber, head)
	}
	return head
}

func TestLowQuotaReducesLogRequests(t *testing.T) {
	for _, testCase := range []struct {
		quota, logCount int
		heading         string
	}{
		{quota: 1000, logCount: 4, heading: "1 cause behind 3 failed jobs"},
		{quota: 590, logCount: 3, heading: "1 cause behind 3 failed jobs"},
		{quota: 400, logCount: 1, heading: "2 causes behind 3 failed jobs"},
		{quota: 331, logCount: 0},
	} {
		t.Run(strconv.Itoa(testCase.quota), func(t *testing.T) {
			env := newTestEnv(t)
			env.addRunAt(fake.Head{}, "CI", "success", &fake.Job{Name: "test (1)", Conclusion: "success"})
			env.RESTQuota = testCase.quota
			run := env.addFailedRun("CI", newPytestJob("test (1)"), newPytestJob("test (2)"), newPytestJob("test (3)"))
			result := env.runActionAfter(run)

			env.assertRequestCount("/logs", testCase.logCount)
			if env.RESTQuota < quotaReserve {
				t.Errorf("got remaining quota %d, expected at least %d", env.RESTQuota, quotaReserve)
			}
			if testCase.quota < 1000 {
				assertContains(t, result.joinWarnings(), "reserve")
			}
			if testCase.heading == "" {
				env.assertNoComment()
			} else {
				assertContains(t, env.getComment(), testCase.heading, refundTestName)
			}
		})
	}
}

func TestPassedRunWithLowQuotaSkipsOtherWorkflowsLogs(t *testing.T) {
	env := newTestEnv(t)
	env.runActionAfter(env.addFailedRun("CI", newPytestJob("test")))
	failedRun := env.addFailedRun("Go", newBuildJob("cart"))
	env.Update(func() { env.RESTQuota = 600 })
	env.TakeRequests()
	assertContains(t, env.runActionAfter(env.addPassedRun("CI", branchHead)).joinWarnings(), "deferred to the job that follows workflow Go")
	env.assertRequestCount("/logs", 0)
	env.runActionAfter(failedRun)
	assertContains(t, env.getComment(), "1 cause", compileError)
}

func TestPassedRunCostsAtMostThreeRequests(t *testing.T) {
	triggers := map[string]func(*testEnv) map[string]string{
		"branch": func(env *testEnv) map[string]string {
			return env.NewWorkflowRunEnv(env.addPassedRun("Go", branchHead))
		},
		"fork": func(env *testEnv) map[string]string {
			env.AddPull(8, forkHead)
			return env.NewWorkflowRunEnv(env.addPassedRun("Go", forkHead))
		},
		"queue": func(env *testEnv) map[string]string {
			return env.NewWorkflowRunEnv(env.addQueueRun("success"))
		},
		"later job": func(env *testEnv) map[string]string {
			self := &fake.Job{Name: "Explain"}
			return env.NewJobEnv(env.addRunInProgress("Go", self), self)
		},
	}
	priorStates := map[string]func(*testEnv){
		"no comment":        func(*testEnv) {},
		"another failed":    func(env *testEnv) { env.runActionAfter(env.addFailedRun("Lint", newBuildJob("cart"))) },
		"another cancelled": func(env *testEnv) { env.addRunAt(branchHead, "Lint", "cancelled") },
		"450 comments": func(env *testEnv) {
			for i := range 900 {
				env.AddComment(int64(7+i%2), "visitor", "ping")
			}
		},
		"no GraphQL quota": func(env *testEnv) { env.GraphQLQuota = 0 },
		"resolved": func(env *testEnv) {
			env.runActionAfter(env.addFailedRun("Lint", newBuildJob("cart")))
			env.runActionAfter(env.addPassedRun("Lint", branchHead))
		},
	}
	for triggerName, addTrigger := range triggers {
		for stateName, arrangeState := range priorStates {
			t.Run(triggerName+", "+stateName, func(t *testing.T) {
				env := newTestEnv(t)
				arrangeState(env)
				env.TakeRequests()
				env.runAction(addTrigger(env))
				maxRequestCount := 3
				if triggerName == "later job" && stateName == "450 comments" {
					maxRequestCount++ // It needs two requests to find that its run has passed.
				}
				if requests := env.TakeRequests(); len(requests) > maxRequestCount {
					t.Errorf("got requests %q, expected at most %d", requests, maxRequestCount)
				}
			})
		}
	}
}
