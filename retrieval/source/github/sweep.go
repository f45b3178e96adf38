package github

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"example.com/culprit/internal/githubapi"
)

// maxSweepPages limits the pages that one update checks for deletions.
const maxSweepPages = 20

// sweepDeleted detects deleted and transferred issues, which no listing of changes
// reports. Each update lists the next range of issues in order of creation. A stored issue
// that is not listed is deleted only after GitHub confirms it.
func (u *updater) sweepDeleted(ctx context.Context) error {
	var (
		listed        = map[int]bool{}
		repositoryURL string
		query         = cmp.Or(u.cursor.SweepQuery,
			fmt.Sprintf("state=all&sort=created&direction=asc&per_page=%d", pageSize))
		end = u.cursor.Swept
	)
	for pages := 0; pages < maxSweepPages && query != ""; pages++ {
		page, next, err := fetchPage[[]issue](ctx, u.repository, u.formatPath("issues?%s", query))
		if err == nil && len(page) == 0 && pages == 0 && u.cursor.SweepQuery == "" {
			return u.sweepEmptyRepository(ctx)
		}
		if githubapi.GetStatusCode(err) == http.StatusUnprocessableEntity || (err == nil && len(page) == 0) {
			// The saved cursor is no longer valid, or the page is empty.
			u.cursor.SweepQuery = ""
			u.cursor.Swept = 0
			return nil
		} else if err != nil {
			return err
		}
		if err := u.addIssues(ctx, page); err != nil {
			return err
		}
		for _, item := range page {
			listed[item.Number] = true
			repositoryURL = item.RepositoryURL
		}
		// An issue that was transferred in has a new number and an old date.
		lastIssues := page[max(0, len(page)-3):]
		lowest := slices.MinFunc(lastIssues, func(a, b issue) int { return a.Number - b.Number })
		end = max(end, lowest.Number)
		_, query, _ = strings.Cut(next, "?")
	}
	if query == "" {
		end = u.cursor.Highest
	}
	if err := u.deleteMissing(ctx, u.cursor.Swept+1, end, listed, repositoryURL); err != nil {
		return err
	}
	u.cursor.SweepQuery = query
	u.cursor.Swept = end
	if query == "" {
		u.cursor.Swept = 0
	}
	return nil
}

// sweepEmptyRepository checks every stored issue after GitHub listed none.
func (u *updater) sweepEmptyRepository(ctx context.Context) error {
	// A renamed repository has a URL other than the one that is requested.
	repository, _, err := fetchPage[struct{ URL string }](ctx, u.repository, "repos/"+u.name)
	if err != nil || repository.URL == "" {
		return nil //nolint:nilerr // without the URL, no issue can be confirmed as transferred
	}
	return u.deleteMissing(ctx, 1, u.cursor.Highest, nil, repository.URL)
}

// deleteMissing requests each stored issue from first to last that was not listed, and
// deletes it if it no longer exists at repositoryURL.
func (u *updater) deleteMissing(ctx context.Context, first, last int, listed map[int]bool, repositoryURL string) error {
	var unlisted []int
	for number := first; number <= last; number++ {
		if !listed[number] {
			unlisted = append(unlisted, number)
		}
	}
	for numbers := range slices.Chunk(unlisted, 10*pageSize) {
		known, err := u.loadDocuments(ctx, numbers)
		if err != nil {
			return err
		}
		for _, number := range slices.Sorted(maps.Keys(known)) {
			// A transferred issue redirects to its new repository.
			found, _, err := fetchPage[issue](ctx, u.repository, u.formatPath("issues/%d", number))
			if isDeletedStatus(err) ||
				(err == nil && found.RepositoryURL != "" && found.RepositoryURL != repositoryURL) {
				delete(u.pending, number)
				delete(u.commentCounts, number)
				u.deleted = append(u.deleted, u.formatID(number))
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

func isDeletedStatus(err error) bool {
	return githubapi.GetStatusCode(err) == http.StatusGone || githubapi.GetStatusCode(err) == http.StatusNotFound
}
