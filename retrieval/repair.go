package retrieval

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"example.com/culprit/retrieval/store"
)

// payloadPrefix starts every encoded [storedDocument]. It cannot occur inside one,
// where JSON escapes the quotation marks.
const payloadPrefix = `{"document":{"id":`

// Repair rebuilds a store that fails to open with [store.ErrCorrupt] from all
// of its readable documents, and leaves any other store unchanged. It runs no
// model. The next update reads every source from its start.
func Repair(ctx context.Context, st store.Store, opts Options) error {
	old, isCorrupt, err := openForRebuild(ctx, st, opts)
	if err != nil || !isCorrupt {
		return err
	}
	next := old.metadata.upgrade(old.trained.NGrams, opts.Redactor)
	return st.Rebuild(ctx, next.buildSchema(), func(newStore store.Store) error {
		return old.copyReadable(ctx, newStore, next, isCorrupt)
	})
}

// openForRebuild opens an index even if it is corrupt, with as much of its
// metadata as is readable.
func openForRebuild(ctx context.Context, st store.Store, opts Options) (ix *Index, isCorrupt bool, err error) {
	ix = newIndex(st, opts)
	data, err := st.Metadata(ctx)
	isStoreCorrupt := errors.Is(err, store.ErrCorrupt)
	if err != nil && !isStoreCorrupt {
		return nil, false, err
	}
	ix.metadata, err = decodeMetadata(data)
	isMetadataCorrupt := errors.Is(err, store.ErrCorrupt)
	if err != nil && !isMetadataCorrupt {
		return nil, false, err
	}
	return ix, isStoreCorrupt || isMetadataCorrupt, nil
}

// copyReadable is [Index.copyTo] for an index that may be corrupt. If it is, the
// cursors are reset, so that the sources supply the lost documents again.
func (ix *Index) copyReadable(ctx context.Context, newStore store.Store, next metadata, isCorrupt bool) error {
	var entries []store.Entry
	if isCorrupt || !ix.isEmpty() {
		var err error
		if entries, err = ix.store.List(ctx); err != nil {
			return err
		}
	}
	copied := map[string]bool{}
	readCount := 0
	for batch := range slices.Chunk(entries, scanBatchSize) {
		records, err := ix.store.Get(ctx, collectIDs(batch))
		if err != nil {
			return err
		}
		documents := decodeReadable(records)
		isCorrupt = isCorrupt || len(documents) < len(records)
		for _, s := range documents {
			copied[s.Document.ID] = true
		}
		if err := ix.copyDocuments(ctx, newStore, documents, next); err != nil {
			return err
		}
		readCount += len(batch)
		ix.reportProgress("rebuilding", readCount, len(entries))
	}
	if isCorrupt {
		salvaged, err := salvageDocuments(ctx, ix.store, copied)
		if err != nil {
			return err
		}
		for batch := range slices.Chunk(salvaged, scanBatchSize) {
			if err := ix.copyDocuments(ctx, newStore, batch, next); err != nil {
				return err
			}
		}
		next.Cursors = nil
		ix.warnf("repairing the corrupt index: %d documents are intact and %d were recovered from corrupt files; "+
			"each source will be read again from its start", len(copied), len(salvaged))
	}
	return newStore.Write(ctx, store.Change{Metadata: next.encode()})
}

// decodeReadable decodes records, and omits those that are corrupt.
func decodeReadable(records []store.Record) []*storedDocument {
	documents := make([]*storedDocument, len(records))
	// decode returns nil with its error.
	_ = runInParallel(len(records), func(i int) (err error) {
		documents[i], err = decodeRecord(records[i])
		return err
	})
	return slices.DeleteFunc(documents, func(s *storedDocument) bool { return s == nil })
}

// salvageDocuments returns the newest readable version of each document in the
// store's corrupt files, except for the excluded IDs. The documents have no
// digest, so a source that supplies one again replaces it.
func salvageDocuments(ctx context.Context, st store.Store, excluded map[string]bool) ([]*storedDocument, error) {
	salvager, ok := st.(store.Salvager)
	if !ok {
		return nil, nil
	}
	payloads, err := salvager.Salvage(ctx, []byte(payloadPrefix))
	if err != nil {
		return nil, fmt.Errorf("read corrupt index files: %w", err)
	}
	var documents []*storedDocument
	seen := map[string]bool{}
	for _, payload := range payloads {
		// Only the document is decoded: the fields after it are derived again.
		var document Document
		encoded := bytes.TrimPrefix(payload, []byte(`{"document":`))
		if json.NewDecoder(bytes.NewReader(encoded)).Decode(&document) != nil {
			continue
		}
		if !excluded[document.ID] && !seen[document.ID] {
			seen[document.ID] = true
			documents = append(documents, &storedDocument{Document: document})
		}
	}
	return documents, nil
}
