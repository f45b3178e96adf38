package history

import (
	"maps"
	"slices"
	"time"

	"example.com/culprit/action/internal/report"
	"example.com/culprit/retrieval"
)

// An Answer is what a comment stated about one cause.
type Answer struct {
	Fingerprint string       `json:"fingerprint"`
	Headline    string       `json:"headline,omitempty"`
	Class       report.Class `json:"class"`
	// MatchID is the ID of the known issue, if one was stated.
	MatchID string `json:"match,omitempty"`
}

// A FeedbackKind is a maintainer's judgement of an answer.
type FeedbackKind string

// The kinds of feedback.
const (
	Right FeedbackKind = "right"
	Wrong FeedbackKind = "wrong"
	// NamesIssue states which issue the failure is.
	NamesIssue FeedbackKind = "is"
)

// Feedback is one command or reaction of a person with write access, with the answer
// that the comment showed at the time. Together they are a label for training.
type Feedback struct {
	ID         string       `json:"id"`
	PullNumber int          `json:"pull"`
	URL        string       `json:"url"`
	Time       time.Time    `json:"time"`
	Kind       FeedbackKind `json:"kind"`
	Shown      Answer       `json:"shown"`
	// Issue is set for [NamesIssue].
	Issue retrieval.Match `json:"issue,omitzero"`
}

// A Thread is all the feedback on a pull request at ReadTime. A later one replaces
// it, so that feedback can be retracted.
type Thread struct {
	ReadTime time.Time  `json:"read"`
	Feedback []Feedback `json:"feedback"`
}

// ListFeedback returns the feedback on every pull request but excludedPull, oldest first,
// up to cutoff unless that is zero. The stored state of an issue is stale, and omitted.
func (h *History) ListFeedback(excludedPull int, cutoff time.Time) []Feedback {
	var all []Feedback
	for _, pullNumber := range slices.Sorted(maps.Keys(h.Feedback)) {
		for _, feedback := range h.Feedback[pullNumber].Feedback {
			if pullNumber != excludedPull && (cutoff.IsZero() || feedback.Time.Before(cutoff)) {
				feedback.Issue.State = ""
				all = append(all, feedback)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Feedback) int { return a.Time.Compare(b.Time) })
	return all
}
