package report

import "strings"

// A Class says whose fault a failure is.
type Class string

// The classes of verdict.
const (
	Base           Class = "base"
	Flaky          Class = "flaky"
	Infrastructure Class = "infrastructure"
	Change         Class = "change"
	Unknown        Class = "unknown"
)

// IsTransient reports whether a re-run may pass.
func (c Class) IsTransient() bool { return c == Flaky || c == Infrastructure }

// ClearsChange reports whether the class says that the change is not at fault.
func (c Class) ClearsChange() bool { return c == Base || c.IsTransient() }

// A Verdict is a class with its evidence.
type Verdict struct {
	Class    Class      `json:"class"`
	Evidence []Evidence `json:"evidence"`
	// Probability is that the change caused the failure. It is nil if there is no diff.
	Probability *float64 `json:"probability,omitempty"`
	// Scope names the change, as "this PR" or "this push". It is empty if there is no diff.
	Scope string `json:"scope,omitempty"`
	// Summary states the verdict in a few words, and is empty if there is no evidence at all.
	Summary string `json:"summary,omitempty"`
	// IsFirstSeen is true if the history was read, and has the failure nowhere else.
	IsFirstSeen bool `json:"first_seen,omitempty"`
	// Advice is the next step, if the verdict determines it.
	Advice string `json:"advice,omitempty"`
}

// NewUnknownVerdict returns a verdict without a claim, whose list is not null in JSON.
func NewUnknownVerdict(evidence ...Evidence) Verdict {
	return Verdict{Class: Unknown, Evidence: append([]Evidence{}, evidence...)}
}

// Evidence is one fact behind a verdict, as a sentence.
type Evidence struct {
	Text string `json:"text"`
	URL  string `json:"url"`
	// Label is the part of Text that links to URL.
	Label string `json:"label,omitempty"`
	// QuotesLog marks a sentence with text from a log, which is withheld with the log.
	QuotesLog bool `json:"-"`
}

// NewEvidence returns a sentence in which label replaces the first %s, and links to url.
func NewEvidence(sentence, label, url string) Evidence {
	return Evidence{Text: strings.Replace(sentence, "%s", label, 1), Label: label, URL: url}
}
