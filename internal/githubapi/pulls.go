package githubapi

import (
	"context"
	"net/url"

	gh "github.com/google/go-github/v60/github"
)

// GetPullRequest returns a pull request by its number.
func (r *Repository) GetPullRequest(ctx context.Context, number int) (*gh.PullRequest, error) {
	return Get[*gh.PullRequest](ctx, r.Client, r.formatPath("pulls/%d", number))
}

// ListBranchPullRequests returns the open pull requests from a branch. Unlike
// [Repository.ListCommitPullRequests], it includes those from forks.
func (r *Repository) ListBranchPullRequests(ctx context.Context, owner, branch string) ([]*gh.PullRequest, error) {
	path := r.formatPath("pulls?head=%s&per_page=100", url.QueryEscape(owner+":"+branch))
	return Get[[]*gh.PullRequest](ctx, r.Client, path)
}

// ListCommitPullRequests returns the pull requests that contain a commit.
func (r *Repository) ListCommitPullRequests(ctx context.Context, sha string) ([]*gh.PullRequest, error) {
	return Get[[]*gh.PullRequest](ctx, r.Client, r.formatPath("commits/%s/pulls", url.PathEscape(sha)))
}

// ListPullRequestFiles returns changed files, in whole pages until there are at least limit.
func (r *Repository) ListPullRequestFiles(ctx context.Context, number, limit int) ([]*gh.CommitFile, error) {
	return listAll[*gh.CommitFile](ctx, r.Client, r.formatPath("pulls/%d/files?per_page=100", number), limit)
}
