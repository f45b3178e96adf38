package model

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"example.com/culprit/retrieval/internal/bert"
)

// A BaseModel is a BERT checkpoint on this machine, to fine-tune as a cross-encoder.
type BaseModel struct {
	// Dir holds its files.
	Dir    string
	Config bert.Config
	// MaxTokens is the model's token limit.
	MaxTokens int
}

// GetBase resolves a checkpoint by directory or by name, and downloads it if necessary. It is for package train.
func (s Store) GetBase(ctx context.Context, name string) (*BaseModel, error) {
	b, err := s.getBase(ctx, name)
	if unsupported, ok := errors.AsType[bert.UnsupportedError](err); ok {
		err = unsupported // omits the advice to export to ONNX, which applies only to inference
	}
	if err != nil {
		return nil, fmt.Errorf("cannot fine-tune %s: %w", name, err)
	}
	return b, nil
}

func (s Store) getBase(ctx context.Context, name string) (*BaseModel, error) {
	source, err := s.resolveSource(name)
	if err != nil {
		return nil, err
	}
	if _, remote := source.(hubRepository); remote && s.Downloads == "" {
		return nil, errNoCache
	}
	c, err := source.fetch(ctx)
	if err != nil {
		return nil, err
	}
	config, err := bert.ReadConfig(c.dir)
	if err == nil {
		err = config.Validate()
	}
	if err != nil {
		return nil, err
	}
	for _, file := range []string{bert.WeightsFile, tokenizerFile} {
		if !fileExists(filepath.Join(c.dir, file)) {
			return nil, fmt.Errorf("checkpoint %s has no %s", c.dir, file)
		}
	}
	var m manifest
	err = m.readSettings(c.dir, Reranking)
	return &BaseModel{c.dir, config, m.MaxTokens}, err
}

// Save atomically creates dir with the fine-tuned weights and the base model's tokenizer.
func (b *BaseModel) Save(m *bert.CrossEncoder, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(dir), "."+filepath.Base(dir)+".partial")
	return createDir(dir, temporary, func(partial string) error {
		for _, name := range []string{tokenizerFile, tokenizerConfigFile} {
			if from := filepath.Join(b.Dir, name); fileExists(from) {
				if err := copyFile(from, filepath.Join(partial, name)); err != nil {
					return err
				}
			}
		}
		return m.Save(partial)
	})
}

// FrozenLayers runs the layers of a base model that are not trained. It tokenizes a pair
// as a [Reranker] does, and at the same precision computes the same states.
type FrozenLayers struct{ *engine }

// Freeze loads the first layers of m, which was read from the base.
func (b *BaseModel) Freeze(m *bert.CrossEncoder, layers int, precision Precision, r Runtime) (*FrozenLayers, error) {
	dir, err := os.MkdirTemp("", "culprit-frozen")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) // a loaded graph no longer needs its files
	frozenModel := &Model{dir, manifest{Name: "the frozen layers", Graph: bert.GraphFile, MaxTokens: b.MaxTokens}}
	tokenizerErr := frozenModel.manifest.writeTokenizer(b.Dir, dir)
	graphErr := m.WriteFrozenGraph(dir, layers, precision == Int8)
	if err := errors.Join(tokenizerErr, graphErr); err != nil {
		return nil, err
	}
	f := &FrozenLayers{newEngine(frozenModel, r)}
	if err := f.load(); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// ComputeStates returns the tokens' states for the query with each passage.
func (f *FrozenLayers) ComputeStates(
	ctx context.Context, query string, passages []string, maxTokens int,
) ([]bert.States, error) {
	return runPairs(ctx, f.engine, query, passages, maxTokens, func(rows [][]float32) (bert.States, error) {
		return bert.PackStates(rows), nil
	})
}
