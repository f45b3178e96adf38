package trainer

import (
	"context"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/eval"
	"example.com/culprit/retrieval/internal/passage"
	"example.com/culprit/retrieval/internal/rank"
)

// BuildExamples returns the ranker's examples for a case: its candidates with and without
// the relevant documents.
func BuildExamples(
	testCase eval.Case, found *retrieval.Candidates, features func(*rank.Pool) rank.Table,
) []rank.Example {
	isRelevant := map[string]bool{}
	for row, d := range found.Documents {
		isRelevant[d.ID] = testCase.Relevant[d.ID] > 0 || testCase.Relevant[found.Originals[row].ID] > 0
	}
	var examples []rank.Example
	for _, pool := range []*rank.Pool{found.Pool, found.Pool.Exclude(func(id string) bool { return isRelevant[id] })} {
		e := rank.Example{
			Query:  testCase.ID,
			Table:  features(pool),
			Weight: 1,
			Labels: make([]float32, len(pool.Candidates)),
		}
		for row, candidate := range pool.Candidates {
			e.IDs = append(e.IDs, candidate.ID)
			e.Originals = append(e.Originals, candidate.Original)
			if isRelevant[candidate.ID] {
				e.Labels[row] = 1
			}
		}
		examples = append(examples, e)
	}
	return examples
}

// NewLogitFunc returns a function that scores documents by ID with r, or nil if r is nil.
func NewLogitFunc(
	ctx context.Context, r retrieval.Reranker, q retrieval.Query, docs map[string]retrieval.Document,
) func([]string) ([]float32, error) {
	if r == nil {
		return nil
	}
	return func(ids []string) ([]float32, error) {
		query, passages := buildPairs(q, docs, ids)
		return r.Score(ctx, query, passages, passage.MaxPairTokens)
	}
}
