package docs

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A sphinxRole is the ":func:" of ":func:`name`".
var sphinxRole = regexp.MustCompile(":[a-z:]+:`")

// A sphinxLabel is a line that only Sphinx reads, such as ".. _install:".
var sphinxLabel = regexp.MustCompile(`(?m)^(\.\. _.*:|:orphan:)$`)

func parseRestructuredText(text string) []headingBlock {
	blocks := parseUnderlinedText(text)
	for i := range blocks {
		blocks[i].text = sphinxLabel.ReplaceAllString(blocks[i].text, "")
		heading := sphinxRole.ReplaceAllString(blocks[i].heading, "`")
		blocks[i].heading = strings.NewReplacer("`_", "", "`", "", "**", "").Replace(heading)
		blocks[i].anchor = ""
	}
	return blocks
}

// parseUnderlinedText splits at underlined titles, as in reStructuredText and much plain
// text. GitHub shows plain text as source, so anchors are line numbers.
func parseUnderlinedText(text string) []headingBlock {
	c := newLineSplitter(text)
	// Heading levels follow the order in which each underline style first appears.
	var styles []string
	for i := 0; i+1 < len(c.lines); i++ {
		title := strings.TrimSpace(c.lines[i])
		underline := strings.TrimRight(c.lines[i+1], " \t")
		isTitle := title != "" && len(title) <= maxHeadingBytes && !isUnderline(title)
		if !isTitle || !isUnderline(underline) || len(underline) < min(4, utf8.RuneCountInString(title)) {
			continue
		}
		first := i
		style := underline[:1]
		if i > c.start && strings.TrimRight(c.lines[i-1], " \t") == underline {
			first = i - 1
			style += style
		} else if !strings.HasPrefix(c.lines[i], title) {
			continue
		}
		if first > c.start && strings.TrimSpace(c.lines[first-1]) != "" && !strings.HasPrefix(c.lines[first-1], ".. ") {
			continue
		}
		if !slices.Contains(styles, style) {
			styles = append(styles, style)
		}
		level := slices.Index(styles, style) + 1
		c.startBlock(headingBlock{level: level, heading: title, anchor: formatLineAnchor(i + 1)}, first, i+2)
		i++
	}
	return c.finish()
}

func formatLineAnchor(line int) string { return fmt.Sprintf("L%d", line) }

func isUnderline(line string) bool {
	return len(line) > 1 && line != "::" && isRepeatedMark(line, "=-~^\"'`#*+:._")
}

// isRepeatedMark reports whether line consists of repetitions of one character in marks.
func isRepeatedMark(line, marks string) bool {
	return line != "" && strings.IndexByte(marks, line[0]) >= 0 && strings.Trim(line, line[:1]) == ""
}
