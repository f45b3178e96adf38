package train

import (
	"context"
	"path/filepath"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/eval"
)

// A Label is a query with its relevant documents, or with a rejected match.
type Label struct {
	eval.Case
	// Rejected is the ID of a match that a maintainer marked as wrong.
	Rejected string
	// Hindsight is true if the relevant document was written in response to the
	// query, as a fix is. Such a label trains the text models, but not the ranker.
	Hindsight bool
}

// ReadBEIRLabels returns the labels of the train split in a BEIR directory.
func ReadBEIRLabels(directory string) ([]Label, error) {
	cases, err := eval.ReadBEIR(directory, filepath.Join(directory, "queries.jsonl"), "train")
	return toLabels(cases), err
}

// ListDuplicateLabels returns a label for each closed duplicate in the index that has an older original.
func ListDuplicateLabels(ctx context.Context, ix *retrieval.Index) ([]Label, error) {
	cases, err := eval.ListDuplicateCases(ctx, ix)
	return toLabels(cases), err
}

func toLabels(cases []eval.Case) []Label {
	labels := make([]Label, len(cases))
	for i, c := range cases {
		labels[i].Case = c
	}
	return labels
}
