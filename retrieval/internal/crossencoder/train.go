package crossencoder

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/gomlx/gomlx/core/tensors"

	"example.com/culprit/retrieval/internal/bert"
	"example.com/culprit/retrieval/internal/trainrun"
)

// A Result reports the steps and validation metrics of a training run.
type Result struct {
	// ListCount is the number of usable training lists, and ValidationListCount the number
	// that Before and After were measured on.
	ListCount, ValidationListCount int
	// Steps is less than PlannedSteps if the deadline shortened the run.
	Steps, PlannedSteps int
	// BestStep is the step whose weights were written. It is 0 if none improved on the base model.
	BestStep      int
	Before, After Metrics
}

const (
	// curveName identifies the model in the learning curves.
	curveName          = "reranker"
	checkpointName     = "cross-encoder"
	checkpointInterval = time.Minute
	// stepsPerLossPoint is the number of steps per point of the loss curve.
	stepsPerLossPoint = 8
)

// Train fine-tunes the base model on lists. It writes the weights with the best validation
// nDCG, or the last ones without validation lists, to the new directory outDir. It reduces
// the number of steps to meet the run's deadline.
func Train(
	ctx context.Context, backend Backend, lists, validation []List, opts Options, outDir string, r *trainrun.Run,
) (Result, error) {
	if err := checkOutputDirectory(outDir); err != nil {
		return Result{}, err
	}
	usable, err := filterUsable(lists, opts.Teacher != nil)
	if err != nil {
		return Result{}, err
	}
	if len(usable) < MinLists {
		return Result{}, newTooFewListsError(lists, len(usable))
	}
	usableValidation, err := filterUsable(validation, false)
	if err != nil {
		return Result{}, fmt.Errorf("validation %w", err)
	}
	if len(usableValidation) == 0 && len(validation) > 0 {
		return Result{}, errors.New("no validation list has a positive and a negative passage")
	}
	j, err := prepareJob(ctx, backend, opts)
	if err != nil {
		return Result{}, err
	}
	t, err := newTrainer(backend, j, usable, usableValidation, r)
	if err != nil {
		return Result{}, fmt.Errorf("cannot fine-tune %s: %w", j.Base, err)
	}
	defer t.close()
	if err := t.startOrResume(ctx); err != nil {
		return Result{}, err
	}
	if err := t.train(ctx); err != nil {
		return Result{}, err
	}
	t.network.writeModel(t.BestWeights)
	return t.Result, j.base.Save(t.model, outDir)
}

type trainer struct {
	*job
	trainerState
	run        *trainrun.Run
	model      *bert.CrossEncoder
	cache      *stateCache
	network    *network
	optimizer  *optimizer
	sampler    *batchSampler
	validation []*List
	scheduler  stepScheduler
	// saveDuration estimates the time to write the model by the time that it took to load.
	saveDuration time.Duration
}

// A checkpoint is all that a run needs to resume.
type checkpoint struct {
	State trainerState
	Adam  optimizerState
}

type trainerState struct {
	Result
	BestWeights []float32
	// ValidatedStep is the last validated step, and ValidationDuration the time that took.
	ValidatedStep      int
	ValidationDuration time.Duration
	// Losses are those since the curve's last point.
	Losses []float64
}

func newTrainer(backend Backend, j *job, lists, validation []*List, r *trainrun.Run) (*trainer, error) {
	started := time.Now()
	m, err := bert.ReadCrossEncoder(j.base.Dir, j.base.Config, rand.New(rand.NewPCG(r.Seed, headStream)))
	if err != nil {
		return nil, err
	}
	frozen, err := j.base.Freeze(m, m.Config.LayerCount-j.Layers, backend.Precision, backend.Runtime)
	if err != nil {
		return nil, err
	}
	t := &trainer{job: j, run: r, model: m, validation: validation, sampler: newBatchSampler(lists, r.Seed)}
	if t.network, err = newNetwork(backend.Compute, m, j); err == nil {
		t.optimizer, err = newOptimizer(backend.Compute, t.network.size)
	}
	if err != nil {
		return nil, errors.Join(err, frozen.Close())
	}
	t.cache = &stateCache{
		frozen:       frozen,
		maxTokens:    j.MaxTokens,
		freeBytes:    j.cacheBytes,
		statesByPair: map[pair]bert.States{},
	}
	t.scheduler = stepScheduler{plannedSteps: t.sampler.countSteps(j.Epochs), deadline: r.Deadline}
	t.saveDuration = time.Since(started)
	t.Result = Result{ListCount: len(lists), PlannedSteps: t.scheduler.plannedSteps}
	return t, nil
}

