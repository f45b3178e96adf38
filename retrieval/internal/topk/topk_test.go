package topk

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAgreesWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var s Set
		s.Reset(1 + random.IntN(40))
		scores := make([]float32, random.IntN(300))
		for i := range scores {
			scores[i] = float32(random.IntN(60) - 40)
			if scores[i] > s.Threshold {
				s.Add(scores[i], i)
			}
		}
		var got []float32
		for _, e := range s.Sorted() {
			got = append(got, e.Score(), scores[e.Index()])
		}
		var expected []float32
		for _, score := range slices.Backward(slices.Sorted(slices.Values(scores))) {
			expected = append(expected, score, score)
		}
		if !slices.Equal(got, expected[:min(len(expected), 2*s.limit)]) {
			t.Fatalf("top %d of %v: got %v, expected a prefix of %v", s.limit, scores, got, expected)
		}
	}
}
