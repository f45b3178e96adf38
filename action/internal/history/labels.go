package history

import (
	"cmp"
	"fmt"
	"time"

	"example.com/culprit/analyzer"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/train"
)

// ListLabels returns the training labels that fixes and feedback give. documentsByURL needs
// only the ID and creation time of each indexed document.
func (h *History) ListLabels(documentsByURL map[string]retrieval.Document) []train.Label {
	return append(h.listFixLabels(documentsByURL), h.listFeedbackLabels()...)
}

// listFixLabels pairs each failure with the indexed pull request that fixed it.
func (h *History) listFixLabels(documentsByURL map[string]retrieval.Document) []train.Label {
	var labels []train.Label
	isSeen := map[string]bool{}
	for _, fix := range h.ListFixes() {
		pull, isIndexed := documentsByURL[fix.Origin.URL]
		id := fmt.Sprint(fix.Failure.Fingerprint, " fixed by ", pull.ID)
		if isIndexed && !isSeen[id] {
			isSeen[id] = true
			query := newQuery(fix.Failure, fix.JobName, pull.Created.Add(time.Second))
			labels = append(labels, train.Label{ID: id, Query: query, Relevant: map[string]float64{pull.ID: 1}, Hindsight: true})
		}
	}
	return labels
}

// listFeedbackLabels takes the latest feedback on each failure of each pull request.
func (h *History) listFeedbackLabels() []train.Label {
	var labels []train.Label
	indexes := map[string]int{}
	for _, feedback := range h.ListFeedback(0, time.Time{}) {
		shown := feedback.Shown
		if shown.Headline == "" || (shown.MatchID == "" && feedback.Kind != NamesIssue) {
			continue
		}
		failure, jobName := h.FindFailure(shown.Fingerprint)
		failure.Headline = shown.Headline
		id := fmt.Sprint(shown.Fingerprint, " on ", feedback.PullNumber)
		label := train.Label{ID: id, Query: newQuery(failure, jobName, feedback.Time)}
		if feedback.Kind == Wrong {
			label.Rejected = shown.MatchID
		} else {
			label.Relevant = map[string]float64{cmp.Or(feedback.Issue.ID, shown.MatchID): 1}
		}
		if i, exists := indexes[id]; exists {
			labels[i] = label
		} else {
			indexes[id] = len(labels)
			labels = append(labels, label)
		}
	}
	return labels
}

func newQuery(failure Failure, jobName string, cutoff time.Time) retrieval.Query {
	query := retrieval.FailureQuery(analyzer.Failure{Headline: failure.Headline, Tests: failure.Tests, Fingerprint: failure.Fingerprint})
	query.Before = cutoff
	if jobName != "" {
		query.Tags = []string{jobName}
	}
	return query
}
