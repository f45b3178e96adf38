package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"example.com/culprit/retrieval"
)

// An outputCache keeps the models' outputs between runs, because they dominate the run
// time. It is not safe for concurrent use.
type outputCache map[[sha256.Size]byte][]float32

func readCache(path string) (outputCache, error) {
	c := outputCache{}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	if err != nil {
		return nil, err
	}
	return c, gob.NewDecoder(bytes.NewReader(data)).Decode(&c)
}

func (c outputCache) write(path string) error {
	var buf bytes.Buffer
	if err := gob.NewEncoder(&buf).Encode(c); err != nil {
		return err
	}
	return os.WriteFile(path, buf.Bytes(), 0o666)
}

// getOrCompute returns the output for each text, and computes only those that are not cached.
func (c outputCache) getOrCompute(
	setting string, texts []string, compute func([]string) ([][]float32, error),
) ([][]float32, error) {
	key := func(text string) [sha256.Size]byte { return sha256.Sum256([]byte(setting + "\x00" + text)) }
	var unknown []string
	for _, text := range texts {
		if c[key(text)] == nil {
			unknown = append(unknown, text)
		}
	}
	if len(unknown) > 0 {
		computed, err := compute(unknown)
		if err != nil {
			return nil, err
		}
		for i, text := range unknown {
			c[key(text)] = computed[i]
		}
	}
	outputs := make([][]float32, len(texts))
	for i, text := range texts {
		outputs[i] = c[key(text)]
	}
	return outputs, nil
}

type cachedEmbedder struct {
	retrieval.Embedder
	cache outputCache
}

func (e cachedEmbedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	return e.cache.getOrCompute(e.Name(), texts, func(texts []string) ([][]float32, error) {
		return e.Embedder.Embed(ctx, texts)
	})
}

type cachedReranker struct {
	retrieval.Reranker
	cache outputCache
}

func (r cachedReranker) Score(ctx context.Context, query string, passages []string, maxTokens int) ([]float32, error) {
	setting := fmt.Sprint(r.Name(), maxTokens, query)
	outputs, err := r.cache.getOrCompute(setting, passages, func(passages []string) ([][]float32, error) {
		logits, err := r.Reranker.Score(ctx, query, passages, maxTokens)
		return slices.Collect(slices.Chunk(logits, 1)), err
	})
	return slices.Concat(outputs...), err
}
