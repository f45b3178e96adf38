package retrieval

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"
)

// A Source supplies documents from one location, such as an issue tracker or a directory.
type Source interface {
	// Name identifies the source within an index. It must be the same on every run and machine.
	Name() string
	// Changes yields the changes since an earlier update. Iteration stops at the first error.
	Changes(ctx context.Context, since SourceState) iter.Seq2[Batch, error]
}

// SourceState is the stored state of a source.
type SourceState struct {
	// Cursor is that of the last batch stored, and empty on the first update.
	Cursor string
	// Get returns the stored documents with the given IDs, so that a source can append new
	// comments to existing ones.
	Get func(ctx context.Context, ids []string) ([]Document, error)
}

// A Batch is a part of a source's changes. It is stored before the next is
// read, so an interrupted update resumes after it.
type Batch struct {
	// Documents are new or possibly changed. Unchanged ones are detected by digest and skipped.
	Documents []Document
	// Deleted are the IDs of documents that no longer exist.
	Deleted []string
	// Present, if not empty, lists every ID in the source, and all its other documents are
	// deleted. Set it only after a complete listing.
	Present []string
	// Empty reports that a complete listing found no document, so all stored
	// documents of the source are deleted.
	Empty bool
	// Cursor is the position to resume from once this batch is stored.
	Cursor string
}

// Documents is an in-memory source that yields one batch.
type Documents []Document

// Name implements [Source].
func (Documents) Name() string { return "documents" }

// Changes implements [Source].
func (d Documents) Changes(context.Context, SourceState) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) { yield(Batch{Documents: d}, nil) }
}

// escapeInvalidUTF8 percent-encodes the invalid bytes of a name, which JSON and Qdrant
// would replace. Two file names may differ only in such bytes.
func escapeInvalidUTF8(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	var valid strings.Builder
	for i, r := range name {
		if r == utf8.RuneError && !strings.HasPrefix(name[i:], string(r)) {
			fmt.Fprintf(&valid, "%%%02X", name[i])
		} else {
			valid.WriteRune(r)
		}
	}
	return valid.String()
}

func (b Batch) escapeIDs() Batch {
	b.Deleted = mapSlice(b.Deleted, escapeInvalidUTF8)
	b.Present = mapSlice(b.Present, escapeInvalidUTF8)
	b.Documents = mapSlice(b.Documents, func(d Document) Document {
		d.ID = escapeInvalidUTF8(d.ID)
		return d
	})
	return b
}
