// Package passage selects the parts of a query and of a document that the
// transformer models read. Their run time grows with the number of tokens.
package passage

import (
	"regexp"
	"strings"

	"example.com/culprit/internal/text"
	"example.com/culprit/retrieval/internal/terms"
)

// MaxPairTokens is the token limit of a query and a passage together.
const MaxPairTokens = 256

const (
	maxModelQueryBytes = 4 << 10
	maxPairQueryBytes  = 400
	maxPassageBytes    = 1200
)

// A Text is a query or a document.
type Text struct{ Title, Body string }

// volatileTokens matches memory addresses, times of day and the outer directories of paths.
var volatileTokens = regexp.MustCompile(`(?:\b\w+=|\+)?0x[0-9a-fA-F]+|\b\d\d:\d\d:\d\d[.\d]*|` +
	`[\w.:~-]*(?:[/\\][\w.@-]+)+[/\\]([\w.-]+[/\\][\w.-]+)`)

// CompactQuery returns the start of a query without its volatile tokens, which
// are most of a stack trace and do not identify the failure.
func CompactQuery(query Text) string {
	start := text.Truncate(strings.TrimSpace(query.Title+"\n"+query.Body), maxModelQueryBytes)
	return text.CollapseWhitespace(volatileTokens.ReplaceAllString(start, "$1"))
}

// BuildPairs returns the cross-encoder's input for a query and for each document.
func BuildPairs(query Text, documents []Text) (queryText string, passages []string) {
	queryText = text.Truncate(CompactQuery(query), maxPairQueryBytes)
	for _, document := range documents {
		passages = append(passages, text.CollapseWhitespace(document.Title+"\n"+Select(document.Body, queryText)))
	}
	return queryText, passages
}

// Select returns the part of body that is most similar to the start of query.
func Select(body, query string) string {
	bigrams, _ := terms.Tokenize(text.Truncate(query, maxPairQueryBytes)).Phrases()
	queryBigrams := terms.NewSet(len(bigrams))
	for _, bigram := range bigrams {
		queryBigrams.Add(bigram)
	}
	offset := findBestLine(body, queryBigrams)
	// A line near the start keeps the lines before it as context.
	if offset < maxPassageBytes/4 {
		offset = 0
	}
	return text.Truncate(body[offset:], maxPassageBytes)
}

// findBestLine returns the offset of the first line with the most of queryBigrams.
func findBestLine(body string, queryBigrams *terms.Set) int {
	var offset, bestOffset, bestCount int
	for line := range strings.Lines(body) {
		bigrams, _ := terms.Tokenize(line).Phrases()
		sharedCount := 0
		for _, bigram := range bigrams {
			if _, ok := queryBigrams.Find(bigram); ok {
				sharedCount++
			}
		}
		if sharedCount > bestCount {
			bestOffset = offset
			bestCount = sharedCount
		}
		offset += len(line)
	}
	return bestOffset
}
