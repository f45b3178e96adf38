package githubtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"
)

const maxCommentLength = 65536

// restReactionContents maps each value of GraphQL's ReactionContent to its name in the REST API.
var restReactionContents = map[string]string{
	"THUMBS_UP": "+1", "THUMBS_DOWN": "-1", "LAUGH": "laugh", "HOORAY": "hooray",
	"CONFUSED": "confused", "HEART": "heart", "ROCKET": "rocket", "EYES": "eyes",
}

// A Comment is a comment on an issue or a pull request.
type Comment struct {
	ID int64
	// IssueNumber is the number of the issue or pull request.
	IssueNumber  int64
	Author, Body string

	createdAt, updatedAt time.Time
	reactions            []reaction
}

type reaction struct {
	id             int64
	login, content string
	createdAt      time.Time
}

func (c *Comment) htmlURL() string {
	return fmt.Sprintf("%s/pull/%d#issuecomment-%d", repositoryURL, c.IssueNumber, c.ID)
}

// filterReactions returns the reactions that have the given content, or all if content is empty.
func (c *Comment) filterReactions(content string) []reaction {
	return filterItems(c.reactions, func(r reaction) bool { return matchesFilter(content, r.content) })
}

// AddComment adds a comment to the issue or pull request with the given number.
func (s *Server) AddComment(issueNumber int64, author, body string) {
	s.Update(func() { s.appendComment(issueNumber, author, body) })
}

func (s *Server) appendComment(issueNumber int64, author, body string) *Comment {
	now := s.advanceClock()
	comment := &Comment{ID: s.allocateID(), IssueNumber: issueNumber, Author: author, Body: body, createdAt: now, updatedAt: now}
	s.Comments = append(s.Comments, comment)
	return comment
}

// AddReaction adds a reaction, such as "-1", to the first comment.
func (s *Server) AddReaction(login, content string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	added := reaction{id: s.allocateID(), login: login, content: content, createdAt: s.advanceClock()}
	s.Comments[0].reactions = append(s.Comments[0].reactions, added)
}

// ListPostedComments returns the bodies of the comments of the token's account.
func (s *Server) ListPostedComments() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var bodies []string
	for _, comment := range s.Comments {
		if comment.Author == s.Login {
			bodies = append(bodies, comment.Body)
		}
	}
	return bodies
}

func (s *Server) listIssueComments(issueNumber int64) []*Comment {
	return filterItems(s.Comments, func(comment *Comment) bool { return comment.IssueNumber == issueNumber })
}

func (s *Server) encodeComment(comment *Comment) object {
	commentURL := s.formatAPIURL("issues/comments/%d", comment.ID)
	reactionCounts := object{"url": commentURL + "/reactions", "total_count": len(comment.reactions)}
	for _, content := range restReactionContents {
		reactionCounts[content] = len(comment.filterReactions(content))
	}
	return object{
		"id":                 comment.ID,
		"node_id":            formatNodeID("IssueComment", comment.ID),
		"body":               comment.Body,
		"user":               s.encodeUser(comment.Author),
		"author_association": s.getAuthorAssociation(comment.Author),
		"reactions":          reactionCounts,
		"url":                commentURL,
		"html_url":           comment.htmlURL(),
		"issue_url":          s.formatAPIURL("issues/%d", comment.IssueNumber),
		"created_at":         comment.createdAt,
		"updated_at":         comment.updatedAt,
	}
}

func (s *Server) encodeReaction(r reaction) object {
	return object{
		"id":         r.id,
		"node_id":    formatNodeID("Reaction", r.id),
		"content":    r.content,
		"user":       s.encodeUser(r.login),
		"created_at": r.createdAt,
	}
}

func (s *Server) findComment(w http.ResponseWriter, r *http.Request) *Comment {
	return findOrNotFound(w, s.Comments, func(comment *Comment) bool { return comment.ID == parsePathInt(r, "id") })
}

func (s *Server) listReactions(w http.ResponseWriter, r *http.Request) {
	if comment := s.findComment(w, r); comment != nil {
		writePage(w, r, comment.reactions, s.encodeReaction)
	}
}

func (s *Server) listComments(w http.ResponseWriter, r *http.Request) {
	comments := s.Comments
	if r.PathValue("id") != "" {
		comments = s.listIssueComments(parsePathInt(r, "id"))
	}
	writePage(w, r, comments, s.encodeComment)
}

// readCommentBody returns the body of the comment in r. If it is invalid, it writes an error response.
func readCommentBody(w http.ResponseWriter, r *http.Request) (body string, ok bool) {
	var request struct{ Body string }
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		WriteError(w, http.StatusBadRequest, "Problems parsing JSON")
		return "", false
	}
	if utf8.RuneCountInString(request.Body) > maxCommentLength {
		WriteError(w, http.StatusUnprocessableEntity, "Body is too long (maximum is 65536 characters)")
		return "", false
	}
	return request.Body, true
}

func (s *Server) createComment(w http.ResponseWriter, r *http.Request) {
	if body, ok := readCommentBody(w, r); ok {
		comment := s.appendComment(parsePathInt(r, "id"), s.Login, body)
		writeJSON(w, http.StatusCreated, s.encodeComment(comment))
	}
}

func (s *Server) updateComment(w http.ResponseWriter, r *http.Request) {
	body, ok := readCommentBody(w, r)
	if !ok {
		return
	}
	if comment := s.findComment(w, r); comment != nil {
		comment.Body = body
		comment.updatedAt = s.advanceClock()
		writeOK(w, s.encodeComment(comment))
	}
}

func (s *Server) deleteComment(w http.ResponseWriter, r *http.Request) {
	if deleted := s.findComment(w, r); deleted != nil {
		s.Comments = slices.DeleteFunc(s.Comments, func(comment *Comment) bool { return comment == deleted })
		w.WriteHeader(http.StatusNoContent)
	}
}
