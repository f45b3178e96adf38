package local

import (
	"context"
	"fmt"
	"slices"

	"example.com/culprit/retrieval/store"
)

// Search implements [store.Store]. It is exact, except in quantized dense fields.
func (s *Store) Search(ctx context.Context, queries []store.Query) ([][]store.Hit, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	hits := make([][]store.Hit, len(queries))
	// An index searches for the same terms with several date filters, so scores are reused.
	scored := map[string]sparseScores{}
	for i, q := range queries {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		topK := newTopKCollector(q)
		dimensions, dense := s.state.Dense[q.Field]
		switch {
		case dense && len(q.Vector) != dimensions:
			return nil, fmt.Errorf("query vector for field %q has %d dimensions, expected %d",
				q.Field, len(q.Vector), dimensions)
		case s.invertedFiles[q.Field] != nil:
			s.state.searchQuantized(q, s.invertedFiles[q.Field](), topK)
		case dense:
			s.state.searchExactly(q, topK)
		case slices.Contains(s.state.Sparse, q.Field):
			if known, ok := scored[q.Field]; !ok || !slices.Equal(known.terms, q.Terms) {
				scored[q.Field] = s.state.scoreSparse(q.Field, q.Terms)
			}
			s.state.searchSparse(scored[q.Field], topK)
		default:
			return nil, fmt.Errorf("store has no field %q", q.Field)
		}
		hits[i] = topK.getSortedHits()
	}
	return hits, nil
}
