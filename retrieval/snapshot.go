package retrieval

import (
	"context"

	"example.com/culprit/retrieval/internal/terms"
	"example.com/culprit/retrieval/store"
)

// A searchSnapshot holds the state that searches share between updates.
type searchSnapshot struct {
	store         store.Store
	documentCount int
	pinned        []Document
	cache         documentCache
}

func (ix *Index) getSnapshot(ctx context.Context) (*searchSnapshot, error) {
	ix.snapshotMu.Lock()
	defer ix.snapshotMu.Unlock()
	if ix.snapshot != nil {
		return ix.snapshot, nil
	}
	v := &searchSnapshot{store: ix.store}
	var err error
	if ix.isEmpty() || ix.metadata.Terms != terms.Version {
		// Only an update may write to the store, so the current terms are derived in memory.
		if !ix.isEmpty() {
			ix.warnf("index is from another release, so each search derives its terms again; run culprit index " +
				"to update it")
		}
		// Another process may have updated the store since it was opened.
		current, err := openUnchecked(ctx, ix.store, Options{Trained: ix.opts.Trained, Redactor: ix.opts.Redactor})
		if err != nil {
			return nil, err
		}
		if v.store, err = current.copyToMemory(ctx, ix.getNGramModel(ix.metadata)); err != nil {
			return nil, err
		}
	}
	if v.documentCount, err = v.store.Count(ctx); err != nil {
		return nil, err
	}
	if v.pinned, err = loadPinnedDocuments(ctx, v.store); err != nil {
		return nil, err
	}
	ix.snapshot = v
	return v, nil
}
