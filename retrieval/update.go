package retrieval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/culprit/internal/parallel"
	"example.com/culprit/retrieval/store"
)

// Stats counts the documents of an update.
type Stats struct {
	Added, Changed, Deleted int
	// Embedded is the number of documents that were passed to the embedder.
	Embedded int
	// Total is the number of documents in the index after the update.
	Total int
}

// Update stores the changes of each source, embeds the documents that lack dense vectors,
// and erases deleted documents. A failing source does not stop the others, and documents
// stored before an error remain searchable.
func (ix *Index) Update(ctx context.Context, sources ...Source) (Stats, error) {
	ix.snapshot = nil
	if err := ix.migrateStore(ctx); err != nil {
		return Stats{}, err
	}
	entries, err := ix.store.List(ctx)
	if err != nil {
		return Stats{}, err
	}
	u := &updater{Index: ix, entries: make(map[string]store.Entry, len(entries))}
	for _, e := range entries {
		u.entries[e.ID] = e
	}
	var errs []error
	for _, source := range sources {
		if err := u.syncSource(ctx, source); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", source.Name(), err))
		}
	}
	if ctx.Err() == nil {
		u.stats.Embedded, err = ix.embedMissing(ctx, slices.Collect(maps.Values(u.entries)))
		if errors.As(err, &embedderError{}) && ctx.Err() == nil {
			ix.warnf("some documents have no dense vectors until a later update: %v", err)
			err = nil
		}
	}
	u.stats.Total = len(u.entries)
	return u.stats, errors.Join(append(errs, err, ix.compact(ctx))...)
}

// compact erases deleted and replaced documents from the store's files. It also
// runs after a cancellation, because the deletions are already committed.
func (ix *Index) compact(ctx context.Context) error {
	compactor, ok := ix.store.(store.Compactor)
	if !ok {
		return nil
	}
	if err := compactor.Compact(context.WithoutCancel(ctx)); err != nil {
		return fmt.Errorf("erase deleted documents from the index: %w", err)
	}
	return nil
}

// migrateStore rebuilds the store if its fields, terms or redaction are out of date.
func (ix *Index) migrateStore(ctx context.Context) error {
	next := ix.metadata.upgrade(ix.trained.NGrams, ix.opts.Redactor)
	if next.Embedder == "" {
		if err := ix.recordEmbedder(ctx, &next); err != nil {
			ix.warnf("indexing without dense vectors: %v", err)
		}
	}
	current := ix.metadata
	hasSameFields := next.Terms == current.Terms && next.Embedder == current.Embedder && next.NGrams == current.NGrams
	if hasSameFields && !current.needsRedaction(ix.opts.Redactor) {
		// Documents that are added without custom patterns invalidate the stored digest.
		ix.metadata.Redactions = next.Redactions
		return nil
	}
	err := ix.store.Rebuild(ctx, next.buildSchema(), func(newStore store.Store) error {
		return ix.copyTo(ctx, newStore, next)
	})
	if err == nil {
		ix.metadata = next
	}
	return err
}

// An updater holds the state of one call to [Index.Update].
type updater struct {
	*Index
	entries map[string]store.Entry
	stats   Stats
}

func (u *updater) syncSource(ctx context.Context, source Source) error {
	name := escapeInvalidUTF8(source.Name())
	documentCount := 0
	since := SourceState{Cursor: u.metadata.Cursors[name], Get: u.newDocumentGetter(name)}
	for batch, err := range source.Changes(ctx, since) {
		if err == nil {
			err = u.applyBatch(ctx, name, batch.escapeIDs())
		}
		if err != nil {
			return err
		}
		documentCount += len(batch.Documents)
		u.reportProgress("reading "+name, documentCount, 0)
	}
	return nil
}

// newDocumentGetter returns the [SourceState.Get] of a source, which omits documents of other sources.
func (u *updater) newDocumentGetter(source string) func(context.Context, []string) ([]Document, error) {
	return func(ctx context.Context, ids []string) ([]Document, error) {
		found, err := fetchDocuments(ctx, u.store, mapSlice(ids, escapeInvalidUTF8))
		if err != nil {
			return nil, err
		}
		var docs []Document
		for _, s := range found {
			if s.Document.Source == source {
				docs = append(docs, s.Document)
			}
		}
		return docs, nil
	}
}

