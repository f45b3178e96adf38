package ngram

import (
	"fmt"
	"math"
	"slices"

	"example.com/culprit/retrieval/internal/vec"
)

// A Member is one model of the ensemble. Its fields specify the negatives of each query.
type Member struct {
	// Random is the number of in-batch negatives chosen at random, and Hard the number of
	// additional ones with the highest scores.
	Random, Hard int
	// Mined is the number of negatives taken from [Pair.Mined].
	Mined int
	// Margin is the triplet loss margin. If it is 0, the margin with the best validation recall is selected.
	Margin float32
}

func (m Member) String() string {
	return fmt.Sprintf("%d random, %d hard, %d shown, margin %g", m.Random, m.Hard, m.Mined, m.Margin)
}

// A batch has the queries, then their positives, then their mined negatives.
type batch struct {
	texts [][]feature
	// documents has the document index of each positive.
	documents []int
	// mined has, for each query, the indexes in texts of its mined negatives.
	mined [][]int
}

// selectNegatives appends to chosen the batch indexes of a query's negatives. cosine
// returns the query's similarity to the text at an index.
func (m Member) selectNegatives(b *batch, query int, cosine func(index int) float32, chosen []int) []int {
	queries := len(b.documents)
	type scored struct {
		index  int
		cosine float32
	}
	hardest := make([]scored, 0, m.Hard+1)
	// A batch is in random order, so the following queries are a random sample.
	for i := 1; i < queries && (m.Hard > 0 || len(chosen) < m.Random); i++ {
		other := (query + i) % queries
		switch {
		case b.documents[other] == b.documents[query]:
		case len(chosen) < m.Random:
			chosen = append(chosen, queries+other)
		default:
			next := scored{queries + other, cosine(queries + other)}
			insertIndex := len(hardest)
			for insertIndex > 0 && hardest[insertIndex-1].cosine < next.cosine {
				insertIndex--
			}
			if insertIndex < m.Hard {
				hardest = slices.Insert(hardest, insertIndex, next)[:min(len(hardest)+1, m.Hard)]
			}
		}
	}
	for _, h := range hardest {
		chosen = append(chosen, h.index)
	}
	return append(chosen, b.mined[query][:min(len(b.mined[query]), m.Mined)]...)
}

// computeLoss returns the mean triplet loss of a batch, and adds its gradient with respect
// to each text's sum to gradients. It normalizes sums in place.
//
// The loss is the logarithm of the sum over a query's triplets. Otherwise queries that
// violate every triplet would dominate.
func (m Member) computeLoss(b *batch, sums, gradients [][]float32) float64 {
	lengths := make([]float32, len(sums))
	for i, sum := range sums {
		lengths[i] = setNorm(sum, 1)
	}
	queries := len(b.documents)
	total := 0.0
	var negatives []int
	for query := range queries {
		cosine := func(index int) float32 { return vec.Dot(sums[query], sums[index]) }
		addGradient := func(index int, gradient float32) {
			vec.AddScaled(gradients[query], gradient, sums[index])
			vec.AddScaled(gradients[index], gradient, sums[query])
		}
		threshold := cosine(queries+query) - m.Margin
		excess := float32(0)
		negatives = slices.DeleteFunc(m.selectNegatives(b, query, cosine, negatives[:0]), func(index int) bool {
			violation := cosine(index) - threshold
			excess += max(0, violation)
			return violation <= 0
		})
		total += math.Log1p(float64(excess / m.Margin))
		gradient := 1 / (m.Margin + excess) / float32(queries)
		for _, index := range negatives {
			addGradient(index, gradient)
		}
		addGradient(queries+query, -gradient*float32(len(negatives)))
	}
	for i, unit := range sums {
		if lengths[i] > 0 {
			vec.AddScaled(gradients[i], -vec.Dot(gradients[i], unit), unit)
			vec.Scale(gradients[i], 1/lengths[i])
		}
	}
	return total / float64(queries)
}
