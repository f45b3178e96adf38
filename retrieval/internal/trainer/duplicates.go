package trainer

import (
	"context"
	"slices"

	"example.com/culprit/retrieval"
)

// getDuplicateID returns the ID of the document that represents a label's query.
func getDuplicateID(l Label) string { return "labelled:" + l.ID }

// isIndexed reports whether the document with the label's ID is the label's query. In a
// BEIR directory, a query and an unrelated document can have the same ID.
func (t *trainingState) isIndexed(l Label) bool {
	return !l.Query.Before.IsZero() && t.docs[l.ID].Created.Equal(l.Query.Before)
}

// listMissingDuplicates returns the labelled reports that are not in the index, as closed
// duplicates. A new report is often more similar to an earlier duplicate than to the
// original. The time cutoff hides each from its own query, so validation labels do not
// leak.
func (t *trainingState) listMissingDuplicates() retrieval.Documents {
	var missing retrieval.Documents
	for _, l := range slices.Concat(t.training, t.validation) {
		_, added := t.docs[getDuplicateID(l)]
		if q := l.Query; q.Title != "" && !q.Before.IsZero() && !added && !t.isIndexed(l) {
			relevant, _ := l.findBestRelevant(t.docs)
			missing = append(missing, retrieval.Document{
				ID: getDuplicateID(l), Title: q.Title, Text: q.Text, Created: q.Before, DuplicateOf: relevant.ID,
			})
		}
	}
	return missing
}

// addDocuments adds docs to a copy of the index of m.
func (t *trainingState) addDocuments(ctx context.Context, m *candidateModels, docs retrieval.Documents) error {
	if err := m.copyIndex(ctx); err != nil {
		return err
	}
	ix, err := m.openIndex(ctx)
	if err != nil {
		return err
	}
	if _, err = ix.Update(ctx, docs); err != nil {
		return err
	}
	return t.readDocuments(ctx, *m)
}
