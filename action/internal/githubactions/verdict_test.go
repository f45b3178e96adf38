package githubactions_test

import (
	"fmt"
	"net/http"
	"testing"

	"example.com/culprit/action/internal/report"
	fake "example.com/culprit/internal/githubtest"
)

type verdictScenario struct {
	name string
	// arrange adds the history, and returns the run to explain.
	arrange       func(*timeline) *fake.Run
	expected      report.Class
	expectedTexts []string
}

func runVerdictScenarios(t *testing.T, scenarios []verdictScenario) {
	t.Helper()
	for _, scenario := range scenarios {
		t.Run(scenario.name, func(t *testing.T) {
			env := newTimeline(t)
			result := env.runActionAfter(scenario.arrange(env))
			verdict := result.Report.Failures[0].Verdict
			suspects := result.Report.Failures[0].Suspects
			if verdict.Class != scenario.expected {
				t.Errorf("got verdict %+v, expected class %s", verdict, scenario.expected)
			}
			hasLink := (len(verdict.Evidence) > 0 && verdict.Evidence[0].URL != "") || (len(suspects) > 0 && suspects[0].URL != "")
			if verdict.Class != report.Unknown && !hasLink {
				t.Errorf("got verdict %+v, expected evidence with a URL", verdict)
			}
			if scenario.expectedTexts != nil {
				assertContains(t, env.getComment(), scenario.expectedTexts...)
			}
		})
	}
}

func TestPushIsComparedWithPreviousCommit(t *testing.T) {
	env := newTimeline(t)
	env.pushToMain(newTestJob(passedOutput))
	env.Patches[makeSHA(1)] = testPatch
	first := env.runActionAfter(env.pushToMain(newTestJob(assertionOutput))).Report.Failures[0].Verdict
	second := env.runActionAfter(env.pushToMain(newTestJob(assertionOutput))).Report.Failures[0].Verdict
	if first.Summary != "likely from this push" {
		t.Errorf("got verdict %+v for the first failed push, expected it to blame that push", first)
	}
	if second.Class != report.Base {
		t.Errorf("got verdict %+v for the second failed push, expected class %s", second, report.Base)
	}
}

func TestUnreadableHistoryGivesUnknownVerdictAndWarning(t *testing.T) {
	for name, injectFault := range map[string]func(*timeline){
		"listing denied": func(env *timeline) {
			env.AddHook(fake.Hook{PathSuffix: "/runs", MaxCalls: 2, Handle: respondWithError(http.StatusForbidden)})
		},
		"low quota": func(env *timeline) { env.RESTQuota = 480 },
	} {
		t.Run(name, func(t *testing.T) {
			env := newTimeline(t)
			env.pushToMain(newTestJob(assertionOutput))
			injectFault(env)
			result := env.runActionAfter(env.addPullRun(testPatch, newTestJob(assertionOutput)))
			if class := result.Report.Failures[0].Verdict.Class; class != report.Unknown {
				t.Errorf("got class %s, expected %s", class, report.Unknown)
			}
			assertContains(t, result.joinWarnings(), "history was not read")
		})
	}
}

func TestVerdictsCostAtMost25Requests(t *testing.T) {
	env := newTimeline(t)

	for i := range 40 {
		branchRun := env.addBranchRun(fake.Head{Branch: fmt.Sprint("b", i)}, newMatrixJobs(8, otherTestOutput)...)
		env.addAttempt(branchRun, newMatrixJobs(8, passedOutput)...)
		env.addBranchRun(fake.Head{Branch: fmt.Sprint("c", i)}, newMatrixJobs(8, otherTestOutput)...)
		env.pushToMain(newMatrixJobs(8, otherTestOutput)...)
	}
	env.pushToMain()
	env.runActionAfter(env.addPullRun(readmePatch, newTestJob(assertionOutput), newJob("test (1)", assertionOutput)), withoutPosting)
	// Five requests are for extraction: the run's jobs and two logs, and the baseline's jobs and log.
	if requests := env.TakeRequests(); len(requests) > 5+25 {
		t.Errorf("got %d requests, expected at most 30: %q", len(requests), requests)
	}
}
