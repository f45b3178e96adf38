package retrieval

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"example.com/culprit/internal/text"

	"example.com/culprit/analyzer"
	"example.com/culprit/retrieval/internal/rank"
	"example.com/culprit/retrieval/internal/terms"
	"example.com/culprit/retrieval/store"
)

// maxPinnedDocuments limits the number of documents whose pins are applied.
const maxPinnedDocuments = 10000

// newPinVector returns the vector that every document with pins has in the pins field.
// Pins match substrings, so all of them are fetched and tested.
func newPinVector() []store.Term { return []store.Term{{ID: 1, Weight: 1}} }

func loadPinnedDocuments(ctx context.Context, st store.Store) ([]Document, error) {
	hits, err := st.Search(ctx, []store.Query{{Field: pinsField, Terms: newPinVector(), Limit: maxPinnedDocuments}})
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, hit := range hits[0] {
		ids = append(ids, hit.ID)
	}
	found, err := fetchDocuments(ctx, st, ids)
	if err != nil {
		return nil, err
	}
	var docs []Document
	for _, s := range found {
		d := s.Document
		docs = append(docs, Document{ID: d.ID, Created: d.Created, Pins: dropGenericPins(d.Pins)})
	}
	return docs, nil
}

// isGenericPin reports whether block would match unrelated failures, because none of its
// lines has a rare phrase.
func isGenericPin(block []string, background rank.BackgroundFrequencies) bool {
	return !slices.ContainsFunc(block, func(line string) bool {
		remainder := boilerplatePhrases.ReplaceAllString(line, "\n")
		return !analyzer.IsGeneric(line) && background.IsSpecific(terms.Tokenize(remainder))
	})
}

// boilerplatePhrases matches the standard messages of runtimes and assertion libraries.
// The background frequencies miss those that only one language prints.
var boilerplatePhrases = regexp.MustCompile(`(?i)` + strings.Join([]string{
	`panic: (?:runtime error|test timed out after)`, `invalid memory address or nil pointer dereference`,
	`index out of (?:range|bounds)`, `all goroutines are asleep - deadlock`, `context deadline exceeded`,
	`(?:\w+\.)*(?:Assertion(?:Failed)?Error|NullPointerException)`, `\bassert(?:ion)?(?: failed)?\b`,
	`\b(?:expected|received|actual|but was|true|false|null|nil|none|undefined)\b`,
	`expect\(\w*\)(?:\.\w+)+\(\w*\)`, `(?:Object\.is|deep) equality`, `cannot read propert(?:y|ies) of`,
	`During handling of the above exception, another exception occurred`,
	`The above exception was the direct cause of the following exception`,
	`called .(?:Option|Result)::unwrap\(\). on an? .\w+. value`, `left == right. failed`,
	`Object reference not set to an instance of an object`,
}, "|"))

// dropGenericPins returns the pins that are specific enough to apply.
func dropGenericPins(pins [][]string) [][]string {
	model, err := rank.LoadDefault()
	if err != nil {
		return nil // Search reports this error
	}
	return slices.DeleteFunc(slices.Clone(pins), func(block []string) bool {
		return isGenericPin(block, model.Background)
	})
}

func (ix *Index) checkPins(d Document) {
	if len(d.Pins) > 0 && len(dropGenericPins(d.Pins)) < len(d.Pins) {
		ix.warnf("ignoring a pin in %q: it has no line that is specific to one failure", d.ID)
	}
}

// matchPinnedDocuments returns the IDs of the documents before the query's cutoff that
// have a pin whose lines all occur in the query.
func matchPinnedDocuments(q Query, pinned []Document) []string {
	if len(pinned) == 0 {
		return nil
	}
	queryText := text.CollapseWhitespace(q.joinText())
	matches := func(block []string) bool {
		return !slices.ContainsFunc(block, func(line string) bool {
			return !text.ContainsWord(queryText, text.CollapseWhitespace(line))
		})
	}
	var ids []string
	for _, d := range pinned {
		if q.IsBeforeCutoff(d.Created) && slices.ContainsFunc(d.Pins, matches) {
			ids = append(ids, d.ID)
		}
	}
	return ids
}
