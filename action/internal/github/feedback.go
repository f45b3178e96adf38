package github

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/comment"
	"example.com/culprit/analyzer/redact"
	"example.com/culprit/internal/githubapi"
	"example.com/culprit/internal/quota"
	"example.com/culprit/retrieval"
)

// maxCommentPages bounds one update of a very busy repository.
const maxCommentPages = 50

// ListRecentComments returns the comments updated since a time, by pull request number.
func (r *Repository) ListRecentComments(ctx context.Context, since time.Time) (map[int][]comment.Comment, error) {
	comments := map[int][]comment.Comment{}
	pageCount := 0
	for page, err := range r.api.ListRecentComments(ctx, since) {
		if err != nil {
			return nil, fmt.Errorf("list the comments: %w", err)
		}
		for _, c := range page {
			pullNumber, _ := strconv.Atoi(path.Base(c.GetIssueURL()))
			comments[pullNumber] = append(comments[pullNumber], convertComment(c))
		}
		pageCount++
		if pageCount == maxCommentPages {
			break
		}
	}
	return comments, nil
}

// ListReactions returns a comment's thumbs-up and thumbs-down reactions.
func (r *Repository) ListReactions(ctx context.Context, commentID int64) ([]comment.Reaction, error) {
	listed, err := r.api.ListReactions(ctx, commentID)
	var reactions []comment.Reaction
	for _, reaction := range listed {
		if content := reaction.GetContent(); content == "+1" || content == "-1" {
			reactions = append(reactions, comment.Reaction{
				ID:         reaction.GetID(),
				Author:     convertUser(reaction.User),
				Created:    reaction.CreatedAt,
				IsPositive: content == "+1",
			})
		}
	}
	return reactions, err
}

// CanWrite asks GitHub, since a member of the organization need not have write access.
func (r *Repository) CanWrite(ctx context.Context, user comment.User) (bool, error) {
	if user.IsBot {
		return false, nil
	}
	return r.canWrite.Get(user.Login, func() (bool, error) {
		permission, err := r.api.GetPermission(ctx, user.Login)
		if githubapi.IsNotFound(err) {
			return false, nil
		}
		return permission == "admin" || permission == "write", err
	})
}

// IsListedWriter takes one request for each hundred collaborators, however often it is called.
func (r *Repository) IsListedWriter(ctx context.Context, user comment.User) (bool, error) {
	writers, err := r.writers.Get("", func() (map[string]bool, error) {
		collaborators, err := r.api.ListCollaborators(ctx)
		// Strangers must not be able to stop an update whose token may not see the list.
		if err != nil && !githubapi.IsDenied(err) && !githubapi.IsNotFound(err) {
			return nil, err
		}
		canPush := map[string]bool{}
		for _, collaborator := range collaborators {
			canPush[collaborator.GetLogin()] = collaborator.GetPermissions()["push"]
		}
		return canPush, nil
	})
	return writers[user.Login], err
}

// GetIssue returns an issue as a match.
func (r *Repository) GetIssue(ctx context.Context, number int) (retrieval.Match, error) {
	issue, err := r.issues.Get(strconv.Itoa(number), func() (*gh.Issue, error) { return r.api.GetIssue(ctx, number) })
	if githubapi.IsNotFound(err) {
		err = ci.MarkGone(err)
	}
	match := retrieval.Match{
		ID:    fmt.Sprintf("%s#%d", strings.ToLower(r.api.Name), number),
		Kind:  retrieval.Issue,
		Title: (*redact.Redactor)(nil).Redact(issue.GetTitle()),
		URL:   issue.GetHTMLURL(),
		State: issue.GetState(),
	}
	return match, err
}

// GetIssueState returns an issue's current state, or "" if that cannot be read. A 404
// can be a missing permission, so only a 410 counts as a deletion.
func (r *Repository) GetIssueState(ctx context.Context, number int) (state string, isDeleted bool) {
	issue, err := r.GetIssue(quota.WithPriority(ctx, quota.Essential), number)
	return issue.State, githubapi.GetStatusCode(err) == http.StatusGone
}
