package retrieval

import (
	"slices"
	"strings"

	"example.com/culprit/internal/text"

	"example.com/culprit/analyzer/redact"
)

// maxSearchedBytes is the searched length of a document's text and comments. The rest is only stored.
const maxSearchedBytes = 256 << 10

// Body returns the text and comments, joined and truncated to the part that is searched.
func (d Document) Body() string {
	texts := []string{d.Text}
	for _, c := range d.Comments {
		texts = append(texts, c.Text)
	}
	return text.Truncate(strings.Join(texts, "\n"), maxSearchedBytes)
}

func (d Document) redactSecrets(redactor *redact.Redactor) Document {
	all := func(texts []string) []string { return mapSlice(texts, redactor.Redact) }
	d.Title = redactor.Redact(d.Title)
	d.Text = redactor.Redact(d.Text)
	d.URL = redactor.Redact(d.URL)
	d.Labels = all(d.Labels)
	d.Pins = mapSlice(d.Pins, all)
	d.Comments = mapSlice(d.Comments, func(c Comment) Comment {
		c.Text = redactor.Redact(c.Text)
		return c
	})
	return d
}

// mapSlice returns the result of change for each item.
func mapSlice[T any](items []T, change func(T) T) []T {
	items = slices.Clone(items)
	for i, item := range items {
		items[i] = change(item)
	}
	return items
}
