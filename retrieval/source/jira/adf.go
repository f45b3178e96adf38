package jira

import (
	"cmp"
	"strings"
)

// An adfNode is a node of the Atlassian Document Format.
type adfNode struct {
	Type    string    `json:"type"`
	Text    string    `json:"text"`
	Content []adfNode `json:"content"`
	Attrs   struct {
		Language string `json:"language"`
		// Text is that of a mention, emoji or status, URL that of a card, and
		// Title that of a collapsed section.
		Text  string `json:"text"`
		URL   string `json:"url"`
		Title string `json:"title"`
	} `json:"attrs"`
}

func convertADF(root *adfNode) string {
	var out lineWriter
	root.write(&out)
	return strings.TrimSpace(out.String())
}

func (n *adfNode) write(out *lineWriter) {
	switch n.Type {
	case "text", "mention", "emoji", "status", "inlineCard":
		out.WriteString(cmp.Or(n.Text, n.Attrs.Text, n.Attrs.URL))
	case "hardBreak":
		out.WriteString("\n")
	case "codeBlock":
		var code lineWriter
		n.writeContent(&code)
		out.endLine()
		out.WriteString(formatCodeBlock(n.Attrs.Language, code.String()))
	case "date", "mediaInline", "placeholder":
	default:
		// Every other node is a block, and one that is new still has its text read.
		out.endLine()
		out.WriteString(cmp.Or(n.Attrs.Title, n.Attrs.URL))
		n.writeContent(out)
		out.endLine()
	}
}

func (n *adfNode) writeContent(out *lineWriter) {
	for i := range n.Content {
		n.Content[i].write(out)
	}
}

type lineWriter struct{ strings.Builder }

// endLine ends the current line if it has any text.
func (w *lineWriter) endLine() {
	if w.Len() > 0 && !strings.HasSuffix(w.String(), "\n") {
		w.WriteString("\n")
	}
}
