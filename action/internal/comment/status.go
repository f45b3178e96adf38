package comment

import (
	"cmp"
	"maps"
	"slices"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/action/internal/verdict"
)

// A Version orders the runs of one workflow.
type Version struct {
	Run     int64 `json:"run"`
	Attempt int   `json:"attempt"`
}

// GetVersion returns the version of run.
func GetVersion(run *ci.Run) Version { return Version{Run: run.Number, Attempt: max(run.Attempt, 1)} }

// Compare returns a negative number if v is older than other, and a positive one if it is newer.
func (v Version) Compare(other Version) int {
	return cmp.Or(cmp.Compare(v.Run, other.Run), cmp.Compare(v.Attempt, other.Attempt))
}

// A WorkflowStatus is what is known of a workflow's latest run.
type WorkflowStatus struct {
	// Key is the run's [ci.Run.StatusKey].
	Key string `json:"workflow"`
	Version
	// IsFinal is true once the run has ended and been read.
	IsFinal  bool `json:"final,omitempty"`
	IsPassed bool `json:"passed,omitempty"`
	// IsUnlisted marks a workflow that no [ci.HeadLister] lists, so that only the comment
	// records it. Its re-runs have run numbers of their own.
	IsUnlisted bool `json:"unlisted,omitempty"`

	// FailedJobIDs are the jobs that Report explains.
	FailedJobIDs []int64       `json:"jobs,omitempty"`
	Report       report.Report `json:"report,omitzero"`
	// SelfReports are by job ID, from jobs that explained themselves while running.
	SelfReports map[int64]report.Report `json:"steps,omitempty"`
	// PassedOnRetry has at most one new failure of an earlier attempt of the same code.
	PassedOnRetry []report.Failure `json:"retried,omitempty"`
	// RerunURL is set if culprit started another attempt, whose end may not be reported to it.
	RerunURL string `json:"rerun_url,omitempty"`
}

// A Phase is the state of a workflow at one head.
type Phase int

// The phases.
const (
	// Awaited is a workflow that failed at an earlier head, and has no run at this one.
	Awaited Phase = iota
	// Undecided is a run that has neither passed nor shown a failure: it is running, unread or cancelled.
	Undecided
	Failing
	Passing
)

// NewStatus returns what is known of run before its jobs are read.
func NewStatus(run *ci.Run) WorkflowStatus {
	isPassed := run.Conclusion == ci.Passed
	return WorkflowStatus{Key: run.StatusKey, Version: GetVersion(run), IsFinal: isPassed, IsPassed: isPassed}
}

// Phase derives the state from the stored fields.
func (s *WorkflowStatus) Phase() Phase {
	hasFailures := func(r report.Report) bool { return len(r.Failures) > 0 }
	switch {
	case s.Run == 0:
		return Awaited
	case slices.ContainsFunc(s.ListReports(), hasFailures):
		return Failing
	case s.IsPassed:
		return Passing
	}
	return Undecided
}

// ListReports returns Report and then the SelfReports.
func (s *WorkflowStatus) ListReports() []report.Report {
	reports := []report.Report{s.Report}
	for _, jobID := range slices.Sorted(maps.Keys(s.SelfReports)) {
		reports = append(reports, s.SelfReports[jobID])
	}
	return reports
}

// needsPass reports whether the workflow has failed and not passed since.
func (s *WorkflowStatus) needsPass() bool { return s.Phase() == Failing || s.Phase() == Awaited }

// toAwaited returns a status in phase Awaited, with only the Key and IsUnlisted of s.
func (s *WorkflowStatus) toAwaited() WorkflowStatus {
	return WorkflowStatus{Key: s.Key, IsUnlisted: s.IsUnlisted}
}

// countExplainedJobs is lower if an outage or the quota kept logs from being read.
func (s *WorkflowStatus) countExplainedJobs() int {
	count := len(s.FailedJobIDs)
	for _, failure := range s.Report.Failures {
		if failure.IsPlaceholder {
			count -= len(failure.Jobs)
		}
	}
	return count
}

// mergeWorkflowStatus returns what is known of a workflow from two statuses:
//
//	incoming is                          result
//	of an older run                      existing
//	of a newer run, Undecided            existing if that needs a pass, else incoming
//	of a newer run, Failing or Passing   incoming
//	of the same run, existing final      incoming only if it is final and explains as many jobs
//	of the same run, neither final       their union
//	of the same run, only it final       as of a newer run
func mergeWorkflowStatus(existing, incoming WorkflowStatus) WorkflowStatus {
	order := incoming.Compare(existing.Version)
	switch {
	case order < 0:
		return existing
	case order == 0 && existing.IsFinal && !incoming.IsFinal:
		return existing
	case order == 0 && existing.IsFinal && existing.countExplainedJobs() > incoming.countExplainedJobs():
		return existing
	case order == 0 && !incoming.IsFinal:
		incoming = uniteStatuses(existing, incoming)
	case incoming.Phase() == Undecided && existing.needsPass():
		return existing
	}
	if incoming.Phase() == Passing && (incoming.Run == existing.Run || incoming.IsUnlisted) {
		incoming.PassedOnRetry = findPassedOnRetry(existing, incoming)
	}
	return incoming
}

// uniteStatuses merges two views of a run that is in progress.
func uniteStatuses(existing, incoming WorkflowStatus) WorkflowStatus {
	union := incoming
	if len(existing.FailedJobIDs) > len(incoming.FailedJobIDs) {
		union.FailedJobIDs = existing.FailedJobIDs
		union.Report = existing.Report
	}
	union.SelfReports = map[int64]report.Report{}
	maps.Copy(union.SelfReports, existing.SelfReports)
	maps.Copy(union.SelfReports, incoming.SelfReports)
	for _, jobID := range union.FailedJobIDs {
		delete(union.SelfReports, jobID)
	}
	union.IsPassed = (existing.IsPassed || incoming.IsPassed) && union.Phase() != Failing
	return union
}

// findPassedOnRetry returns the first new failure that the same code had before it passed.
func findPassedOnRetry(earlier, passing WorkflowStatus) []report.Failure {
	failures := slices.Concat(earlier.PassedOnRetry, passing.PassedOnRetry)
	for _, failure := range earlier.Report.Failures {
		if verdict.MayBeNewRace(&failure) {
			failures = append(failures, failure)
		}
	}
	return failures[:min(len(failures), 1)]
}
