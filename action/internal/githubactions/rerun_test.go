package githubactions_test

import (
	"strings"
	"testing"

	"example.com/culprit/action/internal/report"
	fake "example.com/culprit/internal/githubtest"
)

func TestNewFailureBesideKnownFlakePreventsRerun(t *testing.T) {
	env := newTimeline(t)
	env.addFlake(assertionOutput)
	run := env.addPullRun(readmePatch, newJob("test (1)", assertionOutput), newJob("test (2)", otherTestOutput))
	result := env.runActionAfter(run, withMaxReruns(1))
	failures := result.Report.Failures
	if len(failures) != 2 || failures[1].Verdict.Class != report.Unknown {
		t.Errorf("expected 2 failures, the second with an unknown verdict, in:\n%s", env.getComment())
	}
	if result.IsRerun {
		t.Error("the run was re-run despite a new failure")
	}
}

func TestNewFailureThatPassesOnRetryIsNoted(t *testing.T) {
	for name, testCase := range map[string]struct {
		arrange func(*timeline)
		isNoted bool
	}{
		"new failure": {arrange: func(env *timeline) { env.pushToMain(newTestJob(passedOutput)) }, isNoted: true},
		"known flake": {arrange: func(env *timeline) { env.addFlake(assertionOutput) }},
	} {
		t.Run(name, func(t *testing.T) {
			env := newTimeline(t)
			testCase.arrange(env)
			first := env.addPullRun(readmePatch, newTestJob(assertionOutput))
			env.runActionAfter(first)
			env.runActionAfter(env.addAttempt(first, newTestJob(passedOutput)))
			assertContains(t, env.getComment(), "Resolved")
			if strings.Contains(env.getComment(), "passed on retry, first seen here") != testCase.isNoted {
				t.Errorf("expected noted=%t in:\n%s", testCase.isNoted, env.getComment())
			}
			env.pushCommit()
			env.runActionAfter(env.addPassedRun("CI", pushedHead))
			assertNotContains(t, env.getComment(), "race")
		})
	}
}

func TestRerunsStopAtLimit(t *testing.T) {
	env := newTimeline(t)
	run := env.addPullRun(readmePatch, newTestJob(dnsErrorOutput))
	if env.runActionAfter(run).IsRerun {
		t.Error("the run was re-run with MaxReruns=0")
	}
	for env.runActionAfter(run, withMaxReruns(2)).IsRerun && run.Attempt < 10 {
		run = env.addAttempt(run, newTestJob(dnsErrorOutput))
	}
	env.assertRequestCount("/rerun-failed-jobs", 2)
}

func TestSupersededRunIsNotRerun(t *testing.T) {
	env := newTimeline(t)
	run := env.addPullRun(readmePatch, newTestJob(dnsErrorOutput))
	env.AddRun(&fake.Run{Workflow: "CI", Head: pushedHead})
	if env.runActionAfter(run, withMaxReruns(1), withoutPosting).IsRerun {
		t.Error("the run was re-run despite a newer run of its branch")
	}
}

func TestCancelledRunIsNotRerun(t *testing.T) {
	env := newTimeline(t)
	run := env.addPullRun(readmePatch, newTestJob(dnsErrorOutput))
	run.Conclusion = "cancelled"
	result := env.runActionAfter(run, withMaxReruns(1))
	failures := result.Report.Failures
	if len(failures) == 0 || failures[0].Verdict.Class != report.Infrastructure || result.IsRerun {
		t.Errorf("got %+v, expected an infrastructure failure and no re-run", result.Result)
	}
}
