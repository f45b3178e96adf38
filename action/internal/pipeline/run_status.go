package pipeline

import (
	"context"
	"maps"
	"slices"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/comment"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer/redact"
)

// A runReading is the result of reading one run.
type runReading struct {
	status comment.WorkflowStatus
	// report has the failures of status, and those that are shown but not posted.
	report   report.Report
	redactor *redact.Redactor
	jobs     []ci.Job
	// isCancelled is true if a person or a newer run may have cancelled the run.
	isCancelled bool
}

// readRun returns the status of run, given what is known of the same attempt. It reads
// logs only if a job has failed that known lacks.
func (p *Pipeline) readRun(
	ctx context.Context, run *ci.Run, known comment.WorkflowStatus, cutoff time.Time,
) (runReading, error) {
	reading := runReading{status: comment.NewStatus(run), report: report.New()}
	reading.status.IsFinal = run.Conclusion != ci.Running
	if run.Conclusion == ci.Passed || run.Conclusion == ci.Skipped {
		return reading, nil
	}
	jobs, listErr := p.Provider.ListJobs(ctx, *run, ci.JobFilter{})
	if listErr != nil && len(jobs) == 0 {
		return reading, &readError{listErr}
	}
	reading.jobs = jobs
	var err error
	explain := func(failedJobs ...ci.Job) report.Report {
		var explained report.Report
		explained, reading.redactor, err = p.explainRun(ctx, run, failedJobs, cutoff)
		return explained
	}

	switch {
	case hasStop(jobs, ci.RunCancelled):
		reading.isCancelled = true
	case hasStop(jobs, ci.UnexplainedCancellation):
		reading.isCancelled = true
		reading.report = explain(selectFailedJobs(jobs, nil)...)
	default:
		fillStatus(&reading.status, run, jobs, known, explain)
		reading.report = report.Merge(reading.status.ListReports()...)
	}
	reading.report.AddError(listErr)
	return reading, err
}

func fillStatus(
	status *comment.WorkflowStatus, run *ci.Run, jobs []ci.Job, known comment.WorkflowStatus,
	explain func(...ci.Job) report.Report,
) {
	if run.Conclusion == ci.Running {
		// Until the run ends, the report of a job that explained itself stands.
		status.SelfReports = maps.Clone(known.SelfReports)
	}
	if i := slices.IndexFunc(jobs, isExplainableSelf); i >= 0 {
		status.SelfReports = map[int64]report.Report{jobs[i].ID: explain(jobs[i])}
		if status.Phase() == comment.Failing {
			return // The other jobs of a matrix each explain themselves.
		}
	}

	failedJobs := selectFailedJobs(jobs, status.SelfReports)
	for _, job := range failedJobs {
		status.FailedJobIDs = append(status.FailedJobIDs, job.ID)
	}
	switch {
	case len(failedJobs) > 0 && slices.Equal(status.FailedJobIDs, known.FailedJobIDs):
		status.Report = known.Report
	case len(failedJobs) > 0:
		status.Report = explain(failedJobs...)
		status.IsPassed = status.IsFinal && status.Report.HasOnlyIgnoredJobs()
	case run.Conclusion == ci.Running && status.Phase() != comment.Failing:
		status.IsPassed = known.IsPassed || isOnlySelfLeft(jobs)
	}
}

func hasStop(jobs []ci.Job, reason ci.StopReason) bool {
	return slices.ContainsFunc(jobs, func(job ci.Job) bool { return job.Stop.Reason == reason })
}

func isExplainableSelf(job ci.Job) bool { return job.IsSelf && job.Log != nil }

func selectFailedJobs(jobs []ci.Job, selfReports map[int64]report.Report) []ci.Job {
	return slices.DeleteFunc(slices.Clone(jobs), func(job ci.Job) bool {
		_, isReported := selfReports[job.ID]
		return job.Conclusion != ci.Failed || job.IsContainer || job.IsSelf || isReported
	})
}

// isOnlySelfLeft reports whether everything but culprit's own step has passed in an unfinished run.
func isOnlySelfLeft(jobs []ci.Job) bool {
	hasSelf := slices.ContainsFunc(jobs, func(job ci.Job) bool { return job.IsSelf })
	return hasSelf && !slices.ContainsFunc(jobs, func(job ci.Job) bool {
		return job.Conclusion != ci.Passed && job.Conclusion != ci.Skipped
	})
}
