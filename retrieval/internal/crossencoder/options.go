// Package crossencoder fine-tunes a BERT checkpoint to rank a query's passages.
//
// The lower layers are frozen. They run as they do in a search, and their output is
// cached. gomlx trains the layers above them.
package crossencoder

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gomlx/compute"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/internal/bert"
	"example.com/culprit/retrieval/model"
)

// A List is a query with its candidates. It may hold any number of them.
type List struct {
	Query    string
	Passages []string
	// Grades has 0 for each irrelevant passage, and more for a better one. With a teacher it may be nil.
	Grades []float32
}

// Options configure [Train]. Each zero value selects the default.
type Options struct {
	// Base is the checkpoint to start from: a directory or a Hugging Face name.
	// It may be a cross-encoder or a plain encoder.
	Base string
	Loss Loss
	// Layers is the number of top layers to train. The others are frozen,
	// and the embeddings always are.
	Layers int
	// MaxTokens is the token limit of a pair.
	MaxTokens int
	// Epochs is the mean number of times that each passage is sampled, if the deadline
	// allows. The default is low because the default reranker quickly overfits a small
	// training set.
	Epochs float64
	// LearningRate is the peak of the learning rate schedule.
	LearningRate float64
	// Teacher, if not nil, is a reranker whose scores are distilled along with the grades.
	Teacher retrieval.Reranker
	// Memory is the available memory in bytes. The default is the limit of the machine or its cgroup.
	Memory uint64
}

// A Backend provides the models and the runtimes.
type Backend struct {
	Store model.Store
	// Runtime runs the frozen layers, at Precision.
	Runtime   model.Runtime
	Precision model.Precision
	// Compute runs the trained layers.
	Compute compute.Backend
	// GPU selects one large batch at a time, instead of a small one for each core.
	GPU bool
}

func (o Options) withDefaults() Options {
	o.Base = cmp.Or(o.Base, model.DefaultReranker)
	o.Loss = cmp.Or(o.Loss, Softmax)
	o.MaxTokens = cmp.Or(o.MaxTokens, 256)
	o.Epochs = cmp.Or(o.Epochs, 0.5)
	o.LearningRate = cmp.Or(o.LearningRate, 1e-4)
	return o
}

// getDefaultLayerCount returns 6 for the default reranker. For a larger base model it
// returns as many layers as have the same number of weights, but at least 2.
func getDefaultLayerCount(c bert.Config) int {
	const weights = 11_000_000
	return max(2, weights/c.CountLayerWeights())
}

// Validate reports the first option that is out of range.
func (o Options) Validate() error {
	o = o.withDefaults()
	switch {
	case losses[o.Loss] == nil:
		return fmt.Errorf("loss is %q, expected %s, %s or %s", o.Loss, Softmax, Pointwise, RankNet)
	case o.Layers < 0 || o.MaxTokens < 0:
		return fmt.Errorf("invalid options: Layers=%d, MaxTokens=%d; neither may be negative", o.Layers, o.MaxTokens)
	case !(o.Epochs > 0 && o.Epochs <= maxEpochs):
		return fmt.Errorf("epochs is %v, expected above 0 and at most %d", o.Epochs, maxEpochs)
	case !(o.LearningRate > 0) || math.IsInf(o.LearningRate, 0):
		return fmt.Errorf("learning rate is %v, expected a positive finite number", o.LearningRate)
	}
	return nil
}

const maxEpochs = 1000
