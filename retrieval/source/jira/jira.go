// Package jira indexes the issues that a JQL query finds, on Jira Cloud or Data
// Center. It leaves out restricted issues and comments.
package jira

import (
	"context"
	"errors"
	"iter"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/source/internal/feed"
	"example.com/culprit/retrieval/source/internal/pins"
)

const (
	batchSize = 100
	// searchLag covers the indexing delay of Jira's search, and clock skew.
	searchLag = 15 * time.Minute
)

var orderByClause = regexp.MustCompile(`(?i)(^|\s)order\s+by\s+(?:[^"']|"[^"]*"|'[^']*')*$`)

// New returns the source for the issues that jql selects on site. It calls warn if there are none.
func New(site Site, jql string, warn func(format string, args ...any)) (retrieval.Source, error) {
	c, err := newClient(site)
	if err != nil {
		return nil, err
	}
	// The query's own order could change between pages.
	jql = strings.TrimSpace(orderByClause.ReplaceAllString(jql, ""))
	if jql == "" {
		return nil, errors.New(`JQL query is empty, expected a filter such as "project = KEY"`)
	}
	return &querySource{c, jql, warn}, nil
}

type querySource struct {
	*client
	jql  string
	warn func(format string, args ...any)
}

func (q *querySource) Name() string { return "jira:" + q.base.Host + q.base.Path + ":" + q.jql }

// Changes lists every issue's key and time, then fetches those that are new or
// changed. Only a whole listing shows what was deleted or hidden, and comparing
// times here avoids JQL's dates, which are in the account's own zone.
func (q *querySource) Changes(ctx context.Context, since retrieval.SourceState) iter.Seq2[retrieval.Batch, error] {
	return feed.Batches(func(emit feed.Emit) error {
		indexedUntil := time.Now().Add(-searchLag)
		listing := url.Values{"jql": {q.jql + " ORDER BY created ASC, key ASC"}, "fields": {listedFields}}
		listed, isConsistent, err := q.searchIssues(ctx, listing)
		if err != nil {
			return err
		}
		if len(listed) == 0 {
			q.warn("Jira found no issues for query %q; check the query and the token's permissions", q.jql)
			// Jira also returns an empty list for a token that has expired.
			if !isConsistent || !q.isAuthenticated(ctx) {
				return nil
			}
			return emit(retrieval.Batch{Empty: true, Cursor: since.Cursor})
		}
		// Deletions are emitted first, so that a later error cannot delay them.
		deletions, visible := buildDeletionBatch(listed, isConsistent)
		deletions.Cursor = since.Cursor
		if err := emit(deletions); err != nil {
			return err
		}
		// A cursor that is empty or unreadable gives the zero time.
		watermark, _ := time.Parse(time.RFC3339Nano, since.Cursor)
		changed, err := filterChangedSince(ctx, visible, watermark, since)
		if err != nil {
			return err
		}
		browseURL, err := q.getBrowseURL(ctx)
		if err != nil {
			return err
		}
		for issues := range slices.Chunk(changed, batchSize) {
			batch, err := q.fetchIssues(ctx, issues, browseURL)
			if err != nil {
				return err
			}
			lastUpdate := issues[len(issues)-1].Fields.Updated.at
			reached := slices.MinFunc([]time.Time{lastUpdate, indexedUntil}, time.Time.Compare)
			if reached.After(watermark) {
				watermark = reached
			}
			batch.Cursor = watermark.UTC().Format(time.RFC3339Nano)
			if err := emit(batch); err != nil {
				return err
			}
		}
		return nil
	})
}

// buildDeletionBatch returns the batch that deletes the restricted and unlisted issues,
// and the unrestricted issues.
func buildDeletionBatch(listed []issue, isConsistent bool) (batch retrieval.Batch, visible []issue) {
	seen := map[string]bool{}
	for _, found := range listed {
		switch {
		case seen[found.Key]:
		case found.isRestricted():
			batch.Deleted = append(batch.Deleted, found.Key)
		default:
			visible = append(visible, found)
			if isConsistent {
				batch.Present = append(batch.Present, found.Key)
			}
		}
		seen[found.Key] = true
	}
	return batch, visible
}

