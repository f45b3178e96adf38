package retrieval

import (
	"context"
	"fmt"

	"example.com/culprit/internal/parallel"
	"example.com/culprit/retrieval/internal/ngram"
	"example.com/culprit/retrieval/store"
	"example.com/culprit/retrieval/store/local"
)

// Rebuild recomputes all terms and vectors from the stored documents, with opts.Embedder
// or without an embedder. The old index stays searchable until the new one is complete. It
// also repairs a corrupt index, and drops only the unreadable documents.
func Rebuild(ctx context.Context, st store.Store, opts Options) error {
	old, isCorrupt, err := openForRebuild(ctx, st, opts)
	if err != nil {
		return err
	}
	next := old.metadata.upgrade(old.trained.NGrams, opts.Redactor)
	next.Embedder = ""
	next.Dimensions = 0
	if err := old.recordEmbedder(ctx, &next); err != nil {
		return err
	}
	return st.Rebuild(ctx, next.buildSchema(), func(newStore store.Store) error {
		if err := old.copyReadable(ctx, newStore, next, isCorrupt); err != nil {
			return err
		}
		ix, err := openUnchecked(ctx, newStore, opts)
		if err != nil {
			return err
		}
		entries, err := newStore.List(ctx)
		if err == nil {
			_, err = ix.embedMissing(ctx, entries)
		}
		return err
	})
}

// copyToMemory returns an in-memory copy of the index, with the vectors of the
// given n-gram embedder, which may be nil.
func (ix *Index) copyToMemory(ctx context.Context, ngrams *ngram.Model) (store.Store, error) {
	next := ix.metadata.upgrade(ngrams, ix.opts.Redactor)
	memory := local.Memory()
	err := memory.Rebuild(ctx, next.buildSchema(), func(newStore store.Store) error {
		return ix.copyTo(ctx, newStore, next)
	})
	return memory, err
}

// copyTo writes all documents to the new store that next describes. Dense vectors are
// reused if the embedder is unchanged.
func (ix *Index) copyTo(ctx context.Context, newStore store.Store, next metadata) error {
	done := 0
	err := ix.scanDocuments(ctx, func(docs []*storedDocument, total int) error {
		done += len(docs)
		defer ix.reportProgress("rebuilding", done, total)
		return ix.copyDocuments(ctx, newStore, docs, next)
	})
	if err != nil {
		return fmt.Errorf("rebuild the index: %w", err)
	}
	return newStore.Write(ctx, store.Change{Metadata: next.encode()})
}

// copyDocuments derives docs again and writes them to the store that next describes.
func (ix *Index) copyDocuments(ctx context.Context, newStore store.Store, docs []*storedDocument, next metadata) error {
	parallel.For(len(docs), func(i int) {
		docs[i].redactAndParse(ix.opts.Redactor)
		if next.Embedder == "" || next.Embedder != ix.metadata.Embedder {
			docs[i].Chunks = nil
			docs[i].vectors = nil
			docs[i].embedded = false
		}
	})
	return writeDocuments(ctx, newStore, docs, ix.getNGramModel(next))
}
