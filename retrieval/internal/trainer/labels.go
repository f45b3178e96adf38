package trainer

import (
	"cmp"
	"slices"

	"example.com/culprit/analyzer"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/eval"
	"example.com/culprit/retrieval/internal/modeldir"
	"example.com/culprit/retrieval/internal/terms"
)

// A Label is a query with its relevant documents, or with a rejected match.
type Label struct {
	eval.Case
	// Rejected is the ID of a match that a maintainer marked as wrong.
	Rejected string
	// Hindsight is true if the relevant document was written in response to the query, as
	// a fix is. Such a label trains the text models, but would bias the ranker's age
	// features.
	Hindsight bool
}

// listQueryVariants returns the label's query and, if it is a report that quotes a
// failure, also the query that CI would send.
func (l Label) listQueryVariants() []retrieval.Query {
	if l.Query.Title == "" {
		return []retrieval.Query{l.Query}
	}
	failures := analyzer.Extract(l.Query.Text)
	if len(failures) == 0 || failures[0].Generic {
		return []retrieval.Query{l.Query}
	}
	failure := retrieval.FailureQuery(failures[0])
	failure.Before = l.Query.Before
	return []retrieval.Query{l.Query, failure}
}

// MinLabels is the minimum number of labels for a statistically significant gain.
const MinLabels = 60

// maxLabels bounds time and memory. The newest are kept.
const maxLabels = 2000

// A labelSplit is a chronological split of the labels, so that each model is validated on
// queries later than its training set.
type labelSplit struct {
	// training and validation have relevant documents, and are oldest first.
	training, validation []Label
	// hindsight and rejections are no newer than the first validation label.
	hindsight, rejections []Label
}

// newLabelSplit omits labels whose relevant documents are not in the index. The validation
// set excludes those that the active models were trained on.
func newLabelSplit(labels []Label, docs map[string]retrieval.Document, trainedLabels modeldir.TrainedLabels) labelSplit {
	labels = slices.Clone(labels)
	// Labels with no dates are shuffled, since files are often sorted by topic.
	slices.SortFunc(labels, func(a, b Label) int {
		return cmp.Or(a.Query.Before.Compare(b.Query.Before), cmp.Compare(terms.Hash(a.ID), terms.Hash(b.ID)))
	})
	var s labelSplit
	seenPairs := map[[3]string]bool{}
	for _, l := range labels {
		relevant, hasRelevant := l.findBestRelevant(docs)
		pair := [3]string{l.Query.Title, l.Query.Text, relevant.ID}
		repeated := seenPairs[pair]
		seenPairs[pair] = true
		switch {
		case hasRelevant && repeated:
			// A failure that is confirmed on many pull requests would otherwise be in both sets.
		case hasRelevant && l.Hindsight:
			s.hindsight = append(s.hindsight, l)
		case hasRelevant:
			s.training = append(s.training, l)
		case l.Rejected != "":
			s.rejections = append(s.rejections, l)
		}
	}
	s.training = s.training[max(0, len(s.training)-maxLabels):]
	s.training, s.validation = splitAt(s.training, 0.75)
	if len(s.validation) > 0 {
		isAfterCutoff := func(l Label) bool { return l.Query.Before.After(s.validation[0].Query.Before) }
		s.hindsight = slices.DeleteFunc(s.hindsight, isAfterCutoff)
		s.rejections = slices.DeleteFunc(s.rejections, isAfterCutoff)
	}
	seen := slices.Concat(trainedLabels.NGramsLabels, trainedLabels.RerankerLabels)
	s.validation = slices.DeleteFunc(s.validation, func(l Label) bool { return slices.Contains(seen, l.ID) })
	return s
}

// countLabels returns the number of labels, limited to four times the validation set.
func (s labelSplit) countLabels() int {
	return min(len(s.training)+len(s.validation), 4*len(s.validation))
}

// splitAt splits labels after the given fraction.
func splitAt(labels []Label, fraction float64) (older, newer []Label) {
	splitIndex := int(fraction * float64(len(labels)))
	return labels[:splitIndex:splitIndex], labels[splitIndex:]
}

// findBestRelevant returns the relevant document with the highest grade that precedes the query's cutoff.
func (l Label) findBestRelevant(docs map[string]retrieval.Document) (best retrieval.Document, found bool) {
	for id, grade := range l.Relevant {
		d, ok := docs[id]
		better := !found || cmp.Or(cmp.Compare(grade, l.Relevant[best.ID]), cmp.Compare(best.ID, id)) > 0
		if ok && better && l.Query.IsBeforeCutoff(d.Created) {
			best = d
			found = true
		}
	}
	return best, found
}
