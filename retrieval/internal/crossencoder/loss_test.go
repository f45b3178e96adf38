package crossencoder

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEachLossHasItsNumericGradient(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	logits := func(n int) (values []float64) {
		for range n {
			values = append(values, 4*random.NormFloat64())
		}
		return values
	}
	const h = 1e-5
	for name, loss := range losses {
		for n := 2; n <= sampleSize; n++ {
			for _, target := range [][]float64{makeOneHotTargets(n), logits(n), make([]float64, n)} {
				scores := logits(n)
				_, scoreGradients := loss(scores, target)
				for i, got := range scoreGradients {
					computeShiftedLoss := func(shift float64) float64 {
						selected := slices.Clone(scores)
						selected[i] += shift
						value, _ := loss(selected, target)
						return value
					}
					if expected := (computeShiftedLoss(h) - computeShiftedLoss(-h)) / (2 * h); !(math.Abs(got-expected) < 1e-7) {
						t.Errorf("%s of %v against %v: gradient %d is %g, expected %g",
							name, scores, target, i, got, expected)
					}
				}
			}
		}
	}
}

func TestLossOfUniformScores(t *testing.T) {
	for name, expected := range map[Loss]float64{Softmax: math.Log(10), Pointwise: math.Ln2, RankNet: math.Ln2} {
		if got, _ := losses[name](make([]float64, 10), makeOneHotTargets(10)); math.Abs(got-expected) > 1e-9 {
			t.Errorf("%s is %g, expected %g", name, got, expected)
		}
	}
}
