package retrieval

import (
	"context"
	"slices"

	"example.com/culprit/retrieval/internal/rank"
	"example.com/culprit/retrieval/store"
)

// maxDuplicateChain limits the length of a chain of duplicates, which may be a cycle.
const maxDuplicateChain = 4

// resolveOriginal follows DuplicateOf from d, while the next document is in known and
// precedes the query's cutoff.
func (q Query) resolveOriginal(d Document, known map[string]Document) Document {
	for range maxDuplicateChain {
		next, ok := known[d.DuplicateOf]
		if !ok || !q.IsBeforeCutoff(next.Created) {
			break
		}
		d = next
	}
	return d
}

// fetchOriginals returns the original of each document, and fetches those that are not in docs.
func fetchOriginals(ctx context.Context, st store.Store, q Query, docs []Document) ([]Document, error) {
	known := make(map[string]Document, len(docs))
	for _, d := range docs {
		known[d.ID] = d
	}
	for hop, latest := 0, docs; hop < maxDuplicateChain; hop++ {
		var missingIDs []string
		for _, d := range latest {
			if _, ok := known[d.DuplicateOf]; !ok && d.DuplicateOf != "" && !slices.Contains(missingIDs, d.DuplicateOf) {
				missingIDs = append(missingIDs, d.DuplicateOf)
			}
		}
		found, err := fetchDocuments(ctx, st, missingIDs)
		if err != nil {
			return nil, err
		}
		latest = nil
		for _, s := range found {
			known[s.Document.ID] = s.Document
			latest = append(latest, s.Document)
		}
	}
	resolved := make([]Document, len(docs))
	for i, d := range docs {
		resolved[i] = q.resolveOriginal(d, known)
	}
	return resolved, nil
}

func (c *Candidates) mergeDuplicates(r rank.Ranking) rank.Ranking {
	return r.MergeDuplicates(func(row int) string { return c.Originals[row].ID })
}
