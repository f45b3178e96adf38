package retrieval

import "example.com/culprit/retrieval/internal/ngram"

// getNGramModel returns the trained n-gram embedder if m names it, and otherwise nil.
func (ix *Index) getNGramModel(m metadata) *ngram.Model {
	if ix.trained.NGrams == nil || ix.trained.NGrams.Name() != m.NGrams {
		return nil
	}
	return ix.trained.NGrams
}

// embedQueryNGrams returns nil if the n-gram field cannot be searched.
func (ix *Index) embedQueryNGrams(q Query) []float32 {
	if model := ix.getNGramModel(ix.metadata); model != nil {
		return model.EmbedQuery(ngram.Text{Title: q.Title, Body: q.Text, Tags: q.Tags})
	}
	if ix.trained.NGrams != nil && !ix.isEmpty() {
		ix.warnf("index has no vectors of the trained embedder yet; run culprit index to add them")
	}
	return nil
}
