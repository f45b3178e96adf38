package docs

import "strings"

func parseASCIIDoc(text string) []headingBlock {
	c := newLineSplitter(text)
	// closing is the delimiter that ends the open block, in which nothing is a heading.
	closing := ""
	for i, line := range c.lines {
		line = strings.TrimRight(line, " \t")
		marks, title, _ := strings.Cut(line, " ")
		switch {
		case closing != "":
			if line == closing {
				closing = ""
			}
		case strings.HasPrefix(line, "```"):
			closing = "```"
		case len(line) >= 4 && isRepeatedMark(line, "-./+"):
			closing = line
		case title != "" && len(title) <= maxHeadingBytes && len(marks) <= 6 && isRepeatedMark(marks, "=#"):
			title = strings.TrimSuffix(title, " "+marks)
			title, _, _ = strings.Cut(title, " [[")
			heading := strings.TrimSpace(strings.ReplaceAll(title, "`", ""))
			c.startBlock(headingBlock{level: len(marks), heading: heading}, i, i+1)
		}
	}
	return c.finish()
}
