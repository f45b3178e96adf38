package ltr

import (
	"cmp"
	"math"
	"slices"
)

// A Loss is a training objective.
type Loss uint8

// The supported loss functions.
const (
	// LambdaMART weighs each pair of rows by what swapping them does to nDCG.
	// A label is a grade: 0 for an irrelevant row, and more for a better one.
	LambdaMART Loss = iota
	// RankNet is the logistic loss over every pair of rows with different labels.
	RankNet
	// Logistic fits each row's label, from 0 to 1, as a probability.
	Logistic
	// Softmax is the negative log of the expected label under the softmax of the scores.
	// It only requires that some relevant row ranks first.
	Softmax
)

// derivatives has the first and second derivative of the loss with respect to one row's score.
type derivatives struct{ gradient, hessian float64 }

func (s *derivatives) add(t derivatives) { s.gradient += t.gradient; s.hessian += t.hessian }

func (s derivatives) minus(t derivatives) derivatives {
	return derivatives{s.gradient - t.gradient, s.hessian - t.hessian}
}

// computeDerivatives fills result for one group.
func (l Loss) computeDerivatives(scores []float64, labels []float32, result []derivatives) {
	clear(result)
	switch l {
	case LambdaMART:
		computeLambdaMART(scores, labels, result)
	case RankNet:
		addPairwiseDerivatives(scores, labels, result, func(int, int) float64 { return 1 })
	case Logistic:
		for i, score := range scores {
			p := Sigmoid(score)
			result[i] = derivatives{p - float64(labels[i]), p * (1 - p)}
		}
	case Softmax:
		computeSoftmax(scores, labels, result)
	}
}

// addPairwiseDerivatives adds the derivatives of the weighted logistic loss of each pair
// of rows with different labels.
func addPairwiseDerivatives(
	scores []float64, labels []float32, result []derivatives, weight func(better, worse int) float64,
) {
	if len(labels) == 0 {
		return
	}
	lowest := slices.Min(labels)
	for better, label := range labels {
		if label == lowest {
			continue
		}
		for worse, other := range labels {
			if other >= label {
				continue
			}
			w := weight(better, worse)
			errorProbability := Sigmoid(scores[worse] - scores[better])
			result[better].add(derivatives{-w * errorProbability, w * errorProbability * (1 - errorProbability)})
			result[worse].add(derivatives{w * errorProbability, w * errorProbability * (1 - errorProbability)})
		}
	}
}

func computeLambdaMART(scores []float64, labels []float32, result []derivatives) {
	gains := make([]float64, len(labels))
	for i, label := range labels {
		gains[i] = math.Exp2(float64(label)) - 1
	}
	ideal := 0.0
	for i, discount := range computeDiscounts(gains) {
		ideal += gains[i] * discount
	}
	discount := computeDiscounts(scores)
	addPairwiseDerivatives(scores, labels, result, func(better, worse int) float64 {
		return (gains[better] - gains[worse]) * math.Abs(discount[better]-discount[worse]) / ideal
	})
	// Damp large gradients, so that a few badly ranked groups do not determine every split.
	totalGradient := 0.0
	for _, s := range result {
		totalGradient += math.Abs(s.gradient)
	}
	if totalGradient > 0 {
		damping := math.Log2(1+totalGradient) / totalGradient
		for i, s := range result {
			result[i] = derivatives{s.gradient * damping, s.hessian * damping}
		}
	}
}

// computeDiscounts returns each row's nDCG discount when rows are sorted by score.
func computeDiscounts(scores []float64) []float64 {
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	discount := make([]float64, len(scores))
	for rank, i := range order {
		discount[i] = 1 / math.Log2(float64(rank+2))
	}
	return discount
}

// computeSoftmax computes the exact gradient. The loss is not convex, so the second
// derivative is that of its convex part, the log of the normalizer.
func computeSoftmax(scores []float64, labels []float32, result []derivatives) {
	if len(scores) == 0 {
		return
	}
	maxScore := slices.Max(scores)
	var normalizer, relevantMass float64
	for i, score := range scores {
		normalizer += math.Exp(score - maxScore)
		relevantMass += math.Exp(score-maxScore) * float64(labels[i])
	}
	if relevantMass == 0 {
		return
	}
	for i, score := range scores {
		e := math.Exp(score - maxScore)
		p := e / normalizer
		result[i] = derivatives{p - e*float64(labels[i])/relevantMass, p * (1 - p)}
	}
}
