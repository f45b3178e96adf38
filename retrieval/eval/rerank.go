package eval

import (
	"context"

	"example.com/culprit/internal/parallel"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/internal/msmarco"
)

// ScoreLists scores the passages of each MS MARCO row in the file at path, or in
// standard input for "-", and passes the scores to emit in the order of the rows.
// See [retrieval.Reranker] for maxTokens.
func ScoreLists(
	ctx context.Context, reranker retrieval.Reranker, path string, maxTokens int, emit func(scores []float32) error,
) error {
	// Rows are scored concurrently, so that short ones also use every core.
	scoreRow := func(ctx context.Context, row msmarco.Row, readErr error) ([]float32, error) {
		if readErr != nil {
			return nil, readErr
		}
		return reranker.Score(ctx, row.Query, row.Passages, maxTokens)
	}
	emitScores := func(_ msmarco.Row, _ error, scores []float32) error { return emit(scores) }
	return parallel.InOrder(ctx, msmarco.Read(path), scoreRow, emitScores)
}
