package docs

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"golang.org/x/net/html"

	"example.com/culprit/retrieval/source/internal/markdown"
)

func parseMarkdown(text string) []headingBlock {
	title, text := cutFrontMatter(text)
	c := newLineSplitter(text)
	source := []byte(text)
	c.blocks[0].heading = title
	inline := goldmark.New()
	line, offset := 0, 0
	for node := range markdown.Blocks(source) {
		heading, ok := node.(*ast.Heading)
		if !ok || heading.Lines().Len() == 0 {
			continue
		}
		raw := heading.Lines().Value(source)
		start := heading.Lines().At(0).Start
		if len(raw) > maxHeadingBytes {
			continue
		}
		line += strings.Count(text[offset:start], "\n")
		offset = start
		end := line + heading.Lines().Len()
		if opening := text[strings.LastIndexByte(text[:start], '\n')+1 : start]; !strings.Contains(opening, "#") {
			end++ // The heading is underlined.
		}
		c.startBlock(headingBlock{level: heading.Level, heading: renderHeading(inline, raw)}, line, end)
	}
	return c.finish()
}

// renderHeading returns the plain text of a heading, from which GitHub derives its anchor.
func renderHeading(converter goldmark.Markdown, raw []byte) string {
	if !bytes.ContainsAny(raw, "\\`*_[<&\n") {
		return string(raw)
	}
	var page bytes.Buffer
	// Writing to a buffer cannot fail.
	_ = converter.Convert(append([]byte("# "), bytes.ReplaceAll(raw, []byte("\n"), []byte(" "))...), &page)
	var text strings.Builder
	for tokens := html.NewTokenizer(&page); tokens.Next() != html.ErrorToken; {
		if token := tokens.Token(); token.Type == html.TextToken {
			text.WriteString(token.Data)
		}
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// cutFrontMatter removes the front matter from a page, and returns the title that it declares.
func cutFrontMatter(text string) (title, rest string) {
	opening, inside, _ := strings.Cut(text, "\n")
	for _, fence := range []string{"---", "+++"} {
		opened := strings.TrimRight(opening, " \t") == fence
		settings, body, closed := strings.Cut(inside, "\n"+fence)
		after, body, _ := strings.Cut(body, "\n")
		closed = closed && strings.TrimSpace(after) == ""
		// A page may also start with a thematic break, followed by prose or a blank line.
		if first, _, _ := strings.Cut(settings, "\n"); !opened || !closed || !strings.ContainsAny(first, ":=") {
			continue
		}
		for line := range strings.Lines(settings) {
			if hasAnyPrefix(line, "title:", "title =") {
				title = strings.Trim(line[len("title:"):], "= \"'\n")
			}
		}
		return title, body
	}
	return "", text
}