func (t *trainer) close() {
	t.cache.frozen.Close()
	t.network.close()
	t.optimizer.close()
}

// startOrResume resumes from a checkpoint, or else measures the base.
func (t *trainer) startOrResume(ctx context.Context) error {
	var saved checkpoint
	resumed, err := t.run.Resume(checkpointName, &saved)
	if err != nil {
		return err
	}
	if resumed {
		if len(saved.Adam.Weights) != t.network.size || saved.State.ValidationListCount > len(t.validation) {
			return fmt.Errorf("checkpoint in %s was written with different settings; delete it", t.run.Directory)
		}
		t.trainerState = saved.State
		t.validation = t.validation[:saved.State.ValidationListCount]
		return t.restore(saved.Adam)
	}

	zeros := make([]float32, t.network.size)
	if err := t.restore(optimizerState{t.network.readModel(), zeros, zeros}); err != nil {
		return err
	}
	var stop time.Time
	if !t.run.Deadline.IsZero() {
		stop = time.Now().Add(time.Until(t.run.Deadline) / 6)
	}
	err = t.evaluateWeights(ctx, stop)
	t.Before = t.After
	t.ValidationListCount = len(t.validation)
	return err
}

func (t *trainer) restore(s optimizerState) error {
	t.optimizer.restore(s)
	return t.network.setWeights(t.optimizer.weights)
}

func (t *trainer) saveCheckpoint() error {
	s, err := t.optimizer.copyState()
	if err != nil {
		return err
	}
	return t.run.Save(checkpointName, checkpoint{t.trainerState, s})
}

func (t *trainer) train(ctx context.Context) error {
	saved := time.Now()
	started := time.Now()
	for l, err := range t.prefetchBatches(ctx, t.Steps) {
		if err != nil {
			return err
		}
		total := t.estimateTotalSteps()
		if t.Steps >= total {
			break
		}
		if err := t.trainStep(ctx, l, t.LearningRate*computeRateFactor(t.Steps, total)); err != nil {
			return err
		}
		t.scheduler.recordDuration(time.Since(started))
		t.run.ReportProgress("training the reranker", t.Steps, total)

		interval := t.getValidationInterval(total)
		due := t.Steps-t.ValidatedStep >= interval && total-t.Steps >= interval/2 && t.Steps < total
		if due {
			if err := t.evaluateWeights(ctx, time.Time{}); err != nil {
				return err
			}
		}
		if due || time.Since(saved) > checkpointInterval {
			if err := t.saveCheckpoint(); err != nil {
				return err
			}
			saved = time.Now()
		}
		started = time.Now()
	}
	if t.ValidatedStep == t.Steps {
		return nil
	}
	if err := t.evaluateWeights(ctx, time.Time{}); err != nil {
		return err
	}
	return t.saveCheckpoint()
}

func (t *trainer) estimateTotalSteps() int {
	return t.scheduler.estimateTotalSteps(t.Steps, time.Now().Add(t.ValidationDuration+t.saveDuration))
}

// getValidationInterval allows up to four validations, which together score at most a
// fifth as many pairs as training does.
func (t *trainer) getValidationInterval(total int) int {
	if len(t.validation) == 0 {
		return total
	}
	pairs := 0
	for _, l := range t.validation {
		pairs += len(l.Passages)
	}
	return max((total+3)/4, 5*pairs/(samplesPerStep*sampleSize))
}

// evaluateWeights validates the current weights, and keeps them if they are the best so far.
func (t *trainer) evaluateWeights(ctx context.Context, stop time.Time) error {
	t.ValidatedStep = t.Steps
	if len(t.validation) > 0 {
		started := time.Now()
		scores, err := t.validate(ctx, stop)
		if err != nil {
			return err
		}
		t.ValidationDuration = time.Since(started)
		ndcgErr := t.run.Record("nDCG@10", curveName, t.Steps, scores.NDCG)
		mrrErr := t.run.Record("MRR@10", curveName, t.Steps, scores.MRR)
		if err := errors.Join(ndcgErr, mrrErr); err != nil {
			return err
		}
		if t.Steps > 0 && scores.NDCG <= t.After.NDCG {
			return nil
		}
		t.After = scores
	}
	var err error
	t.BestStep = t.Steps
	t.BestWeights, err = tensors.CopyFlatData[float32](t.optimizer.weights)
	return err
}
