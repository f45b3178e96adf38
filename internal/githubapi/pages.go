package githubapi

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"regexp"
)

var nextLinkPattern = regexp.MustCompile(`<([^>]+)>;\s*rel="next"`)

// GetPage returns one page of a listing, and the URL of the next if there is one.
func GetPage[T any](ctx context.Context, c *Client, path string) (page T, nextURL string, err error) {
	fetched, err := revalidatePage(ctx, c, path, cachedPage[T]{})
	return fetched.content, fetched.nextURL, err
}

type cachedPage[T any] struct {
	etag    string
	content T
	nextURL string
}

// revalidatePage returns cached if its ETag is still current, which costs no quota.
func revalidatePage[T any](ctx context.Context, c *Client, path string, cached cachedPage[T]) (cachedPage[T], error) {
	var page cachedPage[T]
	request, err := c.api.NewRequest(http.MethodGet, path, nil)
	if err != nil {
		return page, fmt.Errorf("GET %s: %w", path, err)
	}
	if cached.etag != "" {
		request.Header.Set("If-None-Match", cached.etag)
	}
	response, err := c.send(ctx, request, &page.content)
	if GetStatusCode(err) == http.StatusNotModified {
		return cached, nil
	}
	if err != nil {
		return page, err
	}
	page.etag = response.Header.Get("ETag")
	if link := nextLinkPattern.FindStringSubmatch(response.Header.Get("Link")); link != nil {
		page.nextURL = link[1]
	}
	return page, nil
}

// An etagCache holds pages by URL. An ETag covers a page's body but not its Link
// header, so only a listing whose body states its length may be cached.
type etagCache[T any] map[string]cachedPage[T]

// listPages yields each page of the listing at path. It follows the Link header,
// because GitHub refuses high page numbers. The cache may be nil.
func listPages[T any](ctx context.Context, c *Client, path string, cache etagCache[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		visited := map[string]bool{}
		for path != "" && !visited[path] {
			visited[path] = true
			page, err := revalidatePage(ctx, c, path, cache[path])
			if err == nil && cache != nil {
				cache[path] = page
			}
			if !yield(page.content, err) || err != nil {
				return
			}
			path = page.nextURL
		}
	}
}

// listAll concatenates the pages of a listing until it has at least limit items.
func listAll[T any](ctx context.Context, c *Client, path string, limit int) ([]T, error) {
	var items []T
	for page, err := range listPages[[]T](ctx, c, path, nil) {
		if err != nil {
			return nil, err
		}
		items = append(items, page...)
		if len(items) >= limit {
			break
		}
	}
	return items, nil
}
