// Package github is GitHub as a code host, whichever CI service tested the code: pull
// requests and their diffs, the comment, issues, and the configuration file.
package github

import (
	"context"
	"fmt"
	"sync"

	gh "github.com/google/go-github/v60/github"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/diff"
	"example.com/culprit/action/internal/memo"
	"example.com/culprit/internal/githubapi"
)

// maxDiffFiles is how much of a change is read. It is also all that a comparison returns.
const maxDiffFiles = 300

// A Repository implements [ci.CodeHost] and [comment.FeedbackHost]. It caches what it
// reads, so it serves one run or one history update.
type Repository struct {
	api *githubapi.Repository
	// server is the web URL of the host.
	server string

	// login is the token's own account, once known.
	login string
	// isGraphQLDisabled is true once a query has failed.
	isGraphQLDisabled bool

	pullMutex   sync.Mutex
	pulls       map[ci.PullRef]*ci.PullRequest
	comparisons memo.Map[*gh.CommitsComparison]
	issues      memo.Map[*gh.Issue]
	canWrite    memo.Map[bool]
	writers     memo.Map[map[string]bool]
}

// NewRepository makes no request.
func NewRepository(client *githubapi.Client, repository ci.Repository) *Repository {
	return &Repository{
		api:    client.Repository(repository.Name),
		server: repository.Server,
		pulls:  map[ci.PullRef]*ci.PullRequest{},
	}
}

// FindPullRequest returns the pull request as it was when first requested, or nil.
func (r *Repository) FindPullRequest(ctx context.Context, ref ci.PullRef) (*ci.PullRequest, error) {
	r.pullMutex.Lock()
	defer r.pullMutex.Unlock()
	if pull, isCached := r.pulls[ref]; isCached {
		return pull, nil
	}
	pull, err := r.fetchPullRequest(ctx, ref)
	if err == nil {
		r.pulls[ref] = pull
	}
	return pull, err
}

func (r *Repository) fetchPullRequest(ctx context.Context, ref ci.PullRef) (*ci.PullRequest, error) {
	if ref.Number != 0 {
		pull, err := r.GetPullRequest(ctx, ref.Number)
		if err != nil {
			return nil, err
		}
		return &pull, nil
	}
	if ref.HeadOwner == "" {
		return nil, nil
	}
	pulls, err := r.api.ListBranchPullRequests(ctx, ref.HeadOwner, ref.HeadBranch)
	if err != nil {
		return nil, fmt.Errorf("find the pull request: %w", wrapDenied(err))
	}
	if i := selectPullRequest(ref, pulls); i >= 0 {
		return new(convertPullRequest(pulls[i])), nil
	}
	return nil, nil
}

// GetPullRequest returns the pull request as it is now.
func (r *Repository) GetPullRequest(ctx context.Context, number int) (ci.PullRequest, error) {
	pull, err := r.api.GetPullRequest(ctx, number)
	if err != nil {
		return ci.PullRequest{}, fmt.Errorf("read pull request %d: %w", number, wrapDenied(err))
	}
	return convertPullRequest(pull), nil
}

// selectPullRequest returns the index of ref's own among open pull requests, or -1.
func selectPullRequest(ref ci.PullRef, pulls []*gh.PullRequest) int {
	var candidates []int
	for i, pull := range pulls {
		if ref.MatchesBranch(convertPullRequest(pull)) {
			candidates = append(candidates, i)
		}
	}
	for _, i := range candidates {
		if ref.MatchesTitle(convertPullRequest(pulls[i]), len(candidates)) {
			return i
		}
	}
	return -1
}

func convertPullRequest(pull *gh.PullRequest) ci.PullRequest {
	return ci.PullRequest{
		Number:           pull.GetNumber(),
		Title:            pull.GetTitle(),
		IsClosed:         pull.GetState() == "closed",
		Head:             pull.GetHead().GetSHA(),
		HeadBranch:       pull.GetHead().GetRef(),
		HeadRepositoryID: pull.GetHead().GetRepo().GetID(),
		BaseBranch:       pull.GetBase().GetRef(),
		BaseCommit:       pull.GetBase().GetSHA(),
		IsPrivate:        pull.GetBase().GetRepo().GetPrivate(),
	}
}

// GetPullRequestDiff returns the first files of a pull request's diff.
func (r *Repository) GetPullRequestDiff(ctx context.Context, number int) (diff.Diff, error) {
	files, err := r.api.ListPullRequestFiles(ctx, number, maxDiffFiles)
	return convertDiff(files), err
}

// Compare returns the merge base of two refs, and the first files of the diff from there to head.
func (r *Repository) Compare(ctx context.Context, base, head string) (string, diff.Diff, error) {
	comparison, err := r.comparisons.Get(base+"..."+head, func() (*gh.CommitsComparison, error) {
		return r.api.CompareCommits(ctx, base, head)
	})
	if err != nil {
		return "", diff.Diff{}, err
	}
	return comparison.GetMergeBaseCommit().GetSHA(), convertDiff(comparison.Files), nil
}

func convertDiff(files []*gh.CommitFile) diff.Diff {
	change := diff.Diff{IsIncomplete: len(files) >= maxDiffFiles}
	for _, file := range files {
		change.Files = append(change.Files, diff.File{
			Path:    file.GetFilename(),
			OldPath: file.GetPreviousFilename(),
			Removed: file.GetStatus() == "removed",
			URL:     file.GetBlobURL(),
			Patch:   file.GetPatch(),
		})
	}
	return change
}

// ListAncestors returns a commit and its nearest ancestors.
func (r *Repository) ListAncestors(ctx context.Context, commit string) ([]string, error) {
	commits, err := r.api.ListCommits(ctx, commit)
	var hashes []string
	for _, ancestor := range commits {
		hashes = append(hashes, ancestor.GetSHA())
	}
	return hashes, err
}

// FindOrigin names what lies between two commits: one pull request or commit if they are
// adjacent, and otherwise the range.
func (r *Repository) FindOrigin(ctx context.Context, from, to string, isAdjacent bool) (ci.Link, error) {
	repositoryURL := r.server + "/" + r.api.Name
	if !isAdjacent {
		name := fmt.Sprintf("one of %.7s...%.7s", from, to)
		return ci.Link{Name: name, URL: repositoryURL + "/compare/" + from + "..." + to}, nil
	}
	pulls, err := r.api.ListCommitPullRequests(ctx, to)
	if err != nil && !githubapi.IsNotFound(err) {
		return ci.Link{}, err
	}
	for _, pull := range pulls {
		if pull.MergedAt != nil {
			return ci.Link{Name: fmt.Sprint("PR ", pull.GetNumber()), URL: pull.GetHTMLURL()}, nil
		}
	}
	return ci.Link{Name: fmt.Sprintf("%.7s", to), URL: repositoryURL + "/commit/" + to}, nil
}
