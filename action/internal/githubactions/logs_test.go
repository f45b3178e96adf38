package githubactions_test

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"testing"

	"example.com/culprit/analyzer"
	fake "example.com/culprit/internal/githubtest"
)

func TestMissingLogDoesNotAffectOtherJobs(t *testing.T) {
	for status, reason := range map[int]string{
		http.StatusGone:      "the log has expired",
		http.StatusNotFound:  "GitHub has no log of the job",
		http.StatusForbidden: "the token may not read logs",
	} {
		t.Run(strconv.Itoa(status), func(t *testing.T) {
			env := newTestEnv(t)
			jobWithoutLog := &fake.Job{Name: "docs", Step: "Build", Conclusion: "failure", LogStatus: status}
			result := env.runActionAfter(env.addFailedRun("CI", jobWithoutLog, newPytestJob("test")))
			assertContains(t, env.getComment(), "**1. `"+refundTestName, "**2. Cause unknown: "+reason, "step `Build`")
			assertContains(t, result.joinWarnings(), "docs: "+reason)
		})
	}
}

func TestLogDownloadIsRetried(t *testing.T) {
	for name, fault := range map[string]hookHandler{
		"not uploaded yet": respondWithError(http.StatusNotFound),
		"server error":     respondWithError(http.StatusServiceUnavailable),
		"truncated": func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("Content-Length", "100000")
			fmt.Fprint(w, "error: only the beginning\n")
			return true
		},
	} {
		t.Run(name, func(t *testing.T) {
			env := newTestEnv(t)
			run := env.addFailedRun("CI", newPytestJob("test"))
			env.AddHook(fake.Hook{PathSuffix: fmt.Sprint("/blobs/", run.Jobs[0].ID), MaxCalls: 1, Handle: fault})
			if result := env.runActionAfter(run); len(result.Report.Warnings) > 0 {
				t.Errorf("unexpected warnings: %s", result.joinWarnings())
			}
			assertContains(t, env.getComment(), refundTestName)
		})
	}
}

func TestBaselineIsLatestPassedLogOfSameRepository(t *testing.T) {
	env := newTestEnv(t)
	addBaselineRun := func(head fake.Head, log string) {
		env.addRunAt(head, "CI", "success",
			&fake.Job{Name: "docs", Conclusion: "success", Log: "another job"},
			&fake.Job{Name: "test (3.11)", Conclusion: "success", Log: log},
		)
	}
	addBaselineRun(fake.Head{SHA: "1", Branch: "main"}, "older")
	addBaselineRun(fake.Head{SHA: "2", Branch: "main"}, "expected")
	addBaselineRun(fake.Head{SHA: "3", Branch: "main", Fork: "stranger"}, "untrusted")

	baselines := make(chan string, 2)
	env.runActionAfter(env.addFailedRun("CI", newPytestJob("test (3.11)"), newPytestJob("test (3.12)")), func(setup *pipelineSetup) {
		setup.Analyze = func(_ io.Reader, options analyzer.Options) ([]analyzer.Failure, error) {
			baseline, err := io.ReadAll(options.Baseline)
			baselines <- string(baseline)
			return nil, err
		}
	})
	for range cap(baselines) {
		if baseline := <-baselines; baseline != "expected" {
			t.Errorf("got baseline %q, expected the log of commit 2", baseline)
		}
	}
	// The two failed jobs share one baseline.
	env.assertRequestCount("/logs", 3)
}
