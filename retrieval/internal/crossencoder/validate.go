package crossencoder

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/culprit/retrieval/internal/metrics"
)

// Metrics has the ranking quality on the validation lists.
type Metrics struct {
	// NDCG is nDCG@10, by which the best weights are chosen. MRR is MRR@10.
	NDCG, MRR float64
}

// validate measures the current weights. If stop is not zero, it permanently drops the
// lists that it has not reached by then.
func (t *trainer) validate(ctx context.Context, stop time.Time) (Metrics, error) {
	var sum Metrics
	for i, l := range t.validation {
		if i > 0 && !stop.IsZero() && time.Now().After(stop) {
			t.validation = t.validation[:i]
			break
		}
		scores, err := t.scoreList(ctx, l)
		if err != nil {
			return sum, err
		}
		s := computeMetrics(scores, l.Grades)
		sum.NDCG += s.NDCG
		sum.MRR += s.MRR
		t.run.ReportProgress("validating the reranker", i+1, len(t.validation))
	}
	n := float64(len(t.validation))
	return Metrics{sum.NDCG / n, sum.MRR / n}, nil
}

// scoreList scores l in chunks, so that memory use does not depend on its length.
func (t *trainer) scoreList(ctx context.Context, l *List) ([]float64, error) {
	var all []float64
	for passages := range slices.Chunk(l.Passages, 128) {
		states, err := t.cache.getStates(ctx, l.Query, passages)
		if err != nil {
			return nil, err
		}
		scores, err := t.network.computeScores(ctx, states)
		if err != nil {
			return nil, err
		}
		all = append(all, scores...)
	}
	return all, nil
}

// computeMetrics breaks ties by ranking the lower grade first, so that a constant score
// gains nothing from the order of a list.
func computeMetrics(scores []float64, grades []float32) Metrics {
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(grades[a], grades[b]))
	})
	ranked := make([]float64, len(order))
	for rank, i := range order {
		ranked[rank] = float64(grades[i])
	}
	return Metrics{
		NDCG: metrics.ComputeDCG(ranked) / metrics.ComputeIdealDCG(ranked),
		MRR:  metrics.ComputeReciprocalRank(metrics.FindFirstRelevant(ranked), 1),
	}
}
