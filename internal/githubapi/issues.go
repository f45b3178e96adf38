package githubapi

import (
	"context"
	"iter"
	"math"
	"net/http"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// CommentMarker opens every comment that culprit posts. The action finds its
// comment by it, and the index omits such comments.
const CommentMarker = "<!-- culprit"

// A Reaction is go-github's, with the creation time that it lacks.
type Reaction struct {
	gh.Reaction
	CreatedAt time.Time `json:"created_at"`
}

// GetIssue returns an issue or pull request by its number.
func (r *Repository) GetIssue(ctx context.Context, number int) (*gh.Issue, error) {
	return Get[*gh.Issue](ctx, r.Client, r.formatPath("issues/%d", number))
}

// ListComments returns the comments of an issue or pull request, oldest first.
func (r *Repository) ListComments(ctx context.Context, number int) ([]*gh.IssueComment, error) {
	return listAll[*gh.IssueComment](ctx, r.Client, r.formatPath("issues/%d/comments?per_page=100", number), math.MaxInt)
}

// ListRecentComments yields pages of the repository's comments updated since a time, newest first.
func (r *Repository) ListRecentComments(ctx context.Context, since time.Time) iter.Seq2[[]*gh.IssueComment, error] {
	path := r.formatPath("issues/comments?sort=updated&direction=desc&per_page=100&since=%s", formatTime(since))
	return listPages[[]*gh.IssueComment](ctx, r.Client, path, nil)
}

// ListReactions returns the reactions to a comment.
func (r *Repository) ListReactions(ctx context.Context, commentID int64) ([]Reaction, error) {
	path := r.formatPath("issues/comments/%d/reactions?per_page=100", commentID)
	return listAll[Reaction](ctx, r.Client, path, math.MaxInt)
}

// CreateComment adds a comment to an issue or pull request.
func (r *Repository) CreateComment(ctx context.Context, number int, body string) (*gh.IssueComment, error) {
	path := r.formatPath("issues/%d/comments", number)
	return call[*gh.IssueComment](ctx, r.Client, http.MethodPost, path, gh.IssueComment{Body: &body})
}

// EditComment replaces a comment's body.
func (r *Repository) EditComment(ctx context.Context, id int64, body string) (*gh.IssueComment, error) {
	path := r.formatPath("issues/comments/%d", id)
	return call[*gh.IssueComment](ctx, r.Client, http.MethodPatch, path, gh.IssueComment{Body: &body})
}

// DeleteComment deletes a comment.
func (r *Repository) DeleteComment(ctx context.Context, id int64) error {
	_, err := call[any](ctx, r.Client, http.MethodDelete, r.formatPath("issues/comments/%d", id), nil)
	return err
}

func formatTime(t time.Time) string { return t.UTC().Format(time.RFC3339) }
