package ltr

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// lossValues computes each loss directly, as the reference for its derivatives.
var lossValues = map[Loss]func(scores []float64, labels []float32) float64{
	Logistic: func(scores []float64, labels []float32) (loss float64) {
		for i, s := range scores {
			loss += math.Log1p(math.Exp(s)) - float64(labels[i])*s
		}
		return loss
	},
	RankNet: func(scores []float64, labels []float32) float64 {
		return computePairLoss(scores, labels, func(int, int) float64 { return 1 })
	},
	Softmax: func(scores []float64, labels []float32) float64 {
		var normalizer, relevantMass float64
		for i, s := range scores {
			normalizer += math.Exp(s)
			relevantMass += math.Exp(s) * float64(labels[i])
		}
		return -math.Log(relevantMass / normalizer)
	},
}

func computePairLoss(scores []float64, labels []float32, weight func(i, j int) float64) (loss float64) {
	for i := range scores {
		for j := range scores {
			if labels[i] > labels[j] {
				loss += weight(i, j) * math.Log1p(math.Exp(scores[j]-scores[i]))
			}
		}
	}
	return loss
}

func computeNumericDerivatives(scores []float64, loss func([]float64) float64) []derivatives {
	const step = 1e-4
	result := make([]derivatives, len(scores))
	for i := range scores {
		up := slices.Clone(scores)
		down := slices.Clone(scores)
		up[i] += step
		down[i] -= step
		result[i] = derivatives{
			(loss(up) - loss(down)) / (2 * step), (loss(up) - 2*loss(scores) + loss(down)) / (step * step),
		}
	}
	return result
}

func drawGroup(t *rapid.T) (scores []float64, labels []float32) {
	scores = rapid.SliceOfNDistinct(rapid.Float64Range(-3, 3), 2, 8, rapid.ID).Draw(t, "scores")
	labels = rapid.SliceOfN(rapid.SampledFrom([]float32{0, 0.5, 1}), len(scores), len(scores)).Draw(t, "labels")
	labels[0], labels[1] = 1, 0
	return scores, labels
}

func TestDerivativesMatchFiniteDifferences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores, labels := drawGroup(t)
		for loss, value := range lossValues {
			got := make([]derivatives, len(scores))
			loss.computeDerivatives(scores, labels, got)
			for i, expected := range computeNumericDerivatives(scores, func(s []float64) float64 {
				return value(s, labels)
			}) {
				if math.Abs(got[i].gradient-expected.gradient) > 1e-6 ||
					loss != Softmax && math.Abs(got[i].hessian-expected.hessian) > 1e-4 {
					t.Fatalf("loss %d, row %d: got %v, expected %v", loss, i, got[i], expected)
				}
			}
		}
	})
}

func computeDCG(scores []float64, labels []float32) (sum float64) {
	for i, s := range scores {
		rank := 1.0
		for j, other := range scores {
			if other > s || other == s && j < i {
				rank++
			}
		}
		sum += (math.Exp2(float64(labels[i])) - 1) / math.Log2(rank+1)
	}
	return sum
}

func TestLambdaMARTWeighsPairsByTheirSwap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores, labels := drawGroup(t)
		var best []float64
		for _, label := range labels {
			best = append(best, float64(label))
		}
		swap := func(i, j int) float64 {
			swapped := slices.Clone(scores)
			swapped[i], swapped[j] = swapped[j], swapped[i]
			return math.Abs(computeDCG(swapped, labels)-computeDCG(scores, labels)) / computeDCG(best, labels)
		}
		expected := computeNumericDerivatives(scores, func(s []float64) float64 {
			return computePairLoss(s, labels, swap)
		})
		totalGradient := 0.0
		for _, s := range expected {
			totalGradient += math.Abs(s.gradient)
		}
		got := make([]derivatives, len(scores))
		LambdaMART.computeDerivatives(scores, labels, got)
		for i := range expected {
			damped := expected[i].gradient * math.Log2(1+totalGradient) / totalGradient
			if math.Abs(got[i].gradient-damped) > 1e-6 {
				t.Fatalf("row %d: gradient %v, expected %v", i, got[i].gradient, damped)
			}
		}
	})
}
