package githubapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// A Conversation is a pull request with its comments, oldest first. They have only
// the fields that culprit's comment depends on.
type Conversation struct {
	Pull     *gh.PullRequest
	Comments []*gh.IssueComment
	// Login is the account that the token writes as.
	Login string
}

const (
	commentFragment = `
fragment comment on IssueComment {
  fullDatabaseId url body createdAt updatedAt author { __typename login } authorAssociation
  up: reactions(content: THUMBS_UP) { totalCount }
  down: reactions(content: THUMBS_DOWN) { totalCount }
}`
	pullFragment = `
fragment pull on PullRequest {
  number title state headRefOid headRefName headRepository { databaseId }
  comments(first: 100) { totalCount nodes { ...comment } }
}` + commentFragment

	pullByNumberQuery = `query($owner: String!, $repo: String!, $number: Int!) {
  viewer { login }
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) { ...pull } }
}` + pullFragment

	// Many forks share a branch name, but few of them were updated recently.
	pullsByBranchQuery = `query($owner: String!, $repo: String!, $branch: String!) {
  viewer { login }
  repository(owner: $owner, name: $repo) {
    pullRequests(headRefName: $branch, states: OPEN, first: 10, orderBy: {field: UPDATED_AT, direction: DESC}) {
      totalCount nodes { ...pull }
    }
  }
}` + pullFragment

	remainingCommentsQuery = `query($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) { %s } }
}` + commentFragment

	// Unlike comments, timelineItems takes an offset, so one query can hold every page.
	commentPageField = "from%d: timelineItems(skip: %[1]d, first: 100, itemTypes: ISSUE_COMMENT) " +
		"{ nodes { ...comment } }\n"
)

var errIncompleteResponse = errors.New("GraphQL response is incomplete")

type commentNode struct {
	ID                   int64 `json:"fullDatabaseId,string"`
	URL, Body            string
	CreatedAt, UpdatedAt time.Time
	Author               actor
	AuthorAssociation    string
	Up, Down             struct{ TotalCount int }
}

type pullNode struct {
	Number                                int
	Title, State, HeadRefOid, HeadRefName string
	HeadRepository                        struct{ DatabaseID int64 }
	Comments                              connection[commentNode]
}

type pullData struct {
	Viewer     actor
	Repository struct {
		PullRequest  pullNode
		PullRequests connection[pullNode]
	}
}

// QueryConversation reads a pull request in one GraphQL query, or in two if it has
// more than [PageSize] comments.
func (r *Repository) QueryConversation(ctx context.Context, number int) (Conversation, error) {
	data, err := runQuery[pullData](ctx, r.Client, pullByNumberQuery, r.getVariables("number", number))
	if err != nil {
		return Conversation{}, err
	}
	return r.completeConversation(ctx, data.Viewer, &data.Repository.PullRequest)
}

// QueryBranchConversation is QueryConversation for one of the open pull requests from
// branches with a name. selectIndex returns its index, or -1 for none.
func (r *Repository) QueryBranchConversation(
	ctx context.Context, branch string, selectIndex func([]*gh.PullRequest) int,
) (Conversation, error) {
	data, err := runQuery[pullData](ctx, r.Client, pullsByBranchQuery, r.getVariables("branch", branch))
	if err != nil {
		return Conversation{}, err
	}
	found := data.Repository.PullRequests
	var pulls []*gh.PullRequest
	for i := range found.Nodes {
		pulls = append(pulls, found.Nodes[i].toPullRequest())
	}
	if i := selectIndex(pulls); i >= 0 {
		return r.completeConversation(ctx, data.Viewer, &found.Nodes[i])
	}
	lacksRepository := func(node pullNode) bool { return node.HeadRepository.DatabaseID == 0 }
	if found.TotalCount > len(pulls) || slices.ContainsFunc(found.Nodes, lacksRepository) {
		return Conversation{}, errIncompleteResponse
	}
	return Conversation{}, nil
}

// completeConversation adds the comments beyond the first page, and checks that none is missing.
func (r *Repository) completeConversation(ctx context.Context, viewer actor, node *pullNode) (Conversation, error) {
	remaining, err := r.queryRemainingComments(ctx, node)
	if err != nil {
		return Conversation{}, err
	}
	comments := slices.Concat(node.Comments.Nodes, remaining)
	slices.SortFunc(comments, func(a, b commentNode) int { return cmp.Compare(a.ID, b.ID) })
	comments = slices.CompactFunc(comments, func(a, b commentNode) bool { return a.ID == b.ID })
	lacksIDs := len(comments) > 0 && comments[0].ID == 0
	if len(comments) != node.Comments.TotalCount || lacksIDs || node.HeadRepository.DatabaseID == 0 {
		return Conversation{}, errIncompleteResponse
	}
	conversation := Conversation{Pull: node.toPullRequest(), Login: viewer.Login}
	for i := range comments {
		conversation.Comments = append(conversation.Comments, comments[i].toIssueComment())
	}
	return conversation, nil
}

func (r *Repository) queryRemainingComments(ctx context.Context, node *pullNode) ([]commentNode, error) {
	var fields strings.Builder
	for offset := PageSize; offset < node.Comments.TotalCount; offset += PageSize {
		fmt.Fprintf(&fields, commentPageField, offset)
	}
	if fields.Len() == 0 {
		return nil, nil
	}
	type pagesData struct {
		Repository struct {
			PullRequest map[string]connection[commentNode]
		}
	}
	query := fmt.Sprintf(remainingCommentsQuery, &fields)
	data, err := runQuery[pagesData](ctx, r.Client, query, r.getVariables("number", node.Number))
	var comments []commentNode
	for _, page := range data.Repository.PullRequest {
		comments = append(comments, page.Nodes...)
	}
	return comments, err
}

func (n *pullNode) toPullRequest() *gh.PullRequest {
	state := "closed"
	if n.State == "OPEN" {
		state = "open"
	}
	head := &gh.PullRequestBranch{
		SHA:  &n.HeadRefOid,
		Ref:  &n.HeadRefName,
		Repo: &gh.Repository{ID: &n.HeadRepository.DatabaseID},
	}
	return &gh.PullRequest{Number: &n.Number, Title: &n.Title, State: &state, Head: head}
}

func (n *commentNode) toIssueComment() *gh.IssueComment {
	author := n.Author
	if author.Type == "Bot" {
		// GraphQL omits the suffix, so an app could be mistaken for a user of the same name.
		author.Login = strings.TrimSuffix(author.Login, botSuffix) + botSuffix
	}
	return &gh.IssueComment{
		ID:                &n.ID,
		HTMLURL:           &n.URL,
		Body:              &n.Body,
		User:              &gh.User{Login: &author.Login, Type: &author.Type},
		AuthorAssociation: &n.AuthorAssociation,
		CreatedAt:         &gh.Timestamp{Time: n.CreatedAt},
		UpdatedAt:         &gh.Timestamp{Time: n.UpdatedAt},
		Reactions:         &gh.Reactions{PlusOne: &n.Up.TotalCount, MinusOne: &n.Down.TotalCount},
	}
}
