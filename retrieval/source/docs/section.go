package docs

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"example.com/culprit/internal/text"
)

// maxHeadingBytes is the longest line that is taken for a heading.
const maxHeadingBytes = 500

// A headingBlock is a heading with the text up to the next one. The first block of a file
// is its preamble, which has level 0 and the page's title, if any.
type headingBlock struct {
	level   int
	heading string
	// anchor is set if GitHub does not derive one from the heading.
	anchor string
	text   string
}

// A section is a headingBlock in the form that is indexed.
type section struct {
	// slug is unique within the file, and independent of line numbers.
	slug, anchor string
	// title is the path of headings from the page to the section.
	title, text string
}

func buildSections(blocks []headingBlock, fileName string) []section {
	var (
		result    []section
		ancestors []headingBlock
		usedSlugs = slugCounts{"": 0}
	)
	for _, p := range blocks {
		for len(ancestors) > 0 && ancestors[len(ancestors)-1].level >= p.level {
			ancestors = ancestors[:len(ancestors)-1]
		}
		ancestors = append(ancestors, p)
		slug := ""
		if p.level > 0 {
			slug = usedSlugs.add(p.heading)
		}
		if text := strings.TrimRight(strings.TrimLeft(p.text, "\n"), " \t\n"); text != "" {
			result = append(result, section{slug, cmp.Or(p.anchor, slug), cmp.Or(buildTitle(ancestors), fileName), text})
		}
	}
	return result
}

func buildTitle(ancestors []headingBlock) string {
	var headings []string
	for _, p := range ancestors {
		heading := text.CollapseWhitespace(strings.ToValidUTF8(text.Truncate(p.heading, maxHeadingBytes), ""))
		if heading != "" && (len(headings) == 0 || headings[len(headings)-1] != heading) {
			headings = append(headings, heading)
		}
	}
	// The page title and the two nearest headings are enough to identify a section.
	if len(headings) > 3 {
		headings = append(headings[:1], headings[len(headings)-2:]...)
	}
	return strings.Join(headings, " › ")
}

// slugCounts counts the repeats of each anchor in a file.
type slugCounts map[string]int

// add returns the anchor that GitHub gives to the next heading: its letters,
// digits and hyphens in lower case, with a count after a repeat.
func (s slugCounts) add(heading string) string {
	base := strings.Map(func(r rune) rune {
		switch {
		case r == ' ' || r == '-':
			return '-'
		case unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
	for slug := base; ; slug = fmt.Sprintf("%s-%d", base, s[base]) {
		if _, repeat := s[slug]; !repeat {
			s[slug] = 0
			return slug
		}
		s[base]++
	}
}

// A lineSplitter divides a file's lines into blocks.
type lineSplitter struct {
	lines  []string
	blocks []headingBlock
	// start is the first line of the last block's text.
	start int
}

func newLineSplitter(text string) *lineSplitter {
	return &lineSplitter{lines: strings.Split(text, "\n"), blocks: []headingBlock{{}}}
}

// startBlock starts a block whose heading occupies the lines from first up to end.
func (c *lineSplitter) startBlock(p headingBlock, first, end int) {
	c.blocks[len(c.blocks)-1].text = strings.Join(c.lines[c.start:max(first, c.start)], "\n")
	c.blocks = append(c.blocks, p)
	c.start = min(end, len(c.lines))
}

func (c *lineSplitter) finish() []headingBlock {
	c.blocks[len(c.blocks)-1].text = strings.Join(c.lines[c.start:], "\n")
	return c.blocks
}
