// Package comment maintains a pull request's one comment: the state that it stores, how
// states merge, the feedback on it, and the loop that reconciles it with the runs.
package comment

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/retrieval"
)

// A Host is where a pull request's comment is stored.
type Host interface {
	// GetThread returns the zero Thread if ref has no open pull request.
	GetThread(ctx context.Context, ref ci.PullRef) (Thread, error)
	GetPullRequest(ctx context.Context, number int) (ci.PullRequest, error)
	// UpsertComment creates a comment if id is 0.
	UpsertComment(ctx context.Context, pullNumber int, id int64, body string) (Comment, error)
	// DeleteComment succeeds if the comment does not exist.
	DeleteComment(ctx context.Context, id int64) error
}

// A FeedbackSource is a Host that has reactions, permissions and issues.
type FeedbackSource interface {
	ListReactions(ctx context.Context, commentID int64) ([]Reaction, error)
	// CanWrite takes one request for each user.
	CanWrite(ctx context.Context, user User) (bool, error)
	// IsListedWriter is CanWrite at a cost that does not grow with the number of users.
	IsListedWriter(ctx context.Context, user User) (bool, error)
	// GetIssue returns an error that matches [ci.ErrGone] if there is no such issue.
	GetIssue(ctx context.Context, number int) (retrieval.Match, error)
}

// A Thread is a pull request's comments, oldest first.
type Thread struct {
	// Pull may have only its Number.
	Pull ci.PullRequest
	// Own are the comments that culprit wrote. Concurrent runs can leave several.
	Own    []Comment
	Others []Comment
}

// A Comment is one comment on a pull request.
type Comment struct {
	ID               int64
	URL              string
	Body             string
	Author           User
	Created, Updated time.Time
	// HasVotes is true if it has a thumbs-up or thumbs-down reaction.
	HasVotes bool
}

// A User is the author of a comment or reaction.
type User struct {
	Login string
	IsBot bool
	// IsAssociated marks a member or contributor of the repository.
	IsAssociated bool
}

// A Reaction is a thumbs-up or thumbs-down.
type Reaction struct {
	ID         int64
	Author     User
	Created    time.Time
	IsPositive bool
}

// A DeniedError means that the token may not comment, so the summary must substitute.
type DeniedError struct{ Err error }

func (e *DeniedError) Error() string { return e.Err.Error() }

func (e *DeniedError) Unwrap() error { return e.Err }

// IsDenied reports whether err wraps a [DeniedError].
func IsDenied(err error) bool {
	_, ok := errors.AsType[*DeniedError](err)
	return ok
}

// include adds or updates a comment, since a listing can lag behind a write.
func (t *Thread) include(written Comment) {
	compareID := func(c Comment, id int64) int { return cmp.Compare(c.ID, id) }
	i, isListed := slices.BinarySearchFunc(t.Own, written.ID, compareID)
	if !isListed {
		t.Own = slices.Insert(t.Own, i, written)
	} else if t.Own[i].Updated.Before(written.Updated) {
		t.Own[i] = written
	}
}
