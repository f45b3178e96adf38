package model

import (
	"context"
	"errors"
	"fmt"
)

// A Reranker is a [retrieval.Reranker]. It loads its model on first use.
type Reranker struct{ *engine }

// NewReranker takes a model that was converted for [Reranking].
func NewReranker(m *Model, r Runtime) *Reranker { return &Reranker{newEngine(m, r)} }

// Score returns a logit for each passage. A pair is truncated to maxTokens, or to the
// model's limit if maxTokens is 0.
func (r *Reranker) Score(ctx context.Context, query string, passages []string, maxTokens int) ([]float32, error) {
	return runPairs(ctx, r.engine, query, passages, maxTokens, decodeLogit)
}

// runPairs passes the query with each passage through the graph and decode.
func runPairs[T any](
	ctx context.Context,
	e *engine,
	query string,
	passages []string,
	maxTokens int,
	decode func(rows [][]float32) (T, error),
) ([]T, error) {
	if len(passages) == 0 {
		return []T{}, nil
	}
	e.inUse.RLock()
	defer e.inUse.RUnlock()
	if err := e.load(); err != nil {
		return nil, err
	}
	if maxTokens <= 0 || maxTokens > e.manifest.MaxTokens {
		maxTokens = e.manifest.MaxTokens
	}
	maxTokens = max(maxTokens, minTokens)
	special := e.manifest.SpecialTokens
	capacity := special.getPairCapacity(maxTokens)
	// If both texts are truncated, the longer keeps the odd token. So both are tokenized
	// beyond the capacity, to determine which is longer.
	queryIDs, err := e.encodePrefix(query, 2*capacity)
	if err != nil {
		return nil, err
	}
	encode := func(passage string) (Input, error) {
		ids, err := e.encodePrefix(passage, max(capacity-len(queryIDs), len(queryIDs)))
		return special.buildPairInput(queryIDs, ids, maxTokens), err
	}
	return runGraph(ctx, e, passages, encode, decode)
}

func decodeLogit(rows [][]float32) (float32, error) {
	if len(rows) != 1 || len(rows[0]) != 1 {
		return 0, errors.New("model output has more than one value for a pair, so it is not a cross-encoder")
	}
	if !isFinite(float64(rows[0][0])) {
		return 0, fmt.Errorf("model score %v is not finite", rows[0][0])
	}
	return rows[0][0], nil
}
