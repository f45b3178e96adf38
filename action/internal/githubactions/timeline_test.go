package githubactions_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	fake "example.com/culprit/internal/githubtest"
)

// A timeline adds runs of one workflow to a repository, an hour apart.
type timeline struct {
	*testEnv
	// elapsed is the offset of the last run from [fake.StartTime].
	elapsed time.Duration
}

func newTimeline(t *testing.T) *timeline {
	t.Helper()
	return &timeline{testEnv: newTestEnv(t)}
}

func makeSHA(n int) string { return fmt.Sprintf("%040x", 0xc0ffee00+n) }

// addRun adds run with jobs, from which it derives the conclusion.
func (e *timeline) addRun(run fake.Run, jobs ...*fake.Job) *fake.Run {
	e.elapsed += time.Hour
	run.Workflow = "CI"
	run.StartOffset = e.elapsed
	run.Jobs = jobs
	run.Conclusion = "success"
	if slices.ContainsFunc(jobs, func(job *fake.Job) bool { return job.Conclusion == "failure" }) {
		run.Conclusion = "failure"
	}
	return e.AddRun(&run)
}

// pushToMain adds a commit to main, and a run of it unless jobs is empty.
func (e *timeline) pushToMain(jobs ...*fake.Job) *fake.Run {
	commit := makeSHA(len(e.MainCommits))
	e.MainCommits = append(e.MainCommits, commit)
	if len(jobs) == 0 {
		return nil
	}
	return e.addRun(fake.Run{Event: "push", Head: fake.Head{SHA: commit, Branch: "main"}}, jobs...)
}

// addPullRun adds a run of pull request 7, merged into the current tip of main.
func (e *timeline) addPullRun(patches map[string]string, jobs ...*fake.Job) *fake.Run {
	e.Patches[branchHead.SHA] = patches
	if len(e.MainCommits) > 0 {
		for _, job := range jobs {
			job.Log = formatMergeLine(branchHead.SHA, e.MainCommits[len(e.MainCommits)-1]) + job.Log
		}
	}
	return e.addRun(fake.Run{Head: branchHead}, jobs...)
}

// formatMergeLine returns the log line of a checkout of head merged into base.
func formatMergeLine(head, base string) string {
	return fake.AddTimestamps(fmt.Sprintf("HEAD is now at 1234567 Merge %s into %s\n", head, base))
}

func (e *timeline) addBranchRun(head fake.Head, jobs ...*fake.Job) *fake.Run {
	head.SHA = makeSHA(1000 + len(e.Runs))
	return e.addRun(fake.Run{Head: head}, jobs...)
}

func (e *timeline) addAttempt(run *fake.Run, jobs ...*fake.Job) *fake.Run {
	return e.addRun(fake.Run{ID: run.ID, Attempt: run.Attempt + 1, Event: run.Event, Head: run.Head}, jobs...)
}

// addFlake adds a commit to main that fails with output, and passes on its second attempt.
func (e *timeline) addFlake(output string) {
	e.addAttempt(e.pushToMain(newTestJob(output)), newTestJob(passedOutput))
}
