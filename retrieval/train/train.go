// Package train fits the search models to the labels of one project, and
// installs them if they are better than the models in use.
package train

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"example.com/culprit/internal/filelock"
	"example.com/culprit/internal/ltr"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/internal/modeldir"
	"example.com/culprit/retrieval/internal/rank"
	"example.com/culprit/retrieval/internal/trainer"
	"example.com/culprit/retrieval/store"
)

// A Stage names a model that can be trained.
type Stage = trainer.Stage

// The stages, in order of cost.
const (
	Ranker   = trainer.Ranker
	Embedder = trainer.Embedder
	Reranker = trainer.Reranker
)

// A Score holds the metrics of one set of models on the held-out labels.
type Score = trainer.Score

// ConfidenceLevel is that of the interval in a [Score].
const ConfidenceLevel = trainer.ConfidenceLevel

var rankerLosses = map[string]ltr.Loss{
	"":           ltr.LambdaMART,
	"lambdamart": ltr.LambdaMART,
	"ranknet":    ltr.RankNet,
	"pointwise":  ltr.Logistic,
}

// Options configure [Trainer.Train].
type Options struct {
	RunOptions
	// Stage is the only stage to train. If empty, each stage with enough labels is trained.
	Stage Stage
	// RankerLoss is "lambdamart" (the default), "ranknet" or "pointwise".
	RankerLoss string
	// Index holds the transformers, redactor and callbacks that searches use.
	// Its Trained field is ignored.
	Index retrieval.Options
	// EmbedderDisabled confirms that searches ignore the index's dense vectors.
	EmbedderDisabled bool
	// RerankerOverridden is true if Index.Reranker was chosen explicitly, and so
	// is not the installed one.
	RerankerOverridden bool
	// FineTuning is nil if the reranker cannot be trained.
	FineTuning *FineTuning
	// PrivateLabels prevents the labelled queries from being added to the index.
	PrivateLabels bool
	// EditStore opens the index's store for writing. It is called only to install
	// models, so that training does not block other writers.
	EditStore func(context.Context) (store.Store, error)
}

// A Result reports the metrics of a training run.
type Result struct {
	// LabelCount is the number of usable labels, of which HeldOutCount were not trained on.
	LabelCount   int `json:"labels"`
	HeldOutCount int `json:"checks"`
	// Scores has the score of the models in use, followed by that of each stage.
	Scores []Score `json:"scores"`
	// InstalledStage is the name of the score whose models were installed, or "".
	InstalledStage string `json:"winner,omitempty"`
}

// A Trainer has exclusive access to a directory of trained models.
type Trainer struct {
	directory string
	lock      io.Closer
	installed modeldir.Models
}

// Open locks directory, which it creates if necessary, and reads the installed models.
func Open(directory string) (*Trainer, error) {
	lock, err := filelock.TryAcquire(filepath.Join(directory, "culprit-train.lock"))
	if err != nil {
		return nil, fmt.Errorf("lock model directory %s for training: %w", directory, err)
	}
	installed, err := modeldir.Load(directory)
	if err != nil {
		lock.Close()
		return nil, fmt.Errorf("%w; delete the directory to train from scratch", err)
	}
	return &Trainer{directory: directory, lock: lock, installed: installed}, nil
}

// Models returns the models that were installed when the directory was opened.
func (t *Trainer) Models() retrieval.TrainedModels { return modeldir.Wrap(t.installed) }

// Close releases the directory.
func (t *Trainer) Close() error { return t.lock.Close() }

// Train trains models for the index in st, and installs the best set if it is
// significantly better than the one in use. If only the final cleanup fails, it
// returns both the result and the error.
func (t *Trainer) Train(ctx context.Context, st store.Store, labels []Label, opts Options) (*Result, error) {
	if err := t.checkActiveModelsAvailable(ctx, st, opts); err != nil {
		return nil, err
	}
	trainerOptions, err := t.buildTrainerOptions(opts)
	if err != nil {
		return nil, err
	}
	trainerLabels := make([]trainer.Label, len(labels))
	for i, label := range labels {
		trainerLabels[i] = trainer.Label(label)
	}
	outcome, err := trainer.Train(ctx, st, trainerLabels, trainerOptions)
	if err != nil {
		return nil, err
	}
	if outcome.BestStage != "" {
		if err := t.installModels(ctx, outcome, opts); err != nil {
			return nil, err
		}
	}
	result := &Result{
		LabelCount:     outcome.LabelCount,
		HeldOutCount:   outcome.ValidationCount,
		Scores:         outcome.Scores,
		InstalledStage: outcome.BestStage,
	}
	return result, finishRun(trainerOptions.Run, t.directory)
}

func (t *Trainer) buildTrainerOptions(opts Options) (trainer.Options, error) {
	loss, ok := rankerLosses[opts.RankerLoss]
	if !ok {
		return trainer.Options{}, fmt.Errorf("ranker loss is %q, expected lambdamart, ranknet or pointwise",
			opts.RankerLoss)
	}
	result := trainer.Options{
		OnlyStage:     opts.Stage,
		Loss:          loss,
		Active:        t.installed,
		Embedder:      opts.Index.Embedder,
		Reranker:      opts.Index.Reranker,
		Redactor:      opts.Index.Redactor,
		PrivateLabels: opts.PrivateLabels,
		Run:           opts.newRun(filepath.Join(t.directory, "checkpoints")),
		Warn:          opts.Index.Warn,
	}
	if result.Warn == nil {
		result.Warn = func(string) {}
	}
	var err error
	if opts.FineTuning != nil {
		result.FineTuning, err = opts.FineTuning.load()
	}
	return result, err
}

// checkActiveModelsAvailable fails if a model that searches use is missing from
// opts. The new models would be installed next to one that they were not tested with.
func (t *Trainer) checkActiveModelsAvailable(ctx context.Context, st store.Store, opts Options) error {
	if t.installed.Reranker != "" && (opts.Index.Reranker == nil || opts.RerankerOverridden) {
		return fmt.Errorf("trained reranker %s is in use, so training must run it: "+
			"use a build with ONNX Runtime and no --reranker, or another directory in --trained", t.installed.Reranker)
	}
	tuner, ok := st.(store.Tuner)
	if !ok || opts.Index.Embedder != nil || opts.EmbedderDisabled {
		return nil
	}
	fields, err := tuner.ListDenseFields(ctx)
	if err == nil && slices.Contains(fields, rank.Dense) {
		return errors.New("index has dense vectors, but its embedder is unavailable; " +
			"pass --embedder none if searches do not use it either")
	}
	return err
}

// installModels adds the new models' vectors to the index, and then activates the
// models. If it is killed in between, searches lack one retriever until the next update.
func (t *Trainer) installModels(ctx context.Context, outcome *trainer.Outcome, opts Options) error {
	st, err := opts.EditStore(ctx)
	if err != nil {
		return err
	}
	defer st.Close()
	indexOptions := opts.Index
	indexOptions.Trained = modeldir.Wrap(outcome.Models)
	return modeldir.Install(t.directory, outcome.Models, func() error {
		ix, err := retrieval.Open(ctx, st, indexOptions)
		if err != nil {
			return err
		}
		_, err = ix.Update(ctx, outcome.Duplicates)
		return err
	})
}
