package retrieval

import (
	"context"

	"example.com/culprit/retrieval/internal/rank"
	"example.com/culprit/retrieval/internal/terms"
	"example.com/culprit/retrieval/store"
)

// Internals exposes the intermediate steps of a search to packages train and
// eval. It is not a stable API.
type Internals struct{ index *Index }

// Internals returns the index's internal interface.
func (ix *Index) Internals() Internals { return Internals{ix} }

// NormalizeQuery returns q as a search reads it: redacted, truncated and with its failures parsed.
func (in Internals) NormalizeQuery(q Query) Query { return q.normalize(in.index.opts.Redactor) }

// FindCandidates runs the retrievers for q, without ranking their results.
func (in Internals) FindCandidates(ctx context.Context, q Query) (*Candidates, error) {
	return in.index.findCandidates(ctx, q)
}

// CopyToMemory returns an in-memory copy of the index, with the vectors of the
// n-gram embedder in [Options.Trained] or without any.
func (in Internals) CopyToMemory(ctx context.Context) (store.Store, error) {
	return in.index.copyToMemory(ctx, in.index.trained.NGrams)
}

// SearchStages searches for q, and also returns the order of the documents after
// each retriever, the ranker and the cross-encoder.
func (in Internals) SearchStages(ctx context.Context, q Query) ([]rank.Stage, []Match, error) {
	s, err := in.index.search(ctx, q)
	if err != nil {
		return nil, nil, err
	}
	var stages []rank.Stage
	addStage := func(name string, ranking rank.Ranking) {
		stage := rank.Stage{Name: name}
		for _, row := range ranking.Rows() {
			stage.IDs = append(stage.IDs, s.Originals[row].ID)
		}
		stages = append(stages, stage)
	}
	for _, field := range append(terms.ListFields(), denseField, ngramField) {
		if hits, ok := s.Pool.Hits[field]; ok {
			addStage(field, s.mergeDuplicates(s.Pool.RankByHits(hits)))
		}
	}
	addStage("ranker", s.ranked)
	if in.index.opts.Reranker != nil {
		addStage("cross-encoder", s.refined)
	}
	return stages, s.buildMatches(), nil
}

// ListDuplicates returns the closed duplicates that have an older original in the
// index, without their comments. DuplicateOf is the end of each chain of duplicates.
func (in Internals) ListDuplicates(ctx context.Context) ([]Document, error) {
	links := map[string]Document{}
	var candidates []Document
	err := in.index.ForEachDocument(ctx, func(d Document) {
		links[d.ID] = Document{ID: d.ID, Created: d.Created, DuplicateOf: d.DuplicateOf}
		if d.DuplicateOf != "" && !d.Created.IsZero() {
			d.Comments = nil
			candidates = append(candidates, d)
		}
	})
	var duplicates []Document
	for _, d := range candidates {
		d.DuplicateOf = Query{Before: d.Created}.resolveOriginal(d, links).ID
		if d.DuplicateOf != d.ID {
			duplicates = append(duplicates, d)
		}
	}
	return duplicates, err
}
