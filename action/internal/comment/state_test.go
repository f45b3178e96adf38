package comment

import (
	"testing"

	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer/format"
)

func newRunningStatus(run int64, attempt int) WorkflowStatus {
	return WorkflowStatus{Key: "ci", Run: run, Attempt: attempt}
}

func newPassedStatus(run int64, attempt int) WorkflowStatus {
	status := newRunningStatus(run, attempt)
	status.IsFinal = true
	status.IsPassed = true
	return status
}

func newFailedStatus(run int64, headline string) WorkflowStatus {
	status := newRunningStatus(run, 1)
	status.IsFinal = true
	status.FailedJobIDs = []int64{1}
	status.Report.Failures = []report.Failure{{
		Kind:          format.Test,
		Headline:      headline,
		Jobs:          []report.JobRef{{Name: "test"}},
		Verdict:       report.Verdict{IsFirstSeen: true},
		IsPlaceholder: headline == "unread",
	}}
	return status
}

// newSelfStatus is that of a job that explained itself while its run was in progress.
func newSelfStatus(jobID int64, headline string) WorkflowStatus {
	status := newRunningStatus(2, 1)
	status.SelfReports = map[int64]report.Report{jobID: newFailedStatus(2, headline).Report}
	return status
}

func describeStatus(status WorkflowStatus) string {
	description := map[Phase]string{Awaited: "awaited", Undecided: "undecided", Failing: "failing", Passing: "passing"}[status.Phase()]
	for _, r := range status.ListReports() {
		for _, failure := range r.Failures {
			description += " " + failure.Headline
		}
	}
	for _, failure := range status.PassedOnRetry {
		description += " after " + failure.Headline
	}
	return description
}

func TestMergeStatus(t *testing.T) {
	failed := newFailedStatus(2, "a")
	tests := []struct {
		name               string
		existing, incoming WorkflowStatus
		expected           string
	}{
		{"older run", failed, newPassedStatus(1, 1), "failing a"},
		{"older attempt", newPassedStatus(2, 2), failed, "passing"},
		{"newer run in progress after a failure", failed, newRunningStatus(3, 1), "failing a"},
		{"newer run in progress after a pass", newPassedStatus(2, 1), newRunningStatus(3, 1), "undecided"},
		{"newer run failed", failed, newFailedStatus(3, "b"), "failing b"},
		{"newer run passed", failed, newPassedStatus(3, 1), "passing"},
		{"re-run passed", failed, newPassedStatus(2, 2), "passing after a"},
		{"awaited run in progress", failed.toAwaited(), newRunningStatus(3, 1), "awaited"},
		{"awaited run passed", failed.toAwaited(), newPassedStatus(3, 1), "passing"},
		{"same run read again", failed, newFailedStatus(2, "b"), "failing b"},
		{"same run with its log unread", failed, newFailedStatus(2, "unread"), "failing a"},
		{"same run with its log now read", newFailedStatus(2, "unread"), failed, "failing a"},
		{"late report of a running job", failed, newSelfStatus(5, "b"), "failing a"},
		{"two running jobs", newSelfStatus(5, "a"), newSelfStatus(6, "b"), "failing a b"},
		{"end of the run", newSelfStatus(5, "b"), failed, "failing a"},
	}
	for _, test := range tests {
		before := MergeStatus(State{}, test.existing)
		after := MergeStatus(before, test.incoming)
		if actual := describeStatus(after.Statuses["ci"]); actual != test.expected {
			t.Errorf("%s: status is %q, expected %q", test.name, actual, test.expected)
		}
		if describeStatus(before.Statuses["ci"]) != describeStatus(test.existing) {
			t.Errorf("%s: the argument was modified", test.name)
		}
	}
}

func TestMergeStateOfAnEarlierHead(t *testing.T) {
	lint := newPassedStatus(4, 1)
	lint.Key = "lint"
	tests := []struct {
		name             string
		earlier, current WorkflowStatus
		expected         Outcome
	}{
		{"failed workflow has not run again", newFailedStatus(2, "a"), lint, OutcomeWaiting},
		{"failed workflow has passed", newFailedStatus(2, "a"), newPassedStatus(3, 1), OutcomeResolved},
		{"failed workflow fails again", newFailedStatus(2, "a"), newFailedStatus(3, "b"), OutcomeFailing},
		{"passed workflow has not run again", newPassedStatus(2, 1), lint, OutcomeResolved},
	}
	for _, test := range tests {
		merged := mergeState(MergeStatus(State{Head: "new"}, test.current), MergeStatus(State{Head: "old"}, test.earlier))
		if outcome := merged.Outcome(); outcome != test.expected {
			t.Errorf("%s: outcome is %q, expected %q", test.name, outcome, test.expected)
		}
	}
}
