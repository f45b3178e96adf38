// Package source has the access control that applies to every source of documents. Each
// kind of source is a subpackage.
package source

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/source/internal/feed"
)

// Shareable returns src with Shareable set on all of its documents. If the value differs
// from that of the last update, the source is read again from its start, so that unchanged
// documents are updated too.
func Shareable(src retrieval.Source, shareable bool) retrieval.Source {
	return &shareableSource{src, shareable}
}

type shareableSource struct {
	retrieval.Source
	shareable bool
}

// shareableCursorPrefix starts the cursors of a shareable source.
const shareableCursorPrefix = "shareable:"

func (m *shareableSource) Changes(ctx context.Context, since retrieval.SourceState) iter.Seq2[retrieval.Batch, error] {
	var wasShareable bool
	since.Cursor, wasShareable = strings.CutPrefix(since.Cursor, shareableCursorPrefix)
	if wasShareable != m.shareable {
		since.Cursor = ""
	}
	return mapBatches(m.Source.Changes(ctx, since), func(batch *retrieval.Batch) error {
		for i := range batch.Documents {
			batch.Documents[i].Shareable = m.shareable
		}
		if m.shareable {
			batch.Cursor = shareableCursorPrefix + batch.Cursor
		}
		return nil
	})
}

// Guard returns src for an index that all readers of repository can read. For a document
// that is neither from repository nor shareable it calls allow. An error from allow stops
// the source before the batch is stored.
func Guard(src retrieval.Source, repository string, allow func() error) retrieval.Source {
	return &guardedSource{src, repository, allow}
}

type guardedSource struct {
	retrieval.Source
	repository string
	allow      func() error
}

func (g *guardedSource) Changes(ctx context.Context, since retrieval.SourceState) iter.Seq2[retrieval.Batch, error] {
	return mapBatches(g.Source.Changes(ctx, since), func(batch *retrieval.Batch) error {
		for _, doc := range batch.Documents {
			if isOwn := doc.Repository != "" && strings.EqualFold(doc.Repository, g.repository); isOwn || doc.Shareable {
				continue
			}
			if err := g.allow(); err != nil {
				return fmt.Errorf("refused %q, which is from outside the repository: %w", doc.ID, err)
			}
		}
		return nil
	})
}

// mapBatches passes each batch through visit, which may modify it or return an error.
func mapBatches(
	batches iter.Seq2[retrieval.Batch, error], visit func(*retrieval.Batch) error,
) iter.Seq2[retrieval.Batch, error] {
	return feed.Batches(func(emit feed.Emit) error {
		for batch, err := range batches {
			if err != nil {
				return err
			}
			if err := visit(&batch); err != nil {
				return err
			}
			if err := emit(batch); err != nil {
				return err
			}
		}
		return nil
	})
}
