package trainer

import (
	"context"
	"maps"
	"slices"

	"example.com/culprit/retrieval/internal/ngram"
)

// trainEmbedder sets a new n-gram embedder in m, with an in-memory index that has its vectors.
func (t *trainingState) trainEmbedder(ctx context.Context, m *candidateModels) error {
	// The ranker must learn the embedder's weight from labels that the embedder was not
	// trained on, so the embedder gets only the oldest quarter.
	pairs, later := splitAt(t.training, 0.25)
	pairs = slices.Concat(t.hindsight, pairs)
	_, validation := splitAt(later, 0.5)

	// Reports that are later used as queries are excluded from the corpus, to prevent leakage.
	corpus := maps.Clone(t.docs)
	for _, l := range slices.Concat(later, t.validation) {
		delete(corpus, getDuplicateID(l))
		if t.isIndexed(l) {
			delete(corpus, l.ID)
		}
	}
	var data ngram.Data
	indexByID := map[string]int{}
	for _, id := range slices.Sorted(maps.Keys(corpus)) {
		indexByID[id] = len(data.Documents)
		data.Documents = append(data.Documents, ToNGramText(t.docs[id]))
	}
	lists, err := t.mineNegatives(ctx, *m, pairs)
	if err != nil {
		return err
	}
	ix, err := m.openIndex(ctx)
	if err != nil {
		return err
	}
	for i, l := range slices.Concat(pairs, validation) {
		relevant, ok := l.findBestRelevant(corpus)
		if !ok {
			continue
		}
		q := ix.Internals().NormalizeQuery(l.Query)
		pair := ngram.Pair{
			Query:    ngram.Text{Title: q.Title, Body: q.Text, Tags: q.Tags},
			Document: indexByID[relevant.ID],
		}
		if i >= len(pairs) {
			data.Validation = append(data.Validation, pair)
			continue
		}
		for _, id := range lists[i][0].negativeIDs {
			if documentIndex, ok := indexByID[id]; ok {
				pair.Mined = append(pair.Mined, documentIndex)
			}
		}
		data.Pairs = append(data.Pairs, pair)
	}
	if m.NGrams, err = ngram.Train(ctx, data, ngram.Options{}, t.Run); err != nil {
		return err
	}
	m.NGramsLabels = collectIDs(pairs)
	return m.copyIndex(ctx)
}

func collectIDs(labels []Label) []string {
	ids := make([]string, len(labels))
	for i, l := range labels {
		ids[i] = l.ID
	}
	return ids
}
