package feed

import (
	"context"

	"example.com/culprit/retrieval"
)

// A batch of this size takes about a second to store. Smaller ones would cause more segment merges.
const (
	maxBatchDocuments = 10_000
	maxBatchBytes     = 16 << 20
)

// A Listing batches the documents of a source that is read whole every time.
type Listing struct {
	Emit         Emit
	pending      []retrieval.Document
	pendingBytes int
	ids          []string
}

// Add appends documents, and emits the batch if that fills it.
func (l *Listing) Add(ctx context.Context, docs ...retrieval.Document) error {
	for _, doc := range docs {
		l.pending = append(l.pending, doc)
		l.ids = append(l.ids, doc.ID)
		l.pendingBytes += len(doc.Text)
	}
	if err := ctx.Err(); err != nil || (len(l.pending) < maxBatchDocuments && l.pendingBytes < maxBatchBytes) {
		return err
	}
	return l.Flush()
}

// Len returns the number of documents added.
func (l *Listing) Len() int { return len(l.ids) }

// Flush emits the pending documents.
func (l *Listing) Flush() error {
	batch := retrieval.Batch{Documents: l.pending}
	l.pending = nil
	l.pendingBytes = 0
	return l.Emit(batch)
}

// Finish emits the pending documents, and marks the listing as complete.
func (l *Listing) Finish() error {
	return l.Emit(retrieval.Batch{Documents: l.pending, Present: l.ids, Empty: len(l.ids) == 0})
}
