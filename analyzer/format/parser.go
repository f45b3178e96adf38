package format

import "strings"

const (
	// maxLineBytes is the length of a line that the rules read.
	maxLineBytes = 4096
	// maxDetailLines is how many lines are shown after a headline.
	maxDetailLines = 7
	// maxMessageLines is how far below an error its stack may start.
	maxMessageLines = 16
	// maxReportLines is how far to look for the end of a report that may have none.
	maxReportLines = 200
	// maxFrames is how many frames a finding keeps, from the innermost.
	maxFrames = 200
)

// A parser holds the input of one call to Parse and the findings so far.
type parser struct {
	raw []string
	// lines have no level tag and no space around them.
	lines    []string
	findings []Finding
	// pending is the finding being read. Most are rejected, so it is reused.
	pending Finding
	// nextUnclaimed is the first line after every finding so far.
	nextUnclaimed int
	// goOutput is filled on first use by takeGoTestOutput.
	goOutput map[string][][2]int
}

func newParser(raw []string) *parser {
	p := &parser{raw: raw, lines: make([]string, len(raw))}
	for i, line := range raw {
		_, line = cutLevel(truncateMiddle(line))
		p.lines[i] = strings.TrimSpace(line)
	}
	return p
}

// truncateMiddle keeps both ends of a long line, because a command's exit status follows the command.
func truncateMiddle(line string) string {
	const tail = 256
	if len(line) <= maxLineBytes {
		return line
	}
	return strings.ToValidUTF8(line[:maxLineBytes-tail]+" … "+line[len(line)-tail:], "")
}

// cutLevel splits off the tag that Maven, sbt and Ant put before each line.
func cutLevel(line string) (level, rest string) {
	tagged, ok := strings.CutPrefix(strings.TrimLeft(line, " "), "[")
	if !ok {
		return "", line
	}
	level, rest, _ = strings.Cut(tagged, "]")
	switch level {
	case "ERROR", "error", "FATAL":
		level = "error"
	case "WARNING", "WARN", "warn":
		level = "warning"
	case "INFO", "info", "junit", "javac", "java", "exec", "testng":
		level = "info"
	default:
		return "", line
	}
	return level, strings.TrimPrefix(rest, " ")
}

// lineAt returns line i, or "" beyond either end.
func (p *parser) lineAt(i int) string {
	if i < 0 || i >= len(p.lines) {
		return ""
	}
	return p.lines[i]
}

// getLevel returns "error", "warning", "info", or "" for a line without a tag.
func (p *parser) getLevel(i int) string {
	level, _ := cutLevel(p.raw[i])
	return level
}

// findLevelAbove returns the level of the nearest tagged line within maxMessageLines before line i.
func (p *parser) findLevelAbove(i int) string {
	for above := i - 1; above >= max(i-maxMessageLines, 0); above-- {
		if level := p.getLevel(above); level != "" {
			return level
		}
	}
	return ""
}

func (p *parser) getIndent(i int) int {
	if p.lineAt(i) == "" {
		return 0
	}
	baseIndent := func(s string) int { return len(s) - len(strings.TrimLeft(s, " \t")) }
	if level, rest := cutLevel(p.raw[i]); level != "" {
		return baseIndent(p.raw[i]) + baseIndent(rest)
	}
	return baseIndent(p.raw[i])
}

// skipUntil returns the first index at or after from whose line satisfies stops, or len(p.lines).
func (p *parser) skipUntil(from int, stops func(line string) bool) int {
	for i := from; i < len(p.lines); i++ {
		if stops(p.lines[i]) {
			return i
		}
	}
	return len(p.lines)
}

// skipWhile returns the first index at or after from whose line does not satisfy continues.
func (p *parser) skipWhile(from int, continues func(line string) bool) int {
	return p.skipUntil(from, func(line string) bool { return !continues(line) })
}

// findLine returns the first index in [from, to) whose line satisfies matches, or -1.
func (p *parser) findLine(from, to int, matches func(line string) bool) int {
	for i := max(from, 0); i < min(to, len(p.lines)); i++ {
		if matches(p.lines[i]) {
			return i
		}
	}
	return -1
}

// findOrEnd is findLine, but returns the end of the range if no line matches.
func (p *parser) findOrEnd(from, to int, matches func(line string) bool) int {
	if i := p.findLine(from, to, matches); i >= 0 {
		return i
	}
	return min(to, len(p.lines))
}

// findLastLine returns the last index in [from, to) whose line satisfies matches, or -1.
func (p *parser) findLastLine(from, to int, matches func(line string) bool) int {
	for i := min(to, len(p.lines)) - 1; i >= max(from, 0); i-- {
		if matches(p.lines[i]) {
			return i
		}
	}
	return -1
}

// findBlockEnd returns the end of the lines indented under line i. The block may
// hold blank lines, and ends early at a line that stops it.
func (p *parser) findBlockEnd(i int, stops func(line string) bool) int {
	end := i + 1
	depth := p.getIndent(i)
	for j := end; j < len(p.lines); j++ {
		if p.lines[j] == "" {
			continue
		}
		if p.getIndent(j) <= depth || stops(p.lines[j]) {
			break
		}
		end = j + 1
	}
	return end
}
