package llm

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/culprit/internal/text"
)

var (
	// labelPattern matches a heading, or a label such as "**Root cause:**".
	labelPattern = regexp.MustCompile(
		`(?i)^#+ .*|^[*_]*(?:(?:root )?cause|(?:steps|fix|solution)[\w ]{0,20})[*_]*(?::[*_]*|$)`)
	listMarkerPattern = regexp.MustCompile(`^(?:(?:Step )?\d+[.):]|[-*•]) +`)
	linkPattern       = regexp.MustCompile(`!?\[([^\]]*)\]\(([^)]*)\)`)
)

// splitProseAndList returns the text before the list in answer, and the list's
// items. A line of a code block or a block quote becomes a code span.
func splitProseAndList(answer string) (prose string, items []string) {
	// blocks holds the prose, and then the items.
	blocks := []string{""}
	inCodeBlock := false
	// afterList is set in a paragraph that follows the list, which is a closing remark.
	afterList := false
	for line := range strings.Lines(answer) {
		line = text.CollapseWhitespace(strings.Map(dropInvisibleRune, line))
		quoted, isBlockQuote := strings.CutPrefix(line, ">")
		switch {
		case strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1:
			inCodeBlock = !inCodeBlock
			continue
		case line == "":
			if len(blocks) > 1 && !inCodeBlock && !strings.HasSuffix(blocks[len(blocks)-1], ":") {
				afterList = true
			}
			continue
		case inCodeBlock:
			line = "`" + line + "`"
		case isBlockQuote:
			line = "`" + strings.Trim(quoted, " `") + "`"
		default:
			marker := listMarkerPattern.FindString(line)
			if marker != "" {
				blocks = append(blocks, "")
				afterList = false
			}
			line = stripMarkup(line[len(marker):])
		}
		if !afterList {
			last := len(blocks) - 1
			blocks[last] = text.CollapseWhitespace(blocks[last] + " " + line)
		}
	}
	return blocks[0], slices.DeleteFunc(blocks[1:], func(item string) bool { return item == "" })
}

// dropInvisibleRune removes the characters that could hide a link or a quotation mark from [isGrounded].
func dropInvisibleRune(r rune) rune {
	if !unicode.IsSpace(r) && unicode.In(r, unicode.Cc, unicode.Cf) {
		return -1
	}
	return r
}

// stripMarkup removes all markup from line except code spans. References become
// code spans, which can be copied but are not links.
func stripMarkup(line string) string {
	line = labelPattern.ReplaceAllString(line, "")
	line = linkPattern.ReplaceAllStringFunc(line, func(link string) string {
		label, target, _ := strings.Cut(strings.Trim(link, "![)"), "](")
		if !strings.ContainsAny(target, "/:") {
			return link // This is code, such as handlers[0](event).
		}
		return label + " (`" + target + "`)"
	})
	// The segments at even indexes are outside code spans.
	segments := strings.Split(strings.ReplaceAll(line, "```", "`"), "`")
	for i := 0; i < len(segments); i += 2 {
		withoutBold := strings.ReplaceAll(segments[i], "**", "")
		segments[i] = referencePattern.ReplaceAllString(withoutBold, "`$0`")
	}
	return strings.Join(segments, "`")
}
