package retrieval

import (
	"slices"
	"strings"
	"time"

	"example.com/culprit/internal/text"

	"example.com/culprit/analyzer"
	"example.com/culprit/analyzer/redact"
	"example.com/culprit/retrieval/internal/terms"
)

// Limits on the size of a query and on the number of test names in it.
const (
	maxQueryBytes = 32 << 10
	maxQueryTests = 3
)

// A Query is a failure, a report or a question.
type Query struct {
	Title, Text string
	// Tags, such as the job name, are an input of the trained n-gram embedder.
	Tags []string
	// Before, if not zero, is the cutoff: only documents created earlier can match.
	Before time.Time
	// Failures are the failures in Text. If nil, they are parsed from it.
	Failures []analyzer.Failure
}

// FailureQuery returns the query for documents that explain f.
func FailureQuery(f analyzer.Failure) Query {
	// The retrievers give early lines the most weight, and the models read only those.
	parts := slices.Concat([]string{f.Headline}, f.Tests[:min(len(f.Tests), maxQueryTests)],
		[]string{f.Excerpt, f.Trace})
	seen := map[string]bool{"": true}
	var lines []string
	for line := range strings.Lines(strings.Join(parts, "\n")) {
		line = strings.TrimSpace(line)
		if !seen[line] {
			seen[line] = true
			lines = append(lines, line)
		}
	}
	return Query{Text: strings.Join(lines, "\n"), Failures: []analyzer.Failure{f}}
}

// normalize returns the query redacted, truncated and with its failures parsed.
func (q Query) normalize(redactor *redact.Redactor) Query {
	q.Title = text.Truncate(redactor.Redact(q.Title), maxQueryBytes)
	q.Text = text.Truncate(redactor.Redact(q.Text), maxQueryBytes)
	if q.Failures == nil {
		q.Failures = analyzer.Extract(q.Text)
	}
	return q
}

// IsBeforeCutoff reports whether content created at the given time can match the query.
func (q Query) IsBeforeCutoff(created time.Time) bool {
	return q.Before.IsZero() || created.IsZero() || created.Unix() < q.Before.Unix()
}

// AsOf returns the document without the comments that were created at or after
// cutoff. A zero cutoff keeps all of them.
func (d Document) AsOf(cutoff time.Time) Document {
	isLater := func(c Comment) bool { return !Query{Before: cutoff}.IsBeforeCutoff(c.Created) }
	d.Comments = slices.DeleteFunc(slices.Clone(d.Comments), isLater)
	return d
}

func (q Query) joinText() string { return strings.TrimSpace(q.Title + "\n" + q.Text) }

func (q Query) tokenize() terms.Content {
	return terms.Content{
		Title:  terms.Tokenize(q.Title),
		Body:   terms.Tokenize(q.Text),
		Traces: terms.ExtractTraces(q.Failures),
	}
}

// tokenizeFirstFailure returns the tokens of the first failure's headline and test names.
func (q Query) tokenizeFirstFailure() (headline, tests terms.Text) {
	if len(q.Failures) > 0 {
		f := q.Failures[0]
		headline = terms.Tokenize(f.Headline)
		tests = terms.Tokenize(strings.Join(f.Tests[:min(len(f.Tests), maxQueryTests)], "\n"))
	}
	return headline, tests
}
