package search

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"example.com/culprit/action/internal/console"
	"example.com/culprit/analyzer/redact"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/store/local"
)

const (
	// maxMatches is how many matches a report keeps for each failure.
	maxMatches = 3
	// loadTimeout bounds the wait for issues and models, after which the comment goes out without them.
	loadTimeout = 2 * time.Minute
)

// A SourceLister returns what to index in memory, with the redactor for its text.
type SourceLister func(ctx context.Context, warn func(string)) ([]retrieval.Source, *redact.Redactor)

// A LazyIndex opens its store and models on first use, so that a passed run pays for neither.
type LazyIndex struct {
	console *console.Console
	// location is that of the saved index, or empty.
	location string
	models   ModelOptions
	// listSources, which may be nil, is used if no saved index can be opened.
	listSources SourceLister

	load  func()
	index *retrieval.Index
	err   error

	mutex    sync.Mutex
	isUsed   bool
	warnings []string
	closers  []func()
}

// NewLazyIndex returns nil if there is neither a location nor listSources. The caller must call Close.
func NewLazyIndex(
	ctx context.Context, con *console.Console, location string, models ModelOptions, listSources SourceLister,
) *LazyIndex {
	if location == "" && listSources == nil {
		return nil
	}
	lazy := &LazyIndex{console: con, location: location, models: models, listSources: listSources}
	lazy.load = sync.OnceFunc(func() {
		ctx, cancel := context.WithTimeout(ctx, loadTimeout)
		defer cancel()
		lazy.index, lazy.err = lazy.open(ctx)
	})
	return lazy
}

// Prepare starts to load the index in the background.
func (l *LazyIndex) Prepare() {
	l.markUsed()
	go l.load()
}

// Search waits for the index, and returns the best matches.
func (l *LazyIndex) Search(ctx context.Context, query retrieval.Query) ([]retrieval.Match, error) {
	l.markUsed()
	l.load()
	if l.err != nil {
		return nil, l.err
	}
	return l.index.Search(ctx, query, maxMatches)
}

// Close waits for any loading, frees the index and models, and returns the warnings. l may be nil.
func (l *LazyIndex) Close() (warnings []string) {
	if l == nil || !l.isUsed {
		return nil
	}
	l.load()
	for _, closeResource := range l.closers {
		closeResource()
	}
	return l.warnings
}

func (l *LazyIndex) open(ctx context.Context) (*retrieval.Index, error) {
	if l.location != "" {
		index, err := l.openSaved(ctx)
		if err == nil || l.listSources == nil {
			return index, err
		}
		l.addWarning(fmt.Sprintf("searching only the newest issues and the docs: %v", err))
	}
	return l.buildEphemeral(ctx)
}

func (l *LazyIndex) openSaved(ctx context.Context) (*retrieval.Index, error) {
	saved, err := OpenStore(ctx, l.location)
	if err != nil {
		return nil, err
	}
	l.closers = append(l.closers, func() { saved.Close() })
	options := l.openModels(ctx, l.models, l.location)
	index, err := retrieval.Open(ctx, saved, options)
	if errors.Is(err, retrieval.ErrEmbedderMismatch) {
		l.addWarning(fmt.Sprintf("searching without dense vectors: %v", err))
		options.Embedder = nil
		return retrieval.Open(ctx, saved, options)
	}
	return index, err
}

// buildEphemeral has no time to embed, so its index has only sparse vectors.
func (l *LazyIndex) buildEphemeral(ctx context.Context) (*retrieval.Index, error) {
	models := l.models
	models.Embedder = NoModel
	options := l.openModels(ctx, models, "")
	sources, redactor := l.listSources(ctx, l.addWarning)
	options.Redactor = redactor
	index, err := retrieval.Open(ctx, local.Memory(), options)
	if err != nil {
		return nil, err
	}
	if _, err := index.Update(ctx, sources...); err != nil {
		l.addWarning(fmt.Sprintf("some issues or docs were not searched: %v", err))
	}
	return index, nil
}

func (l *LazyIndex) openModels(ctx context.Context, options ModelOptions, location string) retrieval.Options {
	models := OpenModels(ctx, l.console, options, location)
	for _, warning := range models.Warnings {
		l.addWarning(warning)
	}
	l.closers = append(l.closers, models.Close)
	return retrieval.Options{Embedder: models.Embedder, Reranker: models.Reranker, Trained: models.Trained, Warn: l.addWarning}
}

func (l *LazyIndex) markUsed() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.isUsed = true
}

func (l *LazyIndex) addWarning(warning string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.warnings = append(l.warnings, warning)
}
