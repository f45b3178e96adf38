package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// An engine runs a model on every core. Each core processes whole texts, which on a CPU is
// faster than parallelizing one text, and needs no padding.
type engine struct {
	*Model
	tokenizer lazyValue[Tokenizer]
	graph     lazyValue[Graph]
	workers   workerPool
	// inUse is read-locked by each call, so that Close cannot free native memory during it.
	inUse sync.RWMutex
}

func newEngine(m *Model, r Runtime) *engine {
	e := &engine{Model: m, workers: newWorkerPool()}
	e.tokenizer.load = func() (Tokenizer, error) {
		definition, err := os.ReadFile(filepath.Join(m.dir, tokenizerFile))
		if err != nil {
			return nil, err
		}
		return NewTokenizer(definition, r)
	}
	e.graph.load = func() (Graph, error) { return r.Graph(filepath.Join(m.dir, m.manifest.Graph)) }
	return e
}

func (e *engine) load() error {
	var loading errgroup.Group
	loading.Go(func() error { _, err := e.tokenizer.get(); return err })
	loading.Go(func() error { _, err := e.graph.get(); return err })
	if err := loading.Wait(); err != nil {
		return fmt.Errorf("loading %s: %w", e.Name(), err)
	}
	return nil
}

// Close waits for the calls in progress, and frees the model.
func (e *engine) Close() error {
	e.inUse.Lock()
	defer e.inUse.Unlock()
	e.workers.close()
	return errors.Join(e.tokenizer.close(), e.graph.close())
}

// runGraph passes each text through encode, the graph and decode.
func runGraph[T any](
	ctx context.Context,
	e *engine,
	texts []string,
	encode func(text string) (Input, error),
	decode func(rows [][]float32) (T, error),
) ([]T, error) {
	graph, err := e.graph.get()
	if err != nil {
		return nil, err
	}
	results := make([]T, len(texts))
	runBatch := func(batch []int) (err error) {
		inputs := make([]Input, len(batch))
		for i, index := range batch {
			if inputs[i], err = encode(texts[index]); err != nil {
				return err
			}
		}
		outputs, err := graph.Run(inputs)
		for i := 0; i < len(batch) && err == nil; i++ {
			results[batch[i]], err = decode(outputs[i])
		}
		return err
	}

	batches := slices.Collect(slices.Chunk(sortLongestFirst(texts), graph.BatchSize()))
	if err := e.workers.runAll(ctx, len(batches), func(i int) error { return runBatch(batches[i]) }); err != nil {
		return nil, fmt.Errorf("running %s: %w", e.Name(), err)
	}
	return results, nil
}

// sortLongestFirst returns the indexes of texts by descending length, so that the cores
// finish together and a batch has texts of similar length.
func sortLongestFirst(texts []string) []int {
	order := make([]int, len(texts))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(texts[b]) - len(texts[a]) })
	return order
}

// A lazyValue is loaded by the first call to get.
type lazyValue[T io.Closer] struct {
	load  func() (T, error)
	once  sync.Once
	value T
	err   error
}

func (l *lazyValue[T]) get() (T, error) {
	l.once.Do(func() { l.value, l.err = l.load() })
	return l.value, l.err
}

func (l *lazyValue[T]) close() error {
	l.once.Do(func() { l.err = os.ErrClosed })
	loaded := l.err == nil
	l.err = os.ErrClosed
	if loaded {
		return l.value.Close()
	}
	return nil
}
