package retrieval

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"example.com/culprit/analyzer/redact"
	"example.com/culprit/retrieval/internal/modeldir"
	"example.com/culprit/retrieval/store"
)

// Options holds the models and the callbacks of an [Index]. Every field may be nil.
type Options struct {
	Embedder Embedder
	Reranker Reranker
	// Trained replaces the built-in ranker and may add an n-gram embedder.
	Trained TrainedModels
	// Redactor masks secrets in documents and queries. Nil applies the built-in rules only.
	Redactor *redact.Redactor
	// Warn receives each distinct non-fatal error once, such as the failure of a model. Calls are serialized.
	Warn func(message string)
	// Progress receives the number of documents that a task has processed. total is 0 while it is unknown.
	Progress func(task string, done, total int)
}

// An Index searches the documents in a store. Searches may run concurrently with each
// other, but not with an update.
type Index struct {
	store    store.Store
	opts     Options
	metadata metadata
	// trained is the content of opts.Trained.
	trained modeldir.Models

	mu     sync.Mutex
	warned map[string]bool
	// snapshot is shared by searches. It is nil until the first search after an update.
	snapshotMu sync.Mutex
	snapshot   *searchSnapshot
}

// ErrEmbedderMismatch is the error of [Open] when the dense vectors were computed by a
// different model. The index can still be opened without an embedder.
var ErrEmbedderMismatch = errors.New("index was built with a different embedder")

// Open returns the index in st, which may be empty. The caller remains responsible for closing st.
func Open(ctx context.Context, st store.Store, opts Options) (*Index, error) {
	ix, err := openUnchecked(ctx, st, opts)
	if err != nil {
		return nil, err
	}
	storedEmbedder := ix.metadata.Embedder
	if storedEmbedder != "" && opts.Embedder != nil && opts.Embedder.Name() != storedEmbedder {
		return nil, fmt.Errorf("%w: stored %s, requested %s; pass the stored one to --embedder, or run culprit "+
			"index --rebuild",
			ErrEmbedderMismatch, storedEmbedder, opts.Embedder.Name())
	}
	return ix, nil
}

func newIndex(st store.Store, opts Options) *Index {
	return &Index{store: st, opts: opts, trained: modeldir.Unwrap(opts.Trained), warned: map[string]bool{}}
}

func openUnchecked(ctx context.Context, st store.Store, opts Options) (*Index, error) {
	ix := newIndex(st, opts)
	data, err := st.Metadata(ctx)
	if err != nil {
		return nil, err
	}
	ix.metadata, err = decodeMetadata(data)
	return ix, err
}

func (ix *Index) isEmpty() bool { return ix.metadata.Format == 0 }

func (ix *Index) warnf(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	ix.mu.Lock()
	defer ix.mu.Unlock()
	if ix.opts.Warn != nil && !ix.warned[message] {
		ix.warned[message] = true
		ix.opts.Warn(message)
	}
}

func (ix *Index) reportProgress(task string, done, total int) {
	if ix.opts.Progress != nil {
		ix.opts.Progress(task, done, total)
	}
}
