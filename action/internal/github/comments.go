package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/comment"
	"example.com/culprit/internal/githubapi"
)

// actionsBot is the author of what a job's own token writes.
const actionsBot = "github-actions[bot]"

// GetThread tries GraphQL first, which has a quota of its own and so leaves the REST
// quota to the logs.
func (r *Repository) GetThread(ctx context.Context, ref ci.PullRef) (comment.Thread, error) {
	r.pullMutex.Lock()
	cached, isCached := r.pulls[ref]
	r.pullMutex.Unlock()
	if cached != nil {
		ref.Number = cached.Number
	}
	if ref.Number == 0 && (isCached || ref.HeadOwner == "") {
		return comment.Thread{}, nil
	}
	if !r.isGraphQLDisabled && r.api.CanQuery(ctx) {
		conversation, err := r.queryConversation(ctx, ref)
		if err == nil {
			r.login = cmp.Or(r.login, conversation.Login)
			return r.newThread(ctx, convertPullRequest(conversation.Pull), conversation.Comments)
		}
		r.isGraphQLDisabled = true
	}

	pull := &ci.PullRequest{Number: ref.Number}
	if ref.Number == 0 {
		var err error
		if pull, err = r.fetchPullRequest(ctx, ref); pull == nil {
			return comment.Thread{}, err
		}
	}
	comments, err := r.api.ListComments(ctx, pull.Number)
	if err != nil {
		return comment.Thread{}, fmt.Errorf("read the comments: %w", wrapDenied(err))
	}
	return r.newThread(ctx, *pull, comments)
}

func (r *Repository) queryConversation(ctx context.Context, ref ci.PullRef) (githubapi.Conversation, error) {
	if ref.Number != 0 {
		return r.api.QueryConversation(ctx, ref.Number)
	}
	selectIndex := func(pulls []*gh.PullRequest) int { return selectPullRequest(ref, pulls) }
	return r.api.QueryBranchConversation(ctx, ref.HeadBranch, selectIndex)
}

func (r *Repository) newThread(ctx context.Context, pull ci.PullRequest, comments []*gh.IssueComment) (comment.Thread, error) {
	thread := comment.Thread{Pull: pull}
	for _, issueComment := range comments {
		c := convertComment(issueComment)
		isOwn, err := r.isOwnComment(ctx, c)
		switch {
		case err != nil:
			return comment.Thread{}, fmt.Errorf("identify the token's account: %w", err)
		case isOwn:
			thread.Own = append(thread.Own, c)
		default:
			thread.Others = append(thread.Others, c)
		}
	}
	return thread, nil
}

// isOwnComment checks the author too, since anyone can write the marker.
func (r *Repository) isOwnComment(ctx context.Context, c comment.Comment) (bool, error) {
	if !strings.HasPrefix(c.Body, githubapi.CommentMarker) {
		return false, nil
	}
	if c.Author.Login == actionsBot {
		return true, nil
	}
	var err error
	if r.login == "" {
		r.login, err = r.api.GetLogin(ctx, c.Author.IsBot)
	}
	return r.login != "" && c.Author.Login == r.login, err
}

// UpsertComment creates a comment if id is 0, and otherwise edits that one.
func (r *Repository) UpsertComment(ctx context.Context, pullNumber int, id int64, body string) (comment.Comment, error) {
	if id == 0 {
		created, err := r.api.CreateComment(ctx, pullNumber, body)
		if err != nil {
			return comment.Comment{}, fmt.Errorf("post the comment: %w", wrapDenied(err))
		}
		r.login = created.GetUser().GetLogin()
		return convertComment(created), nil
	}
	edited, err := r.api.EditComment(ctx, id, body)
	switch {
	case githubapi.IsNotFound(err):
		return comment.Comment{}, ci.MarkGone(&comment.DeniedError{Err: fmt.Errorf("edit the comment: %w", wrapDenied(err))})
	case err != nil:
		return comment.Comment{}, fmt.Errorf("edit the comment: %w", wrapDenied(err))
	}
	return convertComment(edited), nil
}

// DeleteComment succeeds if a concurrent run has deleted the comment already.
func (r *Repository) DeleteComment(ctx context.Context, id int64) error {
	if err := r.api.DeleteComment(ctx, id); err != nil && !githubapi.IsNotFound(err) {
		return fmt.Errorf("delete duplicate comment %d: %w", id, wrapDenied(err))
	}
	return nil
}

func convertComment(c *gh.IssueComment) comment.Comment {
	author := convertUser(c.GetUser())
	// A private member appears as a contributor to a job's token.
	author.IsAssociated = slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR", "CONTRIBUTOR"}, c.GetAuthorAssociation())
	return comment.Comment{
		ID:       c.GetID(),
		URL:      c.GetHTMLURL(),
		Body:     c.GetBody(),
		Author:   author,
		Created:  c.GetCreatedAt().Time,
		Updated:  c.GetUpdatedAt().Time,
		HasVotes: c.GetReactions().GetPlusOne()+c.GetReactions().GetMinusOne() > 0,
	}
}

func convertUser(user *gh.User) comment.User {
	return comment.User{Login: user.GetLogin(), IsBot: user.GetType() == "Bot"}
}

// wrapDenied turns a refusal into a [comment.DeniedError] that names its cause.
func wrapDenied(err error) error {
	if response, ok := errors.AsType[*gh.ErrorResponse](err); ok && strings.Contains(response.Message, "is locked") {
		return &comment.DeniedError{Err: errors.New("the conversation is locked")}
	}
	if !githubapi.IsDenied(err) {
		return err
	}
	return &comment.DeniedError{Err: fmt.Errorf("status %d; the token needs `pull-requests: write`, "+
		"which a fork's pull request gets only in a `workflow_run` workflow", githubapi.GetStatusCode(err))}
}
