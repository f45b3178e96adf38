package github

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/culprit/internal/githubapi"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/source/internal/pins"
)

// A post has the fields that issues and comments share. Decoding only these is much faster
// than decoding go-github's types.
type post struct {
	Body    string    `json:"body"`
	Created time.Time `json:"created_at"`
	Updated time.Time `json:"updated_at"`
	User    struct {
		Login string `json:"login"`
	} `json:"user"`
	Association string `json:"author_association"`
}

func (p post) getUpdateTime() time.Time { return p.Updated }

func (p post) getText() string { return strings.ReplaceAll(p.Body, "\r\n", "\n") }

type issue struct {
	post
	Number        int    `json:"number"`
	Title         string `json:"title"`
	State         string `json:"state"`
	Reason        string `json:"state_reason"`
	URL           string `json:"html_url"`
	RepositoryURL string `json:"repository_url"`
	Comments      int    `json:"comments"`
	Labels        []struct {
		Name string `json:"name"`
	} `json:"labels"`
	PullRequest *struct {
		Merged time.Time `json:"merged_at"`
	} `json:"pull_request"`
}

// isIndexable excludes unmerged pull requests: they fixed nothing, and an open one would match its own failure.
func (i *issue) isIndexable() bool { return i.PullRequest == nil || !i.PullRequest.Merged.IsZero() }

func (i *issue) isClosedAsDuplicate() bool { return i.State == "closed" && i.Reason == "duplicate" }

type comment struct {
	post
	ID       int64  `json:"id"`
	IssueURL string `json:"issue_url"`
}

func (c *comment) getIssueNumber() int {
	number, _ := strconv.Atoi(path.Base(c.IssueURL))
	return number
}

// A converter converts API responses to documents.
type converter struct {
	repository
	permissions *permissionChecker
}

// toDocument returns an issue without its comments.
func (c converter) toDocument(ctx context.Context, input *issue) *retrieval.Document {
	doc := &retrieval.Document{
		ID:         c.formatID(input.Number),
		Source:     c.Name(),
		Kind:       retrieval.Issue,
		Title:      input.Title,
		Text:       input.getText(),
		URL:        input.URL,
		State:      input.State,
		Created:    input.Created,
		Trusted:    c.permissions.isTrustedAuthor(ctx, input.post),
		Repository: c.name,
	}
	if input.PullRequest != nil {
		doc.Kind = retrieval.PullRequest
		doc.State = "merged"
	}
	for _, label := range input.Labels {
		doc.Labels = append(doc.Labels, label.Name)
	}
	return doc
}

// addComment adds a comment to doc, or replaces its earlier version. culprit's own
// comments and commands are stored without text, so that the count equals GitHub's.
func (c converter) addComment(ctx context.Context, doc *retrieval.Document, input *comment) {
	added := retrieval.Comment{ID: strconv.FormatInt(input.ID, 10), Created: input.Created}
	text := strings.TrimSpace(input.getText())
	if !strings.HasPrefix(text, githubapi.CommentMarker) && !isCommand(text) {
		added.Text = input.getText()
		added.Trusted = c.permissions.isTrustedAuthor(ctx, input.post)
	}
	commentIndex, found := slices.BinarySearchFunc(doc.Comments, added, func(a, b retrieval.Comment) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
	})
	if found {
		doc.Comments[commentIndex] = added
	} else {
		doc.Comments = slices.Insert(doc.Comments, commentIndex, added)
	}
}

func isCommand(text string) bool {
	rest, ok := strings.CutPrefix(text, "/culprit")
	return ok && (rest == "" || rest[0] <= ' ')
}

// finishDocuments returns the documents in order, with the pins and duplicate marks of
// their comments. A comment sets the original only if the close event did not.
func (c converter) finishDocuments(byNumber map[int]*retrieval.Document) []retrieval.Document {
	docs := make([]retrieval.Document, 0, len(byNumber))
	for _, number := range slices.Sorted(maps.Keys(byNumber)) {
		doc := byNumber[number]
		doc.Pins = pins.ExtractTrusted(doc)
		if original := c.findOriginal(doc); doc.DuplicateOf == "" && original != 0 && original != number {
			doc.DuplicateOf = c.formatID(original)
		}
		docs = append(docs, *doc)
	}
	return docs
}

func newConverter(repo repository, lookups int) converter {
	return converter{repo, newPermissionChecker(repo, lookups)}
}
