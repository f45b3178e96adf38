package jira

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
)

// maxPages bounds a listing whose paging never ends.
const maxPages = 20_000

// searchIssues returns every issue that query selects. isConsistent is false if the
// listing was incomplete or its total changed between pages, so that issues may be
// missing.
func (c *client) searchIssues(ctx context.Context, query url.Values) (issues []issue, isConsistent bool, err error) {
	// The server may shorten a page.
	query.Set("maxResults", "1000")
	path := "search"
	if c.isCloud {
		path = "search/jql"
	}
	tokens := map[string]bool{}
	totals := map[int]bool{}
	for range maxPages {
		var page struct {
			Issues []issue `json:"issues"`
			Total  int     `json:"total"`
			Next   string  `json:"nextPageToken"`
			IsLast *bool   `json:"isLast"`
		}
		if err := c.get(ctx, path, query, &page); err != nil {
			return nil, false, err
		}
		issues = append(issues, page.Issues...)
		totals[page.Total] = true
		switch {
		case page.Issues == nil:
			return nil, false, fmt.Errorf("response from %s is not a list of issues", c.URL)
		case c.isCloud && page.Next == "":
			return issues, page.IsLast == nil || *page.IsLast, nil
		case c.isCloud && tokens[page.Next]:
			return nil, false, fmt.Errorf("%s repeats a page of the search", c.URL)
		case c.isCloud:
			tokens[page.Next] = true
			query.Set("nextPageToken", page.Next)
		case len(issues) >= page.Total || len(page.Issues) == 0:
			return issues, len(totals) == 1 && len(issues) == page.Total, nil
		default:
			query.Set("startAt", strconv.Itoa(len(issues)))
		}
	}
	return nil, false, fmt.Errorf("search of %s exceeds %d pages; use a narrower query", c.URL, maxPages)
}

// fetchComments returns all of an issue's comments, with their properties.
func (c *client) fetchComments(ctx context.Context, key string) ([]comment, error) {
	var all []comment
	for range maxPages {
		var page commentPage
		query := url.Values{"startAt": {strconv.Itoa(len(all))}, "maxResults": {"100"}, "expand": {"properties"}}
		if err := c.get(ctx, "issue/"+url.PathEscape(key)+"/comment", query, &page); err != nil {
			return nil, err
		}
		all = append(all, page.Comments...)
		if len(all) >= page.Total || len(page.Comments) == 0 {
			break
		}
	}
	return all, nil
}
