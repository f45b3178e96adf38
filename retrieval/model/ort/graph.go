//go:build cgo && ORT

package ort

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/knights-analytics/hugot/backends"

	"example.com/culprit/retrieval/model"
)

const (
	cudaBatchSize = 32
	// maxConcurrentCUDABatches lets computation overlap with transfers. One batch for each
	// core could exhaust GPU memory.
	maxConcurrentCUDABatches = 3
	// dynamicDimension is the size of a dimension that is not fixed by the graph.
	dynamicDimension = -1
)

// hugot would also fill position_ids, but from 1, where BERT counts from 0.
var knownInputs = []string{"input_ids", "attention_mask", "token_type_ids"}

type graph struct {
	pipeline  backends.BasePipeline
	batchSize int
	// output is the index of the output to read, and hasTokenRows is true if it has a row for each token.
	output       int
	hasTokenRows bool
	// semaphore, if not nil, limits the number of concurrent batches.
	semaphore chan struct{}
}

func newGraph(pipeline backends.BasePipeline, cuda bool) (*graph, error) {
	inputs := pipeline.Model.InputsMeta
	outputs := pipeline.Model.OutputsMeta
	g := &graph{pipeline: pipeline, batchSize: 1}
	for _, input := range inputs {
		if !slices.Contains(knownInputs, input.Name) {
			return nil, fmt.Errorf("graph input %q is not supported, expected one of %v", input.Name, knownInputs)
		}
		hasDynamicBatch := len(input.Dimensions) > 0 && input.Dimensions[0] == dynamicDimension
		if cuda && input.Name == "attention_mask" && hasDynamicBatch {
			g.batchSize = cudaBatchSize
		}
	}
	if cuda {
		g.semaphore = make(chan struct{}, maxConcurrentCUDABatches)
	}

	// An export from sentence-transformers has its pooled vector as a later output.
	g.output = max(0, slices.Index(backends.GetNames(outputs), "sentence_embedding"))
	shape := outputs[g.output].Dimensions
	if len(shape) < 1 || len(shape) > 3 {
		return nil, fmt.Errorf("graph output %q has %d dimensions, expected 1 to 3", outputs[g.output].Name, len(shape))
	}
	g.hasTokenRows = len(shape) == 3 && shape[1] != 1
	// hugot slowly splits each output by its declared shape, and panics at an unexpected
	// one. A one-dimensional output is copied unchanged.
	for i := range outputs {
		outputs[i].Dimensions = backends.Shape{dynamicDimension}
	}
	return g, nil
}

func (g *graph) BatchSize() int { return g.batchSize }

func (g *graph) Close() error { return g.pipeline.Model.Close() }

func (g *graph) Run(inputs []model.Input) (_ [][][]float32, err error) {
	batch := backends.NewBatch(len(inputs))
	defer func() { err = errors.Join(err, batch.Destroy()) }()
	for _, input := range inputs {
		batch.MaxSequenceLength = max(batch.MaxSequenceLength, len(input.IDs))
		batch.Input = append(batch.Input, backends.TokenizedInput{
			TokenIDs:      input.IDs,
			TypeIDs:       input.Segments,
			AttentionMask: slices.Repeat([]uint32{1}, len(input.IDs)),
		})
	}
	if err := backends.CreateInputTensors(batch, g.pipeline.Model); err != nil {
		return nil, err
	}
	if g.semaphore != nil {
		g.semaphore <- struct{}{}
		defer func() { <-g.semaphore }()
	}
	// A run takes milliseconds, and one that can be cancelled costs a second thread.
	if err := backends.RunSessionOnBatch(context.Background(), batch, &g.pipeline); err != nil {
		return nil, err
	}
	values, _ := batch.OutputValues[g.output].([]float32)
	return g.splitRows(values, inputs, batch.MaxSequenceLength)
}

// splitRows splits a batch's output into the rows of each input, without padding.
func (g *graph) splitRows(values []float32, inputs []model.Input, padded int) ([][][]float32, error) {
	if !g.hasTokenRows {
		padded = 1
	}
	if len(values) == 0 || len(values)%(len(inputs)*padded) != 0 {
		return nil, fmt.Errorf("graph output has %d floats, expected a multiple of %d", len(values), len(inputs)*padded)
	}
	all := slices.Collect(slices.Chunk(values, len(values)/(len(inputs)*padded)))
	rows := make([][][]float32, len(inputs))
	for i, input := range inputs {
		rows[i] = all[i*padded:][:min(padded, len(input.IDs))]
	}
	return rows, nil
}
