package verdict

import (
	"cmp"
	"slices"

	"example.com/culprit/action/internal/history"
	"example.com/culprit/analyzer"
)

// An outcome is how a failure's jobs ended in another run. Of several jobs, the one
// whose outcome is last in this list counts.
type outcome int

const (
	notRun outcome = iota
	// passedUnlisted is a run that passed, but may have skipped the jobs.
	passedUnlisted
	passed
	// otherFailure means that a job failed, but without all of this failure.
	otherFailure
	// unread means that the run or a job failed, and its log was not read.
	unread
	// similarFailure has the fingerprint, but there is no proof that nothing is new.
	similarFailure
	// sameFailure has every item of the failure.
	sameFailure
)

// A runResult is an outcome with its evidence.
type runResult struct {
	outcome outcome
	run     *history.Run
	url     string
	// failedJobs are the counterparts whose logs were read, and unreadJobs the other failed ones.
	failedJobs, unreadJobs []history.Job
	// isPartial is true if a job has a part of the failure, and newItems are then the rest.
	isPartial bool
	newItems  []analyzer.Item
}

func (r runResult) hasPassed() bool { return r.outcome == passed || r.outcome == passedUnlisted }

// provesFailure is the standard for clearing a change.
func (r runResult) provesFailure() bool { return r.outcome == sameFailure }

// resemblesFailure is enough to withhold blame, or to state a fact.
func (r runResult) resemblesFailure() bool { return r.outcome >= similarFailure }

// findInRun looks for the failure in run, among the counterparts of the jobs that it occurred in.
func (c *classifier) findInRun(run *history.Run) runResult {
	result := runResult{run: run, url: run.URL}
	if run.Jobs == nil {
		result.outcome = getUnlistedOutcome(run)
		return result
	}
	for _, job := range run.Jobs {
		if !slices.ContainsFunc(c.Jobs, job.RanStep) {
			continue
		}
		jobOutcome := passed
		switch {
		case job.Passed:
		case job.Failures == nil:
			jobOutcome = unread
			result.unreadJobs = append(result.unreadJobs, job)
		case c.sharesFailure(job):
			jobOutcome = similarFailure
			result.failedJobs = append(result.failedJobs, job)
		default:
			jobOutcome = otherFailure
			result.failedJobs = append(result.failedJobs, job)
		}
		if jobOutcome > result.outcome {
			result.outcome = jobOutcome
			result.url = cmp.Or(job.URL, run.URL)
		}
	}
	if result.outcome == similarFailure {
		c.compareItems(&result)
	}
	return result
}

func getUnlistedOutcome(run *history.Run) outcome {
	switch {
	case !run.Passed:
		return unread
	case run.IsRerun: // The jobs that failed before have been run again.
		return passed
	}
	return passedUnlisted
}

// findInRuns returns, oldest first, the results of the selected runs in which the jobs ran.
func (c *classifier) findInRuns(isSelected func(*history.Run) bool) []runResult {
	var results []runResult
	for i := range c.Others {
		run := &c.Others[i]
		if !isSelected(run) {
			continue
		}
		if result := c.findInRun(run); result.outcome != notRun {
			results = append(results, result)
		}
	}
	return results
}