// applyBatch writes a batch and its cursor in one change.
func (u *updater) applyBatch(ctx context.Context, source string, batch Batch) error {
	docs, err := u.filterChanged(source, batch.Documents)
	if err != nil {
		return err
	}
	if err := u.reuseVectors(ctx, docs); err != nil {
		return err
	}
	parallel.For(len(docs), func(i int) { docs[i].redactAndParse(u.opts.Redactor) })
	next := u.metadata
	next.Cursors = map[string]string{}
	maps.Copy(next.Cursors, u.metadata.Cursors)
	next.Cursors[source] = batch.Cursor
	change := store.Change{Delete: u.findDeletedIDs(source, batch), Metadata: next.encode()}
	if len(docs) == 0 && len(change.Delete) == 0 && batch.Cursor == u.metadata.Cursors[source] {
		return nil
	}
	if change.Upsert, err = encodeRecords(docs, u.getNGramModel(u.metadata)); err != nil {
		return err
	}
	if err := u.store.Write(ctx, change); err != nil {
		return err
	}
	u.metadata = next
	u.recordChange(change)
	if batch.Empty && len(change.Delete) > 0 {
		u.warnf("source %s is empty; deleted its %d documents from the index", source, len(change.Delete))
	}
	for _, s := range docs {
		u.checkPins(s.Document)
	}
	return nil
}

// filterChanged returns the documents whose digest differs from the stored one. If an ID
// occurs twice, the last occurrence is used.
func (u *updater) filterChanged(source string, original []Document) ([]*storedDocument, error) {
	docs := make([]*storedDocument, len(original))
	err := runInParallel(len(original), func(i int) (err error) {
		docs[i] = &storedDocument{Document: original[i]}
		docs[i].Document.Source = source
		docs[i].digest, err = docs[i].Document.computeDigest()
		return err
	})
	if err != nil {
		return nil, err
	}
	last := make(map[string]*storedDocument, len(docs))
	for _, s := range docs {
		last[s.Document.ID] = s
	}
	return slices.DeleteFunc(docs, func(s *storedDocument) bool {
		digest, _ := parseStamp(u.entries[s.Document.ID].Stamp)
		return digest == s.digest || last[s.Document.ID] != s
	}), nil
}

// reuseVectors copies the previous vectors to changed documents. They are used until the
// changed chunks are embedded.
func (u *updater) reuseVectors(ctx context.Context, docs []*storedDocument) error {
	known := map[string]*storedDocument{}
	for _, s := range docs {
		if _, ok := u.entries[s.Document.ID]; ok && u.metadata.Embedder != "" {
			known[s.Document.ID] = s
		}
	}
	previousDocuments, err := fetchDocuments(ctx, u.store, slices.Collect(maps.Keys(known)))
	if err != nil {
		return err
	}
	for _, old := range previousDocuments {
		s := known[old.Document.ID]
		s.Chunks = old.Chunks
		s.vectors = old.vectors
	}
	return nil
}

// findDeletedIDs returns the IDs of the source's stored documents that a batch deletes.
func (u *updater) findDeletedIDs(source string, batch Batch) []string {
	deleted := map[string]bool{}
	if batch.Empty || len(batch.Present) > 0 {
		for id := range u.entries {
			deleted[id] = true
		}
	}
	for _, id := range batch.Present {
		delete(deleted, id)
	}
	for _, id := range batch.Deleted {
		deleted[id] = true
	}
	for _, d := range batch.Documents {
		delete(deleted, d.ID)
	}
	maps.DeleteFunc(deleted, func(id string, _ bool) bool { return escapeInvalidUTF8(u.entries[id].Source) != source })
	return slices.Collect(maps.Keys(deleted))
}

// recordChange updates the entries and statistics after change was written.
func (u *updater) recordChange(change store.Change) {
	for _, r := range change.Upsert {
		old, known := u.entries[r.ID]
		if known {
			u.stats.Changed++
		} else {
			u.stats.Added++
		}
		if known && old.Source != r.Source {
			u.warnf("documents of %s replaced those of %s that have the same IDs", r.Source, old.Source)
		}
		u.entries[r.ID] = r.Entry
	}
	for _, id := range change.Delete {
		delete(u.entries, id)
	}
	u.stats.Deleted += len(change.Delete)
}
