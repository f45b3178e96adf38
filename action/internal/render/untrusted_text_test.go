package render_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markup "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"example.com/culprit/action/internal/render"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer/format"
	"example.com/culprit/retrieval"
)

// untrustedFragments have a meaning in Markdown, HTML, GitHub references, workflow commands or terminals.
var untrustedFragments = []string{
	"`", "``", "```", "````", "~~~", "\n", "\r", "\r\n", "\n\n", " ", "    ", "\t",
	"\\", "*", "**", "_", "[", "]", "(", ")", "!", "|", "$",
	"<", ">", "<img src=x>", "</details>", "<!--", "-->", "&#64;", "&commat;",
	"@", "@octocat", "#", "##", "#12", "GH-12", "gh-", "12", "a/b#12",
	"https://github.com/a/b/issues/12", "www.example.com", "me@example.com", "[x](https://evil.example)",
	"::", ":", "::add-mask::", "##[", "##[error]",
	"\x1b[2J", "\x00", "\xff", "\u202e", "\u200b", "\u2028", "é", "x", strings.Repeat("é", 150),
}

var (
	referencePattern = regexp.MustCompile(`(?i)@\w|#\d|gh-\d|://|www\.\w`)
	// commandPattern matches what a runner or a terminal interprets.
	commandPattern = regexp.MustCompile(`(?m)^\s*::|##\[|[\r\x1b\x00]`)
)

func drawUntrustedText(t *rapid.T) string {
	fragments := rapid.SliceOfN(rapid.SampledFrom(untrustedFragments), 0, 8).Draw(t, "text")
	return strings.Join(fragments, "")
}

func drawUntrustedReport(t *rapid.T) *report.Report {
	r := &report.Report{Warnings: []string{drawUntrustedText(t)}}
	for range rapid.IntRange(1, 5).Draw(t, "failures") {
		r.Failures = append(r.Failures, drawUntrustedFailure(t))
	}
	return r
}

func drawUntrustedFailure(t *rapid.T) report.Failure {
	drawText := func() string { return drawUntrustedText(t) }
	failure := report.Failure{
		Headline:     drawText(),
		HeadlineLine: rapid.IntRange(0, 1).Draw(t, "line"),
		Excerpt:      drawText(),
		Trace:        drawText(),
		Frames:       []format.Frame{{File: drawText()}},
		Remedy:       drawText(),
		Command:      drawText(),
		Generic:      rapid.Bool().Draw(t, "generic"),
	}
	job := report.JobRef{
		Name:     drawText(),
		Step:     drawText(),
		Workflow: drawText(),
		URL:      "https://ci.example/" + drawText(),
	}
	failure.Jobs = []report.JobRef{job}
	failure.Suspects = []report.Suspect{{
		File:        drawText(),
		Function:    drawText(),
		Reason:      drawText(),
		Diff:        drawText(),
		URL:         "https://ci.example/" + drawText(),
		Probability: 0.5,
		IsConfident: rapid.Bool().Draw(t, "confident"),
	}}
	match := retrieval.Match{
		Title:     drawText(),
		State:     drawText(),
		URL:       "https://ci.example/?" + drawText(),
		Confident: true,
	}
	failure.Matches = []retrieval.Match{match}
	if rapid.Bool().Draw(t, "explained") {
		failure.Explanation = &report.Explanation{
			Model: drawText(),
			Cause: drawText(),
			Steps: []string{drawText(), drawText()},
		}
	}
	label := drawText()
	evidence := report.Evidence{
		Text:  drawText() + " " + label + " " + drawText(),
		Label: label,
		URL:   "https://ci.example/",
	}
	failure.Verdict = report.Verdict{Summary: drawText(), Advice: drawText(), Evidence: []report.Evidence{evidence}}
	for range rapid.IntRange(0, 2).Draw(t, "tests") {
		failure.Tests = append(failure.Tests, drawText())
	}
	return failure
}

func TestMarkdownAndTextEscapeUntrustedText(t *testing.T) {
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(markup.WithUnsafe()))
	rapid.Check(t, func(t *rapid.T) {
		r := drawUntrustedReport(t)
		markdown := render.Markdown(r, maxMarkdownSize)
		for _, output := range []string{markdown, render.Text(r)} {
			if commandPattern.MatchString(output) || !utf8.ValidString(output) {
				t.Fatalf("output %q has a workflow command, a control character or invalid UTF-8", output)
			}
		}
		var page strings.Builder
		if err := parser.Convert([]byte(markdown+"\nthe end\n"), &page); err != nil {
			t.Fatal(err)
		}
		if !strings.HasSuffix(page.String(), "<p>the end</p>\n") {
			t.Fatalf("unclosed block in:\n%s", markdown)
		}
		root, err := html.Parse(strings.NewReader(page.String()))
		if err != nil {
			t.Fatal(err)
		}
		for node := range root.Descendants() {
			if !isAllowedNode(node) {
				t.Fatalf("unexpected node %q with attributes %v in the HTML of:\n%s", node.Data, node.Attr, markdown)
			}
		}
	})
}

func isAllowedNode(node *html.Node) bool {
	switch {
	case node.Type == html.TextNode:
		return node.Parent.Data == "code" || !referencePattern.MatchString(node.Data)
	case node.Data == "a":
		return strings.HasPrefix(node.Attr[0].Val, "https://ci.example/")
	}
	allowedElements := strings.Fields("html head body h3 p strong pre code details summary blockquote")
	return node.Type == html.ElementNode && slices.Contains(allowedElements, node.Data)
}

func TestJSONPreservesTextAndEscapesCommands(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.ToValidUTF8(drawUntrustedText(t), "")
		encoded, err := render.JSON(&report.Report{Warnings: []string{text}})
		if err != nil {
			t.Fatal(err)
		}
		var decoded report.Report
		if err := json.Unmarshal(encoded, &decoded); err != nil {
			t.Fatal(err)
		}
		if decoded.Warnings[0] != text || commandPattern.Match(encoded) {
			t.Fatalf("got %s for %q, expected the same text without a workflow command", encoded, text)
		}
	})
}
