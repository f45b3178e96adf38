package githubactions_test

import (
	"net/http"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"example.com/culprit/action/internal/githubactions"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/pipeline"
	"example.com/culprit/action/internal/report"
	fake "example.com/culprit/internal/githubtest"
)

func (e *testEnv) syncHistory(saved *history.History) error {
	options := pipeline.SyncOptions{
		Now:      fake.StartTime.AddDate(0, 0, 2),
		Warn:     func(message string) { e.t.Error(message) },
		Progress: func(int, int) {},
	}
	return e.newPipeline(githubactions.Event{}).SyncHistory(e.t.Context(), saved, options)
}

// withSyncedHistory syncs a new history now, and returns the option that makes the action load it.
func (e *testEnv) withSyncedHistory() setupOption {
	e.t.Helper()
	var saved history.History
	if err := e.syncHistory(&saved); err != nil {
		e.t.Fatal(err)
	}
	return func(setup *pipelineSetup) { setup.LoadHistory = func() *history.History { return &saved } }
}

func TestHistoryIsUsedAfterLogsExpire(t *testing.T) {
	env := newTimeline(t)
	env.pushToMain(newTestJob(assertionOutput))
	env.pushToMain(newTestJob(assertionOutput))
	env.addBranchRun(fake.Head{Branch: "a", Fork: "stranger"}, newTestJob(assertionOutput))
	fixRun := env.pushToMain(newTestJob(passedOutput))
	env.AddPull(5, fake.Head{Branch: "fix"}).MergeCommitSHA = fixRun.Head.SHA
	historyOption := env.withSyncedHistory()
	for _, run := range env.Runs {
		run.Jobs[0].LogStatus = http.StatusGone
	}
	env.runActionAfter(env.addPullRun(readmePatch, newTestJob(assertionOutput)), historyOption)
	assertContains(t, env.getComment(), "Seen [2 times]", fake.StartTime.Format("since 2 January"))
	assertContains(t, env.getComment(), "Last fixed by [PR 5](https://redirect.github.com/acme/shop/pull/5).")
}

func TestPassedRerunIsNotReportedAsFix(t *testing.T) {
	env := newTimeline(t)
	env.pushToMain(newTestJob(assertionOutput))
	env.addFlake(assertionOutput)
	env.runActionAfter(env.addPullRun(readmePatch, newTestJob(assertionOutput)), env.withSyncedHistory())
	assertContains(t, env.getComment(), "flaky")
	assertNotContains(t, env.getComment(), "fixed by", "went away")
}

func TestRunnerIsNamedIfAllFailuresShareIt(t *testing.T) {
	env := newTimeline(t)
	newJobOn := func(runner, output string) *fake.Job {
		job := newTestJob(output)
		job.Runner = runner
		return job
	}
	const diskFullOutput = "cp: error writing 'out.bin': No space left on device\n"
	for range 3 {
		env.pushToMain(newJobOn("builder02", diskFullOutput))
		env.pushToMain(newJobOn("builder01", passedOutput))
	}
	env.runActionAfter(env.addPullRun(readmePatch, newJobOn("builder02", diskFullOutput)), env.withSyncedHistory())
	assertContains(t, env.getComment(), "Seen [3 times]", ", all on builder02.")
}

func TestSyncResumesAfterReachingQuotaReserve(t *testing.T) {
	const runCount = 6
	env := newTimeline(t)
	for range runCount {
		env.pushToMain(newTestJob(assertionOutput))
	}
	var saved history.History
	env.RESTQuota = 462
	err := env.syncHistory(&saved)
	if err == nil || len(saved.Runs) == 0 || len(saved.Runs) == runCount || env.RESTQuota < 449 {
		t.Fatalf("got %d runs, quota %d and error %v, expected a partial sync", len(saved.Runs), env.RESTQuota, err)
	}

	env.RESTQuota = 1000
	err = env.syncHistory(&saved)
	if err != nil || len(saved.Runs) != runCount {
		t.Fatalf("got %d runs and error %v, expected %d runs", len(saved.Runs), err, runCount)
	}
	// Only the interrupted log is read twice.
	if logCount := env.takeRequestCount("/logs"); logCount > runCount+1 {
		t.Errorf("got %d log requests, expected at most %d", logCount, runCount+1)
	}
}

func TestHistoryIsRestoredFromTrustedArtifacts(t *testing.T) {
	env := newTestEnv(t)
	for runID, head := range map[string]fake.Head{
		"first job":       {Branch: "main"},
		"overlapping job": {Branch: "main"},
		"fork":            {Branch: "main", Fork: "stranger"},
		"other branch":    {Branch: "a"},
	} {
		path := filepath.Join(t.TempDir(), history.FileName)
		uploaded := history.History{Repository: fake.Repository, Runs: []history.Run{{ID: runID}}}
		if err := uploaded.Save(t.Context(), path); err != nil {
			t.Fatal(err)
		}
		artifact := fake.Artifact{Name: "culprit-history", File: history.FileName, Content: []byte(readFile(t, path)), Head: head}
		env.Artifacts = append(env.Artifacts, artifact)
	}
	var restored history.History
	err := env.syncHistory(&restored)
	if err != nil || len(restored.Runs) != 2 || restored.Runs[0].ID != "first job" || restored.Runs[1].ID != "overlapping job" {
		t.Errorf("got runs %+v and error %v, expected the two runs of the default branch", restored.Runs, err)
	}
}

func TestReplayUsesOnlyEarlierRuns(t *testing.T) {
	env := newTimeline(t)
	env.pushToMain(newTestJob(passedOutput))
	env.addPullRun(readmePatch, newTestJob(assertionOutput))
	env.elapsed += time.Hour
	env.addFlake(assertionOutput)
	env.addPullRun(readmePatch, newTestJob(assertionOutput))
	approved := env.addRunAt(forkHead, "CI", "action_required")
	env.addAttempt(approved, newTestJob(passedOutput))

	flow := env.newPipeline(githubactions.Event{}, env.withSyncedHistory())
	var classes []report.Class
	for replayed, err := range flow.Replay(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		classes = append(classes, replayed.Report.Failures[0].Verdict.Class)
	}
	expected := []report.Class{report.Flaky, report.Unknown, report.Unknown}
	if !slices.Equal(classes, expected) {
		t.Errorf("got verdicts %v, expected %v", classes, expected)
	}
	env.assertNoComment()
}
