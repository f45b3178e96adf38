package ci

import (
	"context"

	"example.com/culprit/action/internal/diff"
)

// A PullRequest is a proposed change as it is now.
type PullRequest struct {
	Number   int
	Title    string
	IsClosed bool
	// Head is empty if only Number has been read.
	Head             string
	HeadBranch       string
	HeadRepositoryID int64
	BaseBranch       string
	BaseCommit       string
	// IsPrivate is true if the target repository is known to be private.
	IsPrivate bool
}

// A PullRef is what a run states about its pull request. The zero PullRef means none.
type PullRef struct {
	// Number is 0 if the pull request must be looked up by its head branch.
	Number int

	HeadOwner        string
	HeadBranch       string
	HeadRepositoryID int64
	// Title, if not empty, distinguishes several pull requests from one branch.
	Title string
	// IsUnlikely is true if the run lists no pull request although it could have.
	IsUnlikely bool
}

// MatchesBranch reports whether pull is from the branch that r names.
func (r PullRef) MatchesBranch(pull PullRequest) bool {
	return r.HeadBranch == pull.HeadBranch && r.HeadRepositoryID == pull.HeadRepositoryID
}

// MatchesTitle reports whether pull may be r's among candidateCount from its branch.
func (r PullRef) MatchesTitle(pull PullRequest, candidateCount int) bool {
	return candidateCount <= 1 || r.Title == "" || r.Title == pull.Title
}

// A CodeHost reads the pull requests and commits of one repository.
type CodeHost interface {
	// FindPullRequest returns nil if there is none. Its result is cached.
	FindPullRequest(ctx context.Context, ref PullRef) (*PullRequest, error)
	GetPullRequestDiff(ctx context.Context, number int) (diff.Diff, error)
	// Compare returns the merge base of two refs, and the diff from there to head.
	Compare(ctx context.Context, base, head string) (mergeBase string, change diff.Diff, err error)
	ListAncestors(ctx context.Context, commit string) ([]string, error)
}
