package github

import (
	"cmp"
	"context"
	"iter"
	"sync"
	"time"

	"example.com/culprit/internal/githubapi"
	"example.com/culprit/internal/quota"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/source/internal/feed"
)

const (
	// maxNewestPages is the page limit for issues, and also for comments.
	maxNewestPages   = 10
	maxNewestLookups = 3
	newestTimeout    = 20 * time.Second
)

// Newest returns the source for a repository's 1,000 most recently active
// issues and pull requests, and its 1,000 latest comments. It makes at most 23
// requests in 20 seconds. When one fails, it yields what it has, then the error.
func Newest(client *githubapi.Client, name string) (retrieval.Source, error) {
	repo, err := newRepository(client, name, quota.EphemeralIndex)
	if err != nil {
		return nil, err
	}
	return &newestSource{repo}, nil
}

type newestSource struct{ repository }

func (n *newestSource) Changes(ctx context.Context, _ retrieval.SourceState) iter.Seq2[retrieval.Batch, error] {
	return feed.Batches(func(emit feed.Emit) error {
		ctx, cancel := context.WithTimeout(ctx, newestTimeout)
		defer cancel()
		var (
			comments    []comment
			commentsErr error
			workers     sync.WaitGroup
		)
		workers.Go(func() { comments, commentsErr = fetchLatest[comment](ctx, n.repository, "issues/comments?") })
		issues, issuesErr := fetchLatest[issue](ctx, n.repository, "issues?state=all&")
		workers.Wait()

		// The query for the newest duplicates replaces one permission lookup.
		var duplicates []int
		for _, item := range issues {
			if item.isClosedAsDuplicate() && len(duplicates) < githubapi.ClosuresPerQuery {
				duplicates = append(duplicates, item.Number)
			}
		}
		convert := newConverter(n.repository, maxNewestLookups-min(1, len(duplicates)))
		docs := map[int]*retrieval.Document{}
		for _, item := range issues {
			if item.isIndexable() {
				docs[item.Number] = convert.toDocument(ctx, &item)
			}
		}
		for _, item := range comments {
			if doc := docs[item.getIssueNumber()]; doc != nil {
				convert.addComment(ctx, doc, &item)
			}
		}
		// If the query fails, duplicates are indexed without their originals.
		_ = convert.permissions.resolveClosures(ctx, docs, duplicates)
		emitErr := emit(retrieval.Batch{Documents: convert.finishDocuments(docs)})
		return cmp.Or(emitErr, n.wrapError(cmp.Or(issuesErr, commentsErr)))
	})
}

// fetchLatest returns the most recently updated items of a listing, up to the first error.
func fetchLatest[T any](ctx context.Context, r repository, listing string) ([]T, error) {
	var all []T
	path := r.formatPath("%ssort=updated&direction=desc&per_page=%d", listing, pageSize)
	for pages := 0; pages < maxNewestPages && path != ""; pages++ {
		page, next, err := fetchPage[[]T](ctx, r, path)
		if err != nil {
			return all, err
		}
		all = append(all, page...)
		path = next
	}
	return all, nil
}
