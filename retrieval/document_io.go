package retrieval

import (
	"cmp"
	"context"
	"slices"

	"example.com/culprit/internal/parallel"
	"example.com/culprit/retrieval/internal/ngram"
	"example.com/culprit/retrieval/store"
)

// scanBatchSize is the number of documents that a scan keeps in memory.
const scanBatchSize = 2000

// fetchDocuments returns the stored documents with the given IDs, and omits missing ones.
func fetchDocuments(ctx context.Context, st store.Store, ids []string) ([]*storedDocument, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	found, err := st.Get(ctx, ids)
	if err != nil {
		return nil, err
	}
	docs := make([]*storedDocument, len(found))
	return docs, runInParallel(len(found), func(i int) (err error) {
		docs[i], err = decodeRecord(found[i])
		return err
	})
}

// encodeRecords computes the records of docs in parallel.
func encodeRecords(docs []*storedDocument, ngrams *ngram.Model) ([]store.Record, error) {
	out := make([]store.Record, len(docs))
	return out, runInParallel(len(docs), func(i int) (err error) {
		out[i], err = docs[i].toRecord(ngrams)
		return err
	})
}

func writeDocuments(ctx context.Context, st store.Store, docs []*storedDocument, ngrams *ngram.Model) error {
	upsert, err := encodeRecords(docs, ngrams)
	if err != nil {
		return err
	}
	return st.Write(ctx, store.Change{Upsert: upsert})
}

// scanDocuments passes all documents to visit, in batches.
func (ix *Index) scanDocuments(ctx context.Context, visit func(docs []*storedDocument, total int) error) error {
	if ix.isEmpty() {
		return nil
	}
	entries, err := ix.store.List(ctx)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(entries, scanBatchSize) {
		docs, err := fetchDocuments(ctx, ix.store, collectIDs(batch))
		if err != nil {
			return err
		}
		if err := visit(docs, len(entries)); err != nil {
			return err
		}
	}
	return nil
}

// ForEachDocument calls visit for each document, in unspecified order.
func (ix *Index) ForEachDocument(ctx context.Context, visit func(Document)) error {
	return ix.scanDocuments(ctx, func(docs []*storedDocument, _ int) error {
		for _, s := range docs {
			visit(s.Document)
		}
		return nil
	})
}

func collectIDs(entries []store.Entry) []string {
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = e.ID
	}
	return ids
}

// runInParallel calls do for each index below n on every core, and returns the first error.
func runInParallel(n int, do func(i int) error) error {
	errs := make([]error, n)
	parallel.For(n, func(i int) { errs[i] = do(i) })
	return cmp.Or(errs...)
}
