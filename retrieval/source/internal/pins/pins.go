// Package pins extracts the lines with which a maintainer links a failure to an issue.
package pins

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/source/internal/markdown"
)

// Tag is the language of a pin's code block, and also the label that marks an issue's text as trusted.
const Tag = "culprit"

// ExtractTrusted returns the pins in the trusted parts of doc.
func ExtractTrusted(doc *retrieval.Document) [][]string {
	var blocks [][]string
	if doc.Trusted || slices.ContainsFunc(doc.Labels, func(label string) bool { return strings.EqualFold(label, Tag) }) {
		blocks = Extract(doc.Text)
	}
	for _, comment := range doc.Comments {
		if comment.Trusted {
			blocks = append(blocks, Extract(comment.Text)...)
		}
	}
	return blocks
}

// Extract returns the lines of each pin block in a Markdown text. Blocks in block quotes
// are ignored, because another author wrote them.
func Extract(text string) [][]string {
	if !strings.Contains(text, Tag) {
		return nil
	}
	var blocks [][]string
	source := []byte(text)
	for node := range markdown.Blocks(source) {
		code, ok := node.(*ast.FencedCodeBlock)
		if !ok || string(code.Language(source)) != Tag {
			continue
		}
		var lines []string
		for line := range strings.Lines(string(code.Lines().Value(source))) {
			line = strings.TrimSpace(line)
			if line != "" {
				lines = append(lines, line)
			}
		}
		if len(lines) > 0 {
			blocks = append(blocks, lines)
		}
	}
	return blocks
}
