package ivf

import (
	"context"
	"slices"
	"sync"

	"example.com/culprit/retrieval/internal/topk"
	"example.com/culprit/retrieval/store"
)

// A recallBenchmark is a set of queries with their exact nearest neighbors.
type recallBenchmark struct {
	vectors Vectors
	queries [][]float32
	// isExcluded reports whether a vector is excluded from a query's results.
	isExcluded func(query, vector int) bool
	// scoreThresholds has the score of each query's exact tenth result. Any vector that
	// reaches it is relevant, because ties are arbitrary.
	scoreThresholds []float32
}

// newRecallBenchmark takes a multiple of panelRows queries.
func newRecallBenchmark(
	ctx context.Context, vectors Vectors, queries [][]float32, isExcluded func(query, vector int) bool,
) (*recallBenchmark, error) {
	var mu sync.Mutex
	exactResults := make([]topk.Set, len(queries))
	for q := range exactResults {
		exactResults[q].Reset(store.RecallTopK)
	}
	panels := newCentroidSet(queries)
	err := vectors.forEachBatch(ctx, func(from int, batch [][]float32) {
		products := newRows(len(batch), len(queries))
		for i, vector := range batch {
			panels.computeDots(products[i], vector)
		}
		mu.Lock()
		defer mu.Unlock()
		for i, row := range products {
			for q, product := range row {
				if product > exactResults[q].Threshold && !isExcluded(q, from+i) {
					exactResults[q].Add(product, from+i)
				}
			}
		}
	})
	e := &recallBenchmark{
		vectors:         vectors,
		queries:         queries,
		isExcluded:      isExcluded,
		scoreThresholds: make([]float32, len(queries)),
	}
	for q := range exactResults {
		// Summation order affects rounding.
		const tolerance = 1e-5
		if top := exactResults[q].Trim(); len(top) > 0 {
			e.scoreThresholds[q] = slices.Min(top).Score() - tolerance
		}
	}
	return e, err
}

// measureRecall returns the fraction of exact results among the candidates, and the mean
// number of codes that a query reads.
func (e *recallBenchmark) measureRecall(l *Lists, probes int) (recall float64, read int) {
	relevantCount := 0
	vector := make([]float32, e.vectors.Dimensions)
	for q, query := range e.queries {
		found, n := l.search(Query{Vector: query, Limit: store.RecallCandidates, Probes: probes})
		read += n
		remaining := store.RecallTopK
		for _, vectorIndex := range found {
			if remaining > 0 && !e.isExcluded(q, vectorIndex) {
				e.vectors.Read(vectorIndex, vector)
				if dot(query, vector) >= e.scoreThresholds[q] {
					relevantCount++
					remaining--
				}
			}
		}
	}
	return float64(relevantCount) / float64(store.RecallTopK*len(e.queries)), read / len(e.queries)
}
