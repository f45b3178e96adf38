package comment

import (
	"slices"
	"time"

	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/render"
	"example.com/culprit/action/internal/report"
)

// These keep the revisions within the marker's size.
const (
	maxRevisions      = 8
	maxRevisionCauses = 12
	maxHeadlineLength = 100
)

// A revision is the causes that the comment showed for some time. Feedback names a cause
// by its number, which has a meaning only together with that time.
type revision struct {
	// Since is by the host's clock. It is zero for the latest until the next edit.
	Since  time.Time        `json:"since,omitzero"`
	Causes []history.Answer `json:"causes"`
}

// decodeRevisions returns a comment's revisions, oldest first, each with its time.
func decodeRevisions(c Comment) []revision {
	revisions := decodeMarker(c.Body).Revisions
	if last := len(revisions) - 1; last >= 0 && revisions[last].Since.IsZero() {
		revisions[last].Since = c.Updated
	}
	return revisions
}

// appendRevision adds what r shows. It evicts old revisions without feedback first.
func appendRevision(revisions []revision, r *report.Report, allFeedback []history.Feedback) []revision {
	var causes []history.Answer
	for _, failure := range r.Failures[:min(len(r.Failures), maxRevisionCauses)] {
		knownIssue, _ := failure.GetKnownIssue()
		causes = append(causes, history.Answer{
			Fingerprint: failure.Fingerprint,
			Headline:    render.Line(failure.Headline, maxHeadlineLength),
			Class:       failure.Verdict.Class,
			MatchID:     knownIssue.ID,
		})
	}
	if len(revisions) == 0 || !slices.Equal(revisions[len(revisions)-1].Causes, causes) {
		revisions = append(slices.Clip(revisions), revision{Causes: causes})
	}
	for len(revisions) > maxRevisions {
		evicted := selectEvictedRevision(revisions[:len(revisions)-1], allFeedback)
		revisions = slices.Delete(slices.Clone(revisions), evicted, evicted+1)
	}
	return revisions
}

// selectEvictedRevision never selects the last, on which feedback may still be unread.
func selectEvictedRevision(revisions []revision, allFeedback []history.Feedback) int {
	for i := range len(revisions) - 1 {
		isOnRevision := func(feedback history.Feedback) bool { return findRevisionAt(revisions, feedback.Time) == i }
		if !slices.ContainsFunc(allFeedback, isOnRevision) {
			return i
		}
	}
	return 0
}

// findRevisionAt returns the index of the revision that was current at eventTime, or -1.
func findRevisionAt(revisions []revision, eventTime time.Time) int {
	for i, r := range slices.Backward(revisions) {
		if !r.Since.After(eventTime) {
			return i
		}
	}
	return -1
}
