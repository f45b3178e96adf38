package docs

import (
	"bytes"
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// parseHTML reads tokens instead of building a tree, so it takes linear time at any nesting depth.
func parseHTML(text string) []headingBlock {
	p := htmlParser{blocks: []headingBlock{{}}, line: 1}
	tokens := html.NewTokenizer(strings.NewReader(text))
	for tokens.Next() != html.ErrorToken {
		lines := bytes.Count(tokens.Raw(), []byte("\n"))
		token := tokens.Token()
		switch {
		case p.skippedElement != 0:
			p.skipToken(token)
		case token.Type == html.TextToken:
			p.writeText(token.Data)
		case token.Type == html.StartTagToken, token.Type == html.SelfClosingTagToken:
			p.handleStartTag(token)
		case token.Type == html.EndTagToken:
			p.handleEndTag(token)
		}
		p.line += lines
	}
	p.getLastBlock().text = p.takeText()
	return p.blocks
}

// An htmlParser collects the visible text of a page.
type htmlParser struct {
	blocks []headingBlock
	text   strings.Builder
	line   int
	// id is the latest id since any text, such as that of a heading's <section>.
	id string
	// skippedElement is the open element whose content is skipped, and depth is its nesting count.
	skippedElement                    atom.Atom
	depth                             int
	inHeading, inPre, hasPendingSpace bool
}

func (p *htmlParser) getLastBlock() *headingBlock { return &p.blocks[len(p.blocks)-1] }

func (p *htmlParser) takeText() string {
	text := p.text.String()
	p.text.Reset()
	p.hasPendingSpace = false
	return text
}

func (p *htmlParser) handleStartTag(tag html.Token) {
	id := getAttribute(tag, "id")
	if tag.DataAtom == atom.A {
		id = cmp.Or(id, getAttribute(tag, "name"))
	}
	if !p.inHeading || p.id == "" {
		p.id = cmp.Or(id, p.id)
	}
	switch tag.DataAtom {
	case atom.Script, atom.Style, atom.Nav, atom.Footer, atom.Template, atom.Svg, atom.Noscript:
		if tag.Type == html.StartTagToken {
			p.skippedElement = tag.DataAtom
			p.depth = 1
		}
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		p.getLastBlock().text += p.takeText()
		p.blocks = append(p.blocks, headingBlock{level: int(tag.Data[1] - '0'), anchor: formatLineAnchor(p.line)})
		p.inHeading = true
	case atom.Pre:
		p.inPre = true
	}
	p.separateBlocks(tag)
}

func (p *htmlParser) handleEndTag(tag html.Token) {
	switch tag.DataAtom {
	case atom.Title:
		if len(p.blocks) == 1 {
			p.getLastBlock().heading = p.takeText()
		}
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		if p.inHeading {
			// Site generators append a permalink symbol to a heading.
			p.getLastBlock().heading = strings.TrimSpace(strings.TrimRight(p.takeText(), "¶\u200b"))
			p.getLastBlock().anchor = cmp.Or(p.id, p.getLastBlock().anchor)
			p.inHeading = false
			p.id = ""
		}
	case atom.Pre:
		p.inPre = false
	}
	p.separateBlocks(tag)
}

func (p *htmlParser) skipToken(token html.Token) {
	switch {
	case token.DataAtom != p.skippedElement:
	case token.Type == html.StartTagToken:
		p.depth++
	case token.Type == html.EndTagToken:
		p.depth--
		if p.depth == 0 {
			p.skippedElement = 0
		}
	}
}

// separateBlocks inserts whitespace between the text before and after a block-level tag.
func (p *htmlParser) separateBlocks(tag html.Token) {
	switch tag.DataAtom {
	case atom.P, atom.Div, atom.Br, atom.Li, atom.Tr, atom.Pre, atom.Dt, atom.Dd, atom.Blockquote, atom.Section,
		atom.Summary, atom.Hr:
		if !p.isAtLineStart() {
			p.text.WriteByte('\n')
		}
	case atom.Td, atom.Th:
		p.hasPendingSpace = true
	}
}

func (p *htmlParser) isAtLineStart() bool {
	return p.text.Len() == 0 || strings.HasSuffix(p.text.String(), "\n")
}

// writeText adds text, with its white space collapsed unless it is preformatted.
func (p *htmlParser) writeText(text string) {
	if p.inPre {
		p.text.WriteString(text)
		return
	}
	for _, r := range text {
		if r == ' ' || r == '\n' || r == '\t' {
			p.hasPendingSpace = true
			continue
		}
		if p.hasPendingSpace && !p.isAtLineStart() {
			p.text.WriteByte(' ')
		}
		p.text.WriteRune(r)
		p.hasPendingSpace = false
		if !p.inHeading {
			p.id = ""
		}
	}
}

func getAttribute(tag html.Token, key string) string {
	for _, attr := range tag.Attr {
		if attr.Key == key {
			return attr.Val
		}
	}
	return ""
}
