package train

import (
	"context"
	"fmt"
	"path/filepath"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/internal/crossencoder"
	"example.com/culprit/retrieval/internal/trainer"
	"example.com/culprit/retrieval/model"
	"example.com/culprit/retrieval/model/ort"
)

// Hyperparameters configure the fine-tuning of a reranker. Each zero value selects the default.
type Hyperparameters struct {
	// Base is the BERT checkpoint to start from: a directory or a Hugging Face name.
	Base string
	// Loss is "softmax", "pointwise" or "ranknet".
	Loss string
	// Layers is the number of top layers to train. The others are frozen.
	Layers int
	// MaxTokens is the token limit of a query and a passage together.
	MaxTokens int
	// Epochs is the mean number of times that each passage is sampled.
	Epochs float64
	// LearningRate is the peak of the learning rate schedule.
	LearningRate float64
}

// Validate reports the first value that is out of range.
func (h Hyperparameters) Validate() error { return h.toOptions().Validate() }

func (h Hyperparameters) toOptions() crossencoder.Options {
	return crossencoder.Options{
		Base:         h.Base,
		Loss:         crossencoder.Loss(h.Loss),
		Layers:       h.Layers,
		MaxTokens:    h.MaxTokens,
		Epochs:       h.Epochs,
		LearningRate: h.LearningRate,
	}
}

// FineTuning specifies how and where a reranker is fine-tuned.
type FineTuning struct {
	Hyperparameters
	// Teacher, if not nil, is a reranker whose scores are distilled into the new one.
	Teacher retrieval.Reranker
	// ListPaths are files of MS MARCO rows to train on.
	ListPaths []string
	// Store provides the base checkpoint.
	Store model.Store
	// Runtime runs all layers, the frozen ones at Precision.
	Runtime   *ort.Runtime
	Precision model.Precision
}

// load reads the lists and opens the training backend.
func (f *FineTuning) load() (*trainer.FineTuning, error) {
	lists, err := readLists(f.ListPaths)
	if err != nil {
		return nil, err
	}
	compute, err := f.Runtime.Training()
	if err != nil {
		return nil, fmt.Errorf("cannot fine-tune the reranker on %s: %w", f.Runtime.Device, err)
	}
	options := f.toOptions()
	options.Teacher = f.Teacher
	backend := crossencoder.Backend{
		Store:     f.Store,
		Runtime:   f.Runtime,
		Precision: f.Precision,
		Compute:   compute,
		GPU:       f.Runtime.Device == ort.CUDA,
	}
	return &trainer.FineTuning{Backend: backend, Options: options, Lists: lists}, nil
}

// A FineTuneResult reports the steps and validation metrics of [FineTune].
type FineTuneResult struct {
	crossencoder.Result
	// SkippedListCount is the number of lists whose passages all have the same grade.
	SkippedListCount int
}

// FineTune trains a reranker on f.ListPaths alone, and writes it to the new
// outputDirectory. Without validationPaths, it validates on a tenth of the queries.
// If only the final cleanup fails, it returns both the result and the error.
func FineTune(
	ctx context.Context, f *FineTuning, validationPaths []string, outputDirectory string, opts RunOptions,
) (*FineTuneResult, error) {
	validation, err := readLists(validationPaths)
	if err != nil {
		return nil, err
	}
	loaded, err := f.load()
	if err != nil {
		return nil, err
	}
	run := opts.newRun(filepath.Clean(outputDirectory) + ".checkpoints")
	if err := run.Start(loaded.CheckpointKey(), validation); err != nil {
		return nil, err
	}
	training := loaded.Lists
	if len(validationPaths) == 0 {
		training, validation = splitLists(training)
	}
	result, err := crossencoder.Train(ctx, loaded.Backend, training, validation, loaded.Options, outputDirectory, run)
	if err != nil {
		return nil, err
	}
	skippedCount := len(training) - result.ListCount
	return &FineTuneResult{Result: result, SkippedListCount: skippedCount}, finishRun(run, outputDirectory)
}
