package crossencoder

import (
	"math"
	"slices"

	"example.com/culprit/internal/ltr"
)

// A Loss is a training objective.
type Loss string

// The supported loss functions.
const (
	// Softmax is the cross-entropy of a softmax over the list.
	Softmax Loss = "softmax"
	// Pointwise is the logistic loss of each passage on its own.
	Pointwise Loss = "pointwise"
	// RankNet is the logistic loss of each pair of passages.
	RankNet Loss = "ranknet"
)

// A lossFunc compares scores with target logits, which are a teacher's or ±saturatedLogit.
// It returns the loss, and its derivative with respect to each score.
type lossFunc func(scores, target []float64) (loss float64, scoreGradients []float64)

// saturatedLogit is a logit whose probability rounds to 1.
const saturatedLogit = 40

func makeOneHotTargets(n int) []float64 {
	return append([]float64{saturatedLogit}, slices.Repeat([]float64{-saturatedLogit}, n-1)...)
}

var losses = map[Loss]lossFunc{Softmax: computeSoftmaxLoss, Pointwise: computePointwiseLoss, RankNet: computeRankNetLoss}

func computeSoftmaxLoss(scores, target []float64) (loss float64, scoreGradients []float64) {
	total := logSumExp(scores...)
	targetTotal := logSumExp(target...)
	for i, score := range scores {
		probability := math.Exp(target[i] - targetTotal)
		loss += probability * (total - score)
		scoreGradients = append(scoreGradients, math.Exp(score-total)-probability)
	}
	return loss, scoreGradients
}

func computePointwiseLoss(scores, target []float64) (loss float64, scoreGradients []float64) {
	n := float64(len(scores))
	for i, score := range scores {
		l, scoreGradient := computeLogisticLoss(score, target[i])
		loss += l / n
		scoreGradients = append(scoreGradients, scoreGradient/n)
	}
	return loss, scoreGradients
}

func computeRankNetLoss(scores, target []float64) (loss float64, scoreGradients []float64) {
	scoreGradients = make([]float64, len(scores))
	pairs := 0.0
	for i := range scores {
		for j := range scores {
			if target[i] > target[j] {
				l, scoreGradient := computeLogisticLoss(scores[i]-scores[j], target[i]-target[j])
				loss += l
				scoreGradients[i] += scoreGradient
				scoreGradients[j] -= scoreGradient
				pairs++
			}
		}
	}
	for i := range scoreGradients {
		scoreGradients[i] /= max(pairs, 1)
	}
	return loss / max(pairs, 1), scoreGradients
}

// computeLogisticLoss returns the cross-entropy between the probabilities of two logits, and its derivative.
func computeLogisticLoss(logit, target float64) (loss, scoreGradient float64) {
	probability := ltr.Sigmoid(target)
	return logSumExp(0, logit) - probability*logit, ltr.Sigmoid(logit) - probability
}

func logSumExp(values ...float64) float64 {
	top := slices.Max(values)
	sum := 0.0
	for _, v := range values {
		sum += math.Exp(v - top)
	}
	return top + math.Log(sum)
}
