// Package metrics computes the ranking metrics MRR@10 and nDCG@10.
//
// A grade is the relevance of one result: 0 for an irrelevant one, and higher
// for a better one. Slices of grades are in ranked order.
package metrics

import (
	"math"
	"slices"
)

// Depth is the number of results that the metrics consider.
const Depth = 10

// FindFirstRelevant returns the rank, from 1, of the first positive grade, or 0 if there is none.
func FindFirstRelevant(grades []float64) int {
	return 1 + slices.IndexFunc(grades, func(grade float64) bool { return grade > 0 })
}

// ComputeReciprocalRank returns a query's contribution to MRR@10: weight divided
// by rank, or 0 if rank is not between 1 and [Depth].
func ComputeReciprocalRank(rank int, weight float64) float64 {
	if rank < 1 || rank > Depth {
		return 0
	}
	return weight / float64(rank)
}

// ComputeDCG returns the discounted cumulative gain of the first [Depth] grades.
func ComputeDCG(grades []float64) float64 {
	var sum float64
	for i, grade := range grades[:min(len(grades), Depth)] {
		sum += grade / math.Log2(float64(i+2))
	}
	return sum
}

// ComputeIdealDCG returns the DCG of grades in their best order, which is the denominator of nDCG.
func ComputeIdealDCG(grades []float64) float64 {
	ideal := slices.Sorted(slices.Values(grades))
	slices.Reverse(ideal)
	return ComputeDCG(ideal)
}
