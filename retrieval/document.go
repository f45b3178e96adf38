// Package retrieval indexes issues and docs, and finds those that explain a failure.
package retrieval

import "time"

// Kind is the type of a document.
type Kind string

// The kinds of document.
const (
	Issue       Kind = "issue"
	PullRequest Kind = "pull_request"
	Doc         Kind = "doc"
)

// A Document is an issue, a pull request or a section of documentation.
type Document struct {
	// ID is unique within the index, and is returned unchanged in matches.
	ID string `json:"id"`
	// Source is the name of the source that supplied the document.
	Source string `json:"source"`
	Kind   Kind   `json:"kind,omitempty"`
	Title  string `json:"title"`
	Text   string `json:"text"`
	// Comments follow the text, oldest first.
	Comments []Comment `json:"comments,omitempty"`
	// URL is absolute, or for docs a path and anchor within their repository.
	URL string `json:"url,omitempty"`
	// State is "open", "closed" or "merged", and empty for docs.
	State  string   `json:"state,omitempty"`
	Labels []string `json:"labels,omitempty"`
	// Created is zero for an undated document, which passes every query's cutoff.
	Created time.Time `json:"created,omitzero"`
	// DuplicateOf is the ID of the original, if this document was closed as a duplicate.
	DuplicateOf string `json:"duplicate_of,omitempty"`
	// Trusted is set when the author may pin failures and mark duplicates.
	Trusted bool `json:"trusted,omitempty"`
	// Pins are blocks of literal lines from a trusted author. A failure that contains
	// every line of a block always matches the document.
	Pins [][]string `json:"pins,omitempty"`
	// Repository is the OWNER/REPO whose readers can all read the document,
	// and is empty when there is none.
	Repository string `json:"repository,omitempty"`
	// Shareable documents may be quoted to readers of any repository.
	Shareable bool `json:"shareable,omitempty"`
}

// A Comment is one comment on a document.
type Comment struct {
	ID      string    `json:"id"`
	Text    string    `json:"text"`
	Created time.Time `json:"created,omitzero"`
	// Trusted has the same meaning as [Document.Trusted].
	Trusted bool `json:"trusted,omitempty"`
}

// A Match is a document found for a query.
type Match struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	URL   string `json:"url"`
	// Probability is the calibrated probability that the document is relevant to the query.
	Probability float64 `json:"probability"`
	// Confident is true if the match may be reported as a known issue.
	Confident bool `json:"confident"`
	// Pinned is true if the match is confident because of a maintainer's pin.
	Pinned bool   `json:"pinned,omitempty"`
	Kind   Kind   `json:"kind,omitempty"`
	State  string `json:"state,omitempty"`
	// Passage is the part of the document that is most similar to the query.
	Passage string `json:"-"`
	// Repository and Shareable are copied from the document, and determine who may read its title.
	Repository string `json:"-"`
	Shareable  bool   `json:"-"`
}