// filterChangedSince returns the issues that changed at or after mark or are not
// stored, oldest change first.
func filterChangedSince(
	ctx context.Context, listed []issue, watermark time.Time, since retrieval.SourceState,
) ([]issue, error) {
	var changed []issue
	for issues := range slices.Chunk(listed, 10*batchSize) {
		var keys []string
		for _, found := range issues {
			keys = append(keys, found.Key)
		}
		docs, err := since.Get(ctx, keys)
		if err != nil {
			return nil, err
		}
		stored := map[string]bool{}
		for _, doc := range docs {
			stored[doc.ID] = true
		}
		for _, found := range issues {
			if !stored[found.Key] || !found.Fields.Updated.at.Before(watermark) {
				changed = append(changed, found)
			}
		}
	}
	slices.SortStableFunc(changed, func(a, b issue) int { return a.Fields.Updated.at.Compare(b.Fields.Updated.at) })
	return changed, nil
}

// fetchIssues fetches all fields of the listed issues.
func (q *querySource) fetchIssues(ctx context.Context, listed []issue, browseURL string) (retrieval.Batch, error) {
	var ids []string
	requested := map[string]bool{}
	for _, found := range listed {
		ids = append(ids, found.ID)
		requested[found.Key] = true
	}
	request := url.Values{"jql": {"id in (" + strings.Join(ids, ",") + ") ORDER BY key ASC"}, "fields": {allFields}}
	if !q.isCloud {
		// Otherwise one issue that was deleted since the listing fails the search.
		request.Set("validateQuery", "false")
	}
	issues, _, err := q.searchIssues(ctx, request)
	if err != nil {
		return retrieval.Batch{}, err
	}
	var batch retrieval.Batch
	for _, found := range issues {
		switch {
		case !requested[found.Key]:
			// The issue moved to another project since the listing, or is listed twice.
		case found.isRestricted():
			batch.Deleted = append(batch.Deleted, found.Key)
		default:
			doc, err := q.toDocument(ctx, &found, browseURL)
			if err != nil {
				return retrieval.Batch{}, err
			}
			batch.Documents = append(batch.Documents, doc)
		}
		delete(requested, found.Key)
	}
	return batch, nil
}

func (q *querySource) toDocument(ctx context.Context, input *issue, browseURL string) (retrieval.Document, error) {
	comments := input.Fields.Comment.Comments
	// A search truncates long comment lists, and on Data Center does not mark internal notes.
	total := input.Fields.Comment.Total
	if total > len(comments) || (total > 0 && !q.isCloud && input.Fields.Project.Type == "service_desk") {
		var err error
		if comments, err = q.fetchComments(ctx, input.Key); err != nil {
			return retrieval.Document{}, err
		}
	}
	doc := retrieval.Document{
		ID:          input.Key,
		Source:      q.Name(),
		Kind:        retrieval.Issue,
		Title:       input.Fields.Summary,
		Text:        string(input.Fields.Description),
		URL:         browseURL + "/browse/" + url.PathEscape(input.Key),
		State:       input.getState(),
		Labels:      input.Fields.Labels,
		Created:     input.Fields.Created.at,
		DuplicateOf: input.findOriginal(),
	}
	for _, c := range comments {
		if !c.isRestricted() {
			doc.Comments = append(doc.Comments, retrieval.Comment{ID: c.ID, Text: string(c.Body), Created: c.Created.at})
		}
	}
	// A label can allow pins, and a component of that name must not.
	doc.Pins = pins.ExtractTrusted(&doc)
	for _, component := range input.Fields.Components {
		doc.Labels = append(doc.Labels, component.Name)
	}
	return doc, nil
}
