package retrieval

import (
	"context"
	"slices"
	"strings"

	"example.com/culprit/retrieval/internal/rank"
	"example.com/culprit/retrieval/store"
)

// Candidates are the documents that the retrievers found for a query, before ranking. See
// [Internals]. Their labels, pins and terms are shared with other searches, and must not
// be modified.
type Candidates struct {
	// Query is redacted and truncated.
	Query Query
	// Documents are in the order of the pool's candidates.
	Documents []Document
	Pool      *rank.Pool
	// Originals has the document to report for each candidate: the original of a closed
	// duplicate, and otherwise the candidate itself.
	Originals []Document

	pinnedIDs []string
}

// findCandidates runs the retrievers for a query.
func (ix *Index) findCandidates(ctx context.Context, q Query) (*Candidates, error) {
	v, err := ix.getSnapshot(ctx)
	if err != nil {
		return nil, err
	}
	if len(q.Text) > maxQueryBytes && q.Failures == nil {
		ix.warnf("query is truncated to %d KiB; for a whole log, use culprit analyze --index", maxQueryBytes>>10)
	}
	q = q.normalize(ix.opts.Redactor)
	pool, ids, err := ix.runRetrievers(ctx, v, q)
	if err != nil {
		return nil, err
	}
	c := &Candidates{Pool: pool, Query: q, pinnedIDs: matchPinnedDocuments(q, v.pinned)}
	if err := c.loadDocuments(ctx, v, append(ids, c.pinnedIDs...)); err != nil {
		return nil, err
	}
	c.Originals, err = fetchOriginals(ctx, v.store, q, c.Documents)
	for row, d := range c.Originals {
		pool.Candidates[row].Original = d.ID
	}
	return c, err
}

// loadDocuments fetches the documents with the given IDs, sorted by ID.
func (c *Candidates) loadDocuments(ctx context.Context, v *searchSnapshot, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	slices.Sort(ids)
	found, err := v.store.Get(ctx, slices.Compact(ids))
	if err != nil {
		return err
	}
	slices.SortFunc(found, func(a, b store.Record) int { return strings.Compare(a.ID, b.ID) })
	c.Documents = make([]Document, len(found))
	c.Pool.Candidates = make([]rank.Candidate, len(found))
	return runInParallel(len(found), func(i int) error {
		cached, err := v.cache.getDocument(found[i])
		if err != nil {
			return err
		}
		d, subject := cached.getAsOfQuery(c.Query)
		c.Documents[i] = d
		c.Pool.Candidates[i] = rank.Candidate{
			ID:       d.ID,
			RawTitle: d.Title,
			Content:  subject,
			Created:  d.Created,
			State:    d.State,
			Vectors:  found[i].Dense,
		}
		return nil
	})
}
