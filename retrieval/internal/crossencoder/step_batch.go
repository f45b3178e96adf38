package crossencoder

import (
	"context"
	"iter"
	"math/rand/v2"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/culprit/retrieval/internal/bert"
)

// temperature softens a teacher's scores, so that they also order the negatives.
const temperature = 2

// A stepBatch has the inputs of a step, which do not depend on the trained weights.
type stepBatch struct {
	samples []encodedSample
	// random is for the step's other draws.
	random *rand.Rand
}

// An encodedSample is a sample after the frozen layers.
type encodedSample struct {
	pairs []bert.States
	// targets are the logits to learn: from the grades, from the teacher, or both.
	targets [][]float64
}

// prefetchBatches yields the batches of the steps from first on. Each is prepared while
// the previous one is trained on.
func (t *trainer) prefetchBatches(ctx context.Context, first int) iter.Seq2[stepBatch, error] {
	type prepared struct {
		stepBatch
		err error
	}
	return func(yield func(stepBatch, error) bool) {
		ready := make(chan prepared, 1)
		ctx, cancel := context.WithCancel(ctx)
		var preparing sync.WaitGroup
		defer preparing.Wait()
		defer cancel()
		begin := func(step int) {
			if step < t.PlannedSteps {
				preparing.Go(func() {
					l, err := t.prepareBatch(ctx, step)
					ready <- prepared{l, err}
				})
			}
		}
		begin(first)
		for step := first; step < t.PlannedSteps; step++ {
			next := <-ready
			begin(step + 1)
			if !yield(next.stepBatch, next.err) {
				return
			}
		}
	}
}

func (t *trainer) prepareBatch(ctx context.Context, step int) (stepBatch, error) {
	samples, random := t.sampler.sampleBatch(step)
	l := stepBatch{make([]encodedSample, len(samples)), random}
	var group errgroup.Group
	for i, s := range samples {
		e := &l.samples[i]
		query := s.list.Query
		passages := s.getTexts()
		if s.list.IsGraded() {
			e.targets = append(e.targets, makeOneHotTargets(len(passages)))
		}
		group.Go(func() (err error) {
			e.pairs, err = t.cache.getStates(ctx, query, passages)
			return err
		})
		if t.Teacher != nil {
			group.Go(func() error {
				teacherScores, err := t.Teacher.Score(ctx, query, passages, t.MaxTokens)
				e.targets = append(e.targets, scaleToFloat64(teacherScores, temperature))
				return err
			})
		}
	}
	return l, group.Wait()
}

// computeLoss returns the mean loss over the targets, and its gradient.
func (e encodedSample) computeLoss(f lossFunc, scores []float64) (loss float64, scoreGradients []float64) {
	scoreGradients = make([]float64, len(scores))
	for _, target := range e.targets {
		part, partGradients := f(scores, target)
		loss += part / float64(len(e.targets))
		for i, scoreGradient := range partGradients {
			scoreGradients[i] += scoreGradient / float64(len(e.targets))
		}
	}
	return loss, scoreGradients
}

func scaleToFloat64(scores []float32, divisor float64) []float64 {
	scaled := make([]float64, len(scores))
	for i, score := range scores {
		scaled[i] = float64(score) / divisor
	}
	return scaled
}
