package comment

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"example.com/culprit/action/internal/report"
)

// A State is the status of each workflow at one head of a pull request. The comment shows
// it and stores a copy, so that the next run need not read the same logs again. For listed
// workflows it is only a cache of what the CI service reports.
type State struct {
	Head string `json:"head"`
	// Statuses are by [WorkflowStatus.Key].
	Statuses map[string]WorkflowStatus `json:"records"`
}

// MergeStatus returns state with status added. It does not modify state.
func MergeStatus(state State, status WorkflowStatus) State {
	statuses := map[string]WorkflowStatus{}
	maps.Copy(statuses, state.Statuses)
	if existing, exists := statuses[status.Key]; exists {
		status = mergeWorkflowStatus(existing, status)
	}
	statuses[status.Key] = status
	return State{Head: state.Head, Statuses: statuses}
}

// mergeState adds the statuses of other. If other is of an earlier head, it adds only
// which workflows have yet to pass.
func mergeState(state, other State) State {
	for _, status := range other.Statuses {
		switch {
		case other.Head == state.Head:
			state = MergeStatus(state, status)
		case status.needsPass():
			state = MergeStatus(state, status.toAwaited())
		}
	}
	return state
}

// listStatuses returns the oldest run first, so that causes keep their numbers.
func (s *State) listStatuses() []WorkflowStatus {
	return slices.SortedFunc(maps.Values(s.Statuses), func(a, b WorkflowStatus) int {
		return cmp.Or(a.Compare(b.Version), cmp.Compare(a.Key, b.Key))
	})
}

// An Outcome summarizes a State.
type Outcome string

// The outcomes.
const (
	OutcomeFailing Outcome = "failing"
	// OutcomeWaiting means that nothing has failed, but not everything has passed.
	OutcomeWaiting  Outcome = "waiting"
	OutcomeResolved Outcome = "resolved"
)

// Outcome is failing if any workflow is, and resolved if all are passing.
func (s *State) Outcome() Outcome {
	passingCount := 0
	for _, status := range s.Statuses {
		switch status.Phase() {
		case Failing:
			return OutcomeFailing
		case Passing:
			passingCount++
		}
	}
	if passingCount > 0 && passingCount == len(s.Statuses) {
		return OutcomeResolved
	}
	return OutcomeWaiting
}

// computeDigest is equal for states that cover the same failed jobs. Comparing text instead
// would make two runs with different indexes overwrite each other forever.
func (s *State) computeDigest() string {
	outcome := s.Outcome()
	hash := sha256.New()
	fmt.Fprintln(hash, s.Head, outcome)
	for _, status := range s.listStatuses() {
		switch phase := status.Phase(); {
		case phase == Failing:
			fmt.Fprintln(hash, status.FailedJobIDs, slices.Sorted(maps.Keys(status.SelfReports)))
			fmt.Fprint(hash, status.RerunURL)
		case phase == Awaited:
			fmt.Fprintln(hash, status.Key)
		case phase == Passing && outcome == OutcomeWaiting && !status.IsFinal:
			// Only the comment can tell other runs that this one has passed.
			fmt.Fprintln(hash, status.Version)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// mapReports returns a copy of the state with transform applied to each report.
func (s *State) mapReports(transform func(report.Report) report.Report) State {
	mapped := State{Head: s.Head, Statuses: map[string]WorkflowStatus{}}
	for key, status := range s.Statuses {
		selfReports := map[int64]report.Report{}
		for jobID, selfReport := range status.SelfReports {
			selfReports[jobID] = transform(selfReport)
		}
		status.SelfReports = selfReports
		status.Report = transform(status.Report)
		mapped.Statuses[key] = status
	}
	return mapped
}

// mapFailures returns a copy of the state with modify applied to each failure.
func (s *State) mapFailures(modify func(*report.Failure)) State {
	return s.mapReports(func(r report.Report) report.Report {
		r.Failures = slices.Clone(r.Failures)
		for i := range r.Failures {
			modify(&r.Failures[i])
		}
		return r
	})
}
