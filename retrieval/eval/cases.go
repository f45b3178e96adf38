// Package eval measures the ranking quality of each stage of a search on labelled queries.
package eval

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/culprit/retrieval"
)

// A Case is a query and its relevant documents.
type Case struct {
	ID    string
	Query retrieval.Query
	// Relevant maps the ID of each relevant document to a positive grade.
	Relevant map[string]float64
}

func toCase(d retrieval.Document) Case {
	return Case{ID: d.ID, Query: retrieval.Query{Title: d.Title, Text: d.Text, Before: d.Created}}
}

// checkRelevantIndexed detects labels for another corpus, which would count as
// misses. It fails if no case has a relevant document in the index, and calls
// warn if only some have.
func checkRelevantIndexed(ctx context.Context, ix *retrieval.Index, cases []Case, warn func(string)) error {
	indexed := map[string]bool{}
	if err := ix.ForEachDocument(ctx, func(d retrieval.Document) { indexed[d.ID] = true }); err != nil {
		return err
	}
	var missingIDs []string
	for _, c := range cases {
		ids := slices.Sorted(maps.Keys(c.Relevant))
		if len(ids) > 0 && !slices.ContainsFunc(ids, func(id string) bool { return indexed[id] }) {
			missingIDs = append(missingIDs, ids[0])
		}
	}
	if len(missingIDs) == 0 {
		return nil
	}
	err := fmt.Errorf("index has no relevant document for %d of %d queries; document %q is missing",
		len(missingIDs), len(cases), missingIDs[0])
	if len(missingIDs) == len(cases) {
		return err
	}
	if warn != nil {
		warn(err.Error())
	}
	return nil
}

// ListDuplicateCases returns a case for each closed duplicate in the index that
// has an older original. The query has the duplicate's creation time and no comments.
func ListDuplicateCases(ctx context.Context, ix *retrieval.Index) ([]Case, error) {
	duplicates, err := ix.Internals().ListDuplicates(ctx)
	var cases []Case
	for _, duplicate := range duplicates {
		c := toCase(duplicate)
		c.Relevant = map[string]float64{duplicate.DuplicateOf: 1}
		cases = append(cases, c)
	}
	slices.SortFunc(cases, func(result, b Case) int { return strings.Compare(result.ID, b.ID) })
	return cases, err
}
