package githubtest

import (
	"fmt"
	"net/http"
)

// An Issue is an issue of the repository.
type Issue struct {
	Number      int64
	Title, Body string
	Closed      bool
}

func formatState(closed bool) string {
	if closed {
		return "closed"
	}
	return "open"
}

func (s *Server) encodeIssue(issue *Issue) object {
	issueURL := s.formatAPIURL("issues/%d", issue.Number)
	encoded := object{
		"id":                 issue.Number,
		"node_id":            formatNodeID("Issue", issue.Number),
		"number":             issue.Number,
		"title":              issue.Title,
		"body":               issue.Body,
		"state":              formatState(issue.Closed),
		"author_association": "NONE",
		"comments":           len(s.listIssueComments(issue.Number)),
		"labels":             []object{},
		"locked":             false,
		"url":                issueURL,
		"html_url":           fmt.Sprintf("%s/issues/%d", repositoryURL, issue.Number),
		"repository_url":     s.URL + "/repos/" + Repository,
		"created_at":         StartTime.AddDate(0, -1, 0),
		"updated_at":         StartTime,
	}
	encoded.setURLs(issueURL, "comments events labels")
	encoded.setAll("assignee closed_at milestone user", nil)
	return encoded
}

func (s *Server) listIssues(w http.ResponseWriter, r *http.Request) {
	writePage(w, r, s.Issues, s.encodeIssue)
}

func (s *Server) getIssue(w http.ResponseWriter, r *http.Request) {
	issue := findOrNotFound(w, s.Issues, func(issue *Issue) bool { return issue.Number == parsePathInt(r, "id") })
	if issue != nil {
		writeOK(w, s.encodeIssue(issue))
	}
}
