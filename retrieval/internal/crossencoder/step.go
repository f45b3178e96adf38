package crossencoder

import (
	"context"
	"fmt"
	"math"

	"example.com/culprit/retrieval/internal/bert"
	"example.com/culprit/retrieval/internal/trainrun"
)

const (
	// backwardDraws limits the passages of a sample that are backpropagated, for each sign of the gradient.
	backwardDraws = 2
	// maxScore is far above the logits of a healthy model. The loss alone does not detect
	// a model that gives every passage the same huge score.
	maxScore = 200
)

// trainStep scores the samples of a batch, and applies one gradient update.
func (t *trainer) trainStep(ctx context.Context, l stepBatch, rate float64) error {
	var pairs []bert.States
	for _, e := range l.samples {
		pairs = append(pairs, e.pairs...)
	}
	scores, err := t.network.computeScores(ctx, pairs)
	if err != nil {
		return err
	}
	for _, score := range scores {
		if !(math.Abs(score) < maxScore) {
			return t.newDivergenceError("score", score)
		}
	}

	var selected []bert.States
	var backwardGradients []float64
	meanLoss := 0.0
	for _, e := range l.samples {
		loss, scoreGradients := e.computeLoss(losses[t.Loss], scores[:len(e.pairs)])
		meanLoss += loss / samplesPerStep
		for i, scoreGradient := range subsampleGradients(scoreGradients, backwardDraws, l.random) {
			if scoreGradient != 0 {
				selected = append(selected, e.pairs[i])
				backwardGradients = append(backwardGradients, scoreGradient/samplesPerStep)
			}
		}
		scores = scores[len(e.pairs):]
	}
	t.Steps++
	if len(selected) > 0 {
		if err := t.applyGradient(ctx, selected, backwardGradients, rate); err != nil {
			return err
		}
	}
	return t.recordLoss(meanLoss)
}

func (t *trainer) applyGradient(ctx context.Context, pairs []bert.States, scoreGradients []float64, rate float64) error {
	gradient, err := t.network.computeGradient(ctx, pairs, scoreGradients)
	defer releaseTensors(gradient)
	if err != nil {
		return err
	}
	norm, err := t.optimizer.update(gradient, rate, t.Steps)
	if err != nil {
		return err
	}
	if math.IsNaN(norm) || math.IsInf(norm, 0) {
		return t.newDivergenceError("gradient", norm)
	}
	return t.network.setWeights(t.optimizer.weights)
}

func (t *trainer) newDivergenceError(quantity string, value float64) error {
	return fmt.Errorf("%w: the reranker's %s is %.4g after %d steps; try a lower learning rate",
		trainrun.ErrDiverged, quantity, value, t.Steps)
}

func (t *trainer) recordLoss(loss float64) error {
	t.Losses = append(t.Losses, loss)
	if len(t.Losses) < stepsPerLossPoint {
		return nil
	}
	mean := 0.0
	for _, l := range t.Losses {
		mean += l / stepsPerLossPoint
	}
	t.Losses = nil
	return t.run.Record("loss", curveName, t.Steps, mean)
}
