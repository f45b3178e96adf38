package githubapi

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"net/url"

	gh "github.com/google/go-github/v60/github"
)

// PageSize is the largest page that the API returns.
const PageSize = 100

// A Repository makes the requests about one repository.
type Repository struct {
	*Client
	// Name is OWNER/REPO.
	Name string
}

// Repository returns the repository named OWNER/REPO, without a request.
func (c *Client) Repository(name string) *Repository { return &Repository{Client: c, Name: name} }

func (r *Repository) formatPath(format string, args ...any) string {
	return "repos/" + r.Name + "/" + fmt.Sprintf(format, args...)
}

// GetMetadata returns the repository's settings, such as its default branch.
func (r *Repository) GetMetadata(ctx context.Context) (*gh.Repository, error) {
	return Get[*gh.Repository](ctx, r.Client, "repos/"+r.Name)
}

// Probe reads one item of a listing under the repository, such as "issues", to test a permission.
func (r *Repository) Probe(ctx context.Context, listing string) error {
	_, err := Get[any](ctx, r.Client, r.formatPath("%s?per_page=1", listing))
	return err
}

// GetPermission returns a user's role: "admin", "write", "read" or "none".
func (r *Repository) GetPermission(ctx context.Context, login string) (string, error) {
	path := r.formatPath("collaborators/%s/permission", url.PathEscape(login))
	level, err := Get[*gh.RepositoryPermissionLevel](ctx, r.Client, path)
	return level.GetPermission(), err
}

// ListCollaborators returns the users who have a role in the repository.
func (r *Repository) ListCollaborators(ctx context.Context) ([]*gh.User, error) {
	return listAll[*gh.User](ctx, r.Client, r.formatPath("collaborators?per_page=100"), math.MaxInt)
}

// GetFile returns a file at ref, or on the default branch if ref is empty.
func (r *Repository) GetFile(ctx context.Context, path, ref string) (*gh.RepositoryContent, error) {
	target := url.URL{Path: r.formatPath("contents/%s", path)}
	if ref != "" {
		target.RawQuery = "ref=" + url.QueryEscape(ref)
	}
	return Get[*gh.RepositoryContent](ctx, r.Client, target.String())
}

const directoryQuery = `query($owner: String!, $repo: String!, $expression: String!) {
  repository(owner: $owner, name: $repo) { object(expression: $expression) { ... on Tree { entries { name } } } }
}`

type treeEntry struct{ Name string }

// ListDirectory returns the names in a directory of the default branch, and none if
// it does not exist. It uses GraphQL where it can, to preserve the REST quota.
func (r *Repository) ListDirectory(ctx context.Context, directory string) ([]string, error) {
	var entries []treeEntry
	if r.CanQuery(ctx) {
		type data struct {
			Repository struct{ Object struct{ Entries []treeEntry } }
		}
		tree, err := runQuery[data](ctx, r.Client, directoryQuery, r.getVariables("expression", "HEAD:"+directory))
		if err == nil {
			entries = tree.Repository.Object.Entries
		}
	}
	// Git has no empty directories, and only REST tells a missing one from a forbidden one.
	if len(entries) == 0 {
		var err error
		entries, err = Get[[]treeEntry](ctx, r.Client, r.formatPath("contents/%s", directory))
		if err != nil && GetStatusCode(err) != http.StatusNotFound {
			return nil, err
		}
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	return names, nil
}

// CompareCommits returns the merge base of two refs, and the first 300 files changed since.
func (r *Repository) CompareCommits(ctx context.Context, base, head string) (*gh.CommitsComparison, error) {
	path := r.formatPath("compare/%s...%s?per_page=1", url.QueryEscape(base), url.QueryEscape(head))
	comparison, err := Get[*gh.CommitsComparison](ctx, r.Client, path)
	return comparison, wrapPermissionError("contents: read", err)
}

// ListCommits returns a commit and up to 99 of its ancestors.
func (r *Repository) ListCommits(ctx context.Context, sha string) ([]*gh.RepositoryCommit, error) {
	path := r.formatPath("commits?sha=%s&per_page=100", url.QueryEscape(sha))
	commits, err := Get[[]*gh.RepositoryCommit](ctx, r.Client, path)
	return commits, wrapPermissionError("contents: read", err)
}
