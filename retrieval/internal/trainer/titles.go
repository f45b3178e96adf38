package trainer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/internal/terms"
)

const maxTitleQueries = 400

// generateTitleQueries creates a validation set for a project with too few labels. In a
// copy of the index, the titles of the newest documents are removed and used as queries.
func (t *trainingState) generateTitleQueries(ctx context.Context, m *candidateModels) error {
	titled := slices.DeleteFunc(slices.Collect(maps.Values(t.docs)), func(d retrieval.Document) bool {
		return d.Title == "" || d.Text == "" || d.DuplicateOf != ""
	})
	slices.SortFunc(titled, func(a, b retrieval.Document) int {
		return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(terms.Hash(a.ID), terms.Hash(b.ID)))
	})
	hidden := titled[:min(len(titled)/4, maxTitleQueries)]
	if len(hidden) < MinLabels/4 {
		return fmt.Errorf("too little data for validation: got %d labelled queries and %d documents with "+
			"titles, expected at least %d of either", t.countLabels(), len(titled), MinLabels)
	}
	// The newest labels are not trained on, because they become the validation set once there are enough.
	t.labelSplit = labelSplit{hindsight: slices.Concat(t.training, t.hindsight)}
	for i, d := range hidden {
		t.validation = append(t.validation, Label{
			ID:       "title of " + d.ID,
			Query:    retrieval.Query{Text: d.Title},
			Relevant: map[string]float64{d.ID: 1},
		})
		hidden[i].Title = ""
	}
	return t.addDocuments(ctx, m, hidden)
}
