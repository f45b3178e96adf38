package model

import (
	"context"
	"fmt"
	"math"
)

// An Embedder is a [retrieval.Embedder]. It loads its model on first use.
type Embedder struct{ *engine }

// NewEmbedder takes a model that was converted for [Embedding].
func NewEmbedder(m *Model, r Runtime) *Embedder { return &Embedder{newEngine(m, r)} }

// Embed returns a unit vector for each text, which is truncated to the model's token limit.
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	e.inUse.RLock()
	defer e.inUse.RUnlock()
	if err := e.load(); err != nil {
		return nil, err
	}
	special := e.manifest.SpecialTokens
	maxTokens := e.manifest.MaxTokens
	encode := func(text string) (Input, error) {
		ids, err := e.encodePrefix(text, special.getSingleCapacity(maxTokens))
		return special.buildSingleInput(ids, maxTokens), err
	}
	return runGraph(ctx, e.engine, texts, encode, e.poolStates)
}

// poolStates pools the tokens' states into one unit vector.
func (e *Embedder) poolStates(states [][]float32) ([]float32, error) {
	if e.manifest.FirstTokenPooling {
		states = states[:1]
	}
	vector := make([]float32, len(states[0]))
	if len(vector) < 2 {
		return nil, fmt.Errorf("model output has %d dimensions, so it is not an embedder", len(vector))
	}
	for _, state := range states {
		for i, v := range state[:len(vector)] {
			vector[i] += v
		}
	}
	var squares float64
	for _, v := range vector {
		squares += float64(v) * float64(v)
	}
	if squares == 0 || !isFinite(squares) {
		return nil, fmt.Errorf("model output has a squared norm of %v, expected a positive finite one", squares)
	}
	scale := float32(1 / math.Sqrt(squares))
	for i := range vector {
		vector[i] *= scale
	}
	return vector, nil
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }
