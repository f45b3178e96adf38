package github

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/source/internal/feed"
)

const (
	// flushPages is the number of pages in a batch. An issue whose comments are in the
	// same batch is indexed once.
	flushPages = 50
	maxLookups = 100
	// maxCloserLookups is a separate limit, because many outside contributors close their own issues.
	maxCloserLookups = 20
	// listingOverlap covers changes that appear in GitHub's listings late.
	listingOverlap = time.Minute
)

// A cursor is the position in each listing.
type cursor struct {
	Issues   time.Time `json:"issues,omitzero"`
	Comments time.Time `json:"comments,omitzero"`
	// Highest is the highest issue number seen.
	Highest int `json:"highest,omitempty"`
	// SweepQuery is the query of the sweep's next page. Issue numbers up to Swept have been checked.
	SweepQuery string `json:"sweep_query,omitempty"`
	Swept      int    `json:"swept,omitempty"`
}

// An updater holds the state of one pass over a repository's changes.
type updater struct {
	converter
	getStored func(ctx context.Context, ids []string) ([]retrieval.Document, error)
	emit      feed.Emit
	cursor    cursor
	// pending and deleted form the next batch. Until it is flushed, a document's
	// DuplicateOf comes only from its close event.
	pending   map[int]*retrieval.Document
	deleted   []string
	pageCount int
	// commentCounts has the number of comments that GitHub reports for each listed issue.
	commentCounts map[int]int
	// duplicates are the pending issues that were listed as closed as such.
	duplicates        map[int]bool
	closerPermissions *permissionChecker
	// closureErr is the error of the query for their originals, if it failed.
	closureErr error
}

func newUpdater(repo repository, since retrieval.SourceState, emit feed.Emit) *updater {
	u := &updater{
		converter: newConverter(repo, maxLookups), getStored: since.Get, emit: emit,
		pending: map[int]*retrieval.Document{}, commentCounts: map[int]int{},
		duplicates: map[int]bool{}, closerPermissions: newPermissionChecker(repo, maxCloserLookups),
	}
	if json.Unmarshal([]byte(since.Cursor), &u.cursor) != nil {
		u.cursor = cursor{}
	}
	return u
}

func (u *updater) run(ctx context.Context) error {
	first := u.cursor.Issues.IsZero()
	if err := readSince(ctx, u, "issues?state=all&", &u.cursor.Issues, u.addIssues); err != nil {
		return err
	}
	if err := readSince(ctx, u, "issues/comments?", &u.cursor.Comments, u.addComments); err != nil {
		return err
	}
	if err := u.reconcileComments(ctx); err != nil || first {
		return err
	}
	if err := u.sweepDeleted(ctx); err != nil {
		return err
	}
	return u.reconcileComments(ctx)
}

// readSince passes each page of changes since watermark to add, and advances watermark.
//
// It pages by timestamp where possible. Page numbers skip an item if an earlier one is
// edited meanwhile, and GitHub rejects high ones. Link headers are used if a whole page
// has one timestamp.
func readSince[T interface{ getUpdateTime() time.Time }](
	ctx context.Context, u *updater, listing string, watermark *time.Time, add func(context.Context, []T) error,
) error {
	pathSince := func(since time.Time) string {
		path := u.formatPath("%ssort=updated&direction=asc&per_page=%d", listing, pageSize)
		if since.Unix() <= 0 {
			return path
		}
		return path + "&since=" + since.UTC().Format(time.RFC3339)
	}
	for path := pathSince(watermark.Add(-listingOverlap)); path != ""; {
		page, next, err := fetchPage[[]T](ctx, u.repository, path)
		if err != nil || len(page) == 0 {
			return err
		}
		if err := add(ctx, page); err != nil {
			return err
		}
		if last := page[len(page)-1].getUpdateTime(); last.After(*watermark) {
			*watermark = last
			if next != "" && len(page) == pageSize && last.Sub(page[pageSize-10].getUpdateTime()) > time.Second {
				next = pathSince(last.Add(-time.Second))
			}
		}
		if err := u.countPage(ctx); err != nil {
			return err
		}
		path = next
	}
	return nil
}

func (u *updater) addIssues(ctx context.Context, issues []issue) error {
	var numbers []int
	for _, item := range issues {
		u.cursor.Highest = max(u.cursor.Highest, item.Number)
		numbers = append(numbers, item.Number)
	}
	known, err := u.loadDocuments(ctx, numbers)
	if err != nil {
		return err
	}
	for _, item := range issues {
		if !item.isIndexable() {
			continue
		}
		doc := u.toDocument(ctx, &item)
		old := known[item.Number]
		if old != nil && item.Comments > 0 {
			doc.Comments = old.Comments
		}
		delete(u.duplicates, item.Number)
		if item.isClosedAsDuplicate() {
			u.duplicates[item.Number] = true
			if old != nil {
				doc.DuplicateOf = old.DuplicateOf
			}
		}
		u.pending[item.Number] = doc
		u.commentCounts[item.Number] = item.Comments
	}
	return nil
}

func (u *updater) addComments(ctx context.Context, comments []comment) error {
	var numbers []int
	for _, item := range comments {
		numbers = append(numbers, item.getIssueNumber())
	}
	known, err := u.loadDocuments(ctx, numbers)
	if err != nil {
		return err
	}
	for _, item := range comments {
		if doc := known[item.getIssueNumber()]; doc != nil {
			u.addComment(ctx, doc, &item)
			u.pending[item.getIssueNumber()] = doc
		}
	}
	return nil
}

// reconcileComments fetches all comments of each issue whose count differs from GitHub's.
// That detects deleted comments, which no listing reports, and those that a pull request
// received before it was merged.
func (u *updater) reconcileComments(ctx context.Context) error {
	defer clear(u.commentCounts)
	for numbers := range slices.Chunk(slices.Sorted(maps.Keys(u.commentCounts)), pageSize) {
		known, err := u.loadDocuments(ctx, numbers)
		if err != nil {
			return err
		}
		for _, number := range numbers {
			if doc := known[number]; doc != nil && len(doc.Comments) != u.commentCounts[number] {
				if err := u.rereadComments(ctx, number, *doc); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (u *updater) rereadComments(ctx context.Context, number int, doc retrieval.Document) error {
	doc.Comments = nil
	for path := u.formatPath("issues/%d/comments?per_page=%d", number, pageSize); path != ""; {
		page, next, err := fetchPage[[]comment](ctx, u.repository, path)
		if isDeletedStatus(err) {
			return nil // It was deleted just now, which the sweep will confirm.
		} else if err != nil {
			return err
		}
		for _, item := range page {
			u.addComment(ctx, &doc, &item)
		}
		path = next
	}
	if len(doc.Comments) > 0 {
		u.pending[number] = &doc
	}
	return u.countPage(ctx)
}

// loadDocuments returns the current version of each issue that is pending or stored.
func (u *updater) loadDocuments(ctx context.Context, numbers []int) (map[int]*retrieval.Document, error) {
	known := map[int]*retrieval.Document{}
	missing := map[string]int{}
	for _, number := range numbers {
		if doc := u.pending[number]; doc != nil {
			known[number] = doc
		} else {
			missing[u.formatID(number)] = number
		}
	}
	if len(missing) == 0 {
		return known, nil
	}
	stored, err := u.getStored(ctx, slices.Collect(maps.Keys(missing)))
	for _, doc := range stored {
		if doc.DuplicateOf == u.formatID(u.findOriginal(&doc)) {
			doc.DuplicateOf = "" // it follows the comments, which may change
		}
		if doc.Source == u.Name() {
			known[missing[doc.ID]] = &doc
		}
	}
	return known, err
}

func (u *updater) countPage(ctx context.Context) error {
	u.pageCount++
	if u.pageCount%flushPages != 0 {
		return nil
	}
	return u.flush(ctx)
}

func (u *updater) flush(ctx context.Context) error {
	if u.cursor == (cursor{}) && len(u.pending) == 0 {
		return nil
	}
	position, err := json.Marshal(u.cursor)
	if err != nil {
		return err
	}
	if u.closureErr == nil {
		u.closureErr = u.closerPermissions.resolveClosures(ctx, u.pending, slices.Sorted(maps.Keys(u.duplicates)))
	}
	clear(u.duplicates)
	batch := retrieval.Batch{Documents: u.finishDocuments(u.pending), Deleted: u.deleted, Cursor: string(position)}
	u.pending = map[int]*retrieval.Document{}
	u.deleted = nil
	return u.emit(batch)
}
