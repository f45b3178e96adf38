// Package github indexes a repository's issues and merged pull requests, with
// their comments.
package github

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"example.com/culprit/internal/githubapi"
	"example.com/culprit/internal/quota"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/source/internal/feed"
)

// pageSize is GitHub's maximum page size.
const pageSize = 100

// New returns the source for a whole repository, named as OWNER/REPO. Near the quota's
// reserve, an update stops and calls warn, and the next one resumes.
func New(client *githubapi.Client, name string, warn func(format string, args ...any)) (retrieval.Source, error) {
	repo, err := newRepository(client, name, quota.Indexing)
	if err != nil {
		return nil, err
	}
	return &issueSource{repo, warn}, nil
}

type issueSource struct {
	repository
	warn func(format string, args ...any)
}

func (t *issueSource) Changes(ctx context.Context, since retrieval.SourceState) iter.Seq2[retrieval.Batch, error] {
	return feed.Batches(func(emit feed.Emit) error {
		u := newUpdater(t.repository, since, emit)
		err := u.run(ctx)
		// What was read before a failure is kept.
		if err := u.flush(ctx); err != nil {
			return err
		}
		if u.closureErr != nil && err == nil {
			t.warn("some issues of %s that were closed as duplicates are not linked to their originals: %v",
				t.name, u.closureErr)
		}
		if errors.Is(err, quota.ErrReserve) || githubapi.GetStatusCode(err) == http.StatusTooManyRequests {
			t.warn("%s is not fully read, and the next update resumes here: %v", t.name, err)
			return nil
		}
		return t.wrapError(err)
	})
}

// A repository is an API client for the issues of one repository.
type repository struct {
	client   *githubapi.Client
	name     string
	priority quota.Priority
}

func newRepository(client *githubapi.Client, name string, priority quota.Priority) (repository, error) {
	if !regexp.MustCompile(`^\w[\w.-]*/\.?[\w-][\w.-]*$`).MatchString(name) {
		return repository{}, fmt.Errorf("repository name is %q, expected OWNER/REPO", name)
	}

	return repository{client, name, priority}, nil
}

// Name ignores case as GitHub does, so that two spellings are one source.
func (r repository) Name() string { return "github:" + strings.ToLower(r.name) }

func (r repository) formatID(number int) string {
	return strings.ToLower(r.name) + "#" + strconv.Itoa(number)
}

func (r repository) formatPath(format string, args ...any) string {
	return "repos/" + r.name + "/" + fmt.Sprintf(format, args...)
}

// fetchPage returns one page and the URL of the next, if the quota allows.
func fetchPage[T any](ctx context.Context, r repository, path string) (page T, next string, err error) {
	if r.client.GetQuota(ctx).Check(r.priority, 1) != nil {
		return page, "", quota.ErrReserve
	}
	page, next, err = githubapi.GetPage[T](ctx, r.client, path)
	if next == path {
		next = ""
	}
	return page, next, err
}

func (r repository) wrapError(err error) error {
	if err == nil {
		return nil
	}
	switch githubapi.GetStatusCode(err) {
	case http.StatusUnauthorized:
		return fmt.Errorf("GitHub rejected the token, which may have expired: %w", err)
	case http.StatusForbidden, http.StatusNotFound:
		return fmt.Errorf("cannot read the issues of %s: check its name, and that the token has `issues: read` "+
			"and `pull-requests: read`: %w", r.name, err)
	}
	return fmt.Errorf("reading the issues of %s: %w", r.name, err)
}
