package githubactions_test

import (
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/comment"
	"example.com/culprit/action/internal/githubactions"
	"example.com/culprit/action/internal/report"
	fake "example.com/culprit/internal/githubtest"
	"example.com/culprit/internal/quota"
)

const settleDelay = 50 * time.Millisecond

// postBuild posts a build of another CI service. A zero buildReport means that it passed.
func (e *testEnv) postBuild(job string, number int64, head fake.Head, buildReport report.Report) {
	run := ci.Run{StatusKey: job, Number: number, Attempt: 1, Head: head.SHA, Pull: ci.PullRef{Number: 7}}
	status := comment.NewStatus(&run)
	status.IsFinal = true
	status.IsPassed = buildReport.Failures == nil
	status.FailedJobIDs = []int64{number}
	status.Report = buildReport
	host, err := e.newPipeline(githubactions.Event{}).OpenHost(repository)
	if err != nil {
		e.t.Error(err)
		return
	}
	options := comment.Options{Host: host, Quota: quota.Unlimited{}, Run: run, SettleDelay: settleDelay}
	publisher := comment.NewPublisher(options, status)
	for {
		progress, err := publisher.Reconcile(e.t.Context())
		if err != nil {
			e.t.Error(err)
		}
		if err != nil || progress.IsDone {
			return
		}
	}
}

func TestBuildOfOtherCISharesComment(t *testing.T) {
	env := newTestEnv(t)
	failedReport := env.runActionAfter(env.addFailedRun("Go", newBuildJob("cart")), withoutPosting).Report
	env.postBuild("shop", 1, pushedHead, failedReport)
	env.assertNoComment()

	env.postBuild("shop", 2, branchHead, failedReport)
	env.runActionAfter(env.addPassedRun("Go", branchHead))
	assertContains(t, env.getComment(), compileError)

	env.postBuild("shop", 3, branchHead, report.Report{})
	env.postBuild("shop", 2, branchHead, failedReport)
	assertContains(t, env.getComment(), "Resolved")
}

func TestFailedWorkflowsAreAwaitedAfterPush(t *testing.T) {
	for name, order := range map[string][]string{
		"Actions last":  {"shop", "docs", "CI"},
		"Actions first": {"CI", "shop", "docs"},
	} {
		t.Run(name, func(t *testing.T) {
			env := newTestEnv(t)
			failedReport := env.runActionAfter(env.addFailedRun("CI", newPytestJob("test"))).Report
			env.postBuild("shop", 1, branchHead, failedReport)
			env.postBuild("docs", 1, branchHead, failedReport)
			env.pushCommit()
			for i, workflow := range order {
				if i > 0 {
					assertContains(t, env.getComment(), "No failure so far", "commit b2c3d4e")
				}
				if workflow == "CI" {
					env.runActionAfter(env.addPassedRun("CI", pushedHead))
				} else {
					env.postBuild(workflow, 2, pushedHead, report.Report{})
				}
			}
			assertContains(t, env.getComment(), "Resolved")
		})
	}
}

func TestBuildDoesNotResolveRunInProgress(t *testing.T) {
	for name, lastWorkflow := range map[string]string{"Actions last": "CI", "the build last": "shop"} {
		t.Run(name, func(t *testing.T) {
			env := newTestEnv(t)
			failedReport := env.runActionAfter(env.addFailedRun("CI", newPytestJob("test"))).Report
			if lastWorkflow == "shop" {
				env.postBuild("shop", 1, branchHead, failedReport)
			}
			env.pushCommit()
			runInProgress := env.addRunAt(pushedHead, "CI", "")
			env.runActionAfter(env.addPassedRun("Docs", pushedHead))
			env.postBuild("lint", 1, pushedHead, report.Report{})
			assertContains(t, env.getComment(), "No failure so far")

			env.Update(func() { runInProgress.Conclusion = "success" })
			env.runActionAfter(runInProgress)
			if lastWorkflow == "shop" {
				assertContains(t, env.getComment(), "No failure so far")
				env.postBuild("shop", 2, pushedHead, report.Report{})
			}
			assertContains(t, env.getComment(), "Resolved")
		})
	}
}

func TestAbortedBuildDoesNotResolveComment(t *testing.T) {
	env := newTestEnv(t)
	env.postBuild("shop", 1, branchHead, env.runActionAfter(env.addFailedRun("CI", newPytestJob("test"))).Report)
	env.pushCommit()
	env.postBuild("shop", 2, pushedHead, report.New())
	env.runActionAfter(env.addPassedRun("CI", pushedHead))
	assertContains(t, env.getComment(), "No failure so far")
}

func TestOlderBuildDoesNotReplacePassedBuild(t *testing.T) {
	env := newTestEnv(t)
	failedReport := env.runActionAfter(env.addFailedRun("CI", newPytestJob("test"))).Report
	env.postBuild("shop", 1, branchHead, failedReport)
	env.postBuild("shop", 3, branchHead, report.Report{})
	env.runActionAfter(env.addPassedRun("CI", branchHead))
	env.postBuild("shop", 2, branchHead, failedReport)
	assertContains(t, env.getComment(), "Resolved")
}

func TestAwaitedPassIsRecordedWhileOtherJobFails(t *testing.T) {
	env := newTestEnv(t)
	failedReport := env.runActionAfter(env.addFailedRun("CI", newPytestJob("test")), withoutPosting).Report
	env.postBuild("docs", 1, branchHead, failedReport)
	env.pushCommit()
	env.postBuild("shop", 1, pushedHead, failedReport)
	env.postBuild("docs", 2, pushedHead, report.Report{})
	env.postBuild("shop", 2, pushedHead, report.Report{})
	assertContains(t, env.getComment(), "Resolved")
}

func TestConcurrentBuildsKeepAllFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		env := newTestEnvOn(t, fake.NewInMemory(t))
		getReport := func(job *fake.Job) report.Report {
			return env.runActionAfter(env.addFailedRun(job.Name, job), withoutPosting).Report
		}
		testReport := getReport(newPytestJob("test"))
		buildReport := getReport(newBuildJob("cart"))
		env.postBuild("docs", 1, branchHead, getReport(newPytestJob("doctest")))
		// The delayed write arrives after the other build's write, but within its settle delay.
		var builds sync.WaitGroup
		env.runBeforeRequest(http.MethodPatch, "", func() {
			builds.Go(func() { env.postBuild("cart", 1, branchHead, buildReport) })
			time.Sleep(settleDelay / 2)
		})
		env.postBuild("shop", 1, branchHead, testReport)
		builds.Wait()
		assertContains(t, env.getComment(), "2 causes behind 3 failed jobs")
	})
}
