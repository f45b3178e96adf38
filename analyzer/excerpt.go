package analyzer

import (
	"cmp"
	"slices"
	"strings"

	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/internal/logscan"
	"example.com/culprit/analyzer/internal/rank"
	"example.com/culprit/analyzer/internal/steps"
)

const (
	maxExcerptLines = 10
	maxShownLines   = 25
	maxTraceLines   = 120
)

// selectExcerpt returns the fewest lines that explain the cause, in order.
func (c *cause) selectExcerpt() []*steps.Line {
	lines := []*steps.Line{c.getHeadlineLine()}
	switch {
	case c.generic:
		return c.selectLastOutput()
	case c.hasMixedErrors():
		for _, f := range c.otherFindings {
			if !f.Summary && len(lines) < maxExcerptLines {
				lines = append(lines, &c.step.Lines[f.Headline])
			}
		}
	case rank.IsToolSpecific(c.finding) || c.finding != nil && len(c.finding.Excerpt) > 1 &&
		c.finding.Format != "pre-commit":
		lines = append(lines, slices.DeleteFunc(c.getLines(c.finding.Excerpt), isBanner)...)
		index := slices.IndexFunc(c.context, func(s rank.ContextLine) bool { return s.IsGroupHeader })
		if index >= 0 && c.finding.Kind == format.Lint {
			lines = append(lines, c.context[index].Line)
		}
		lines = sortLines(append(lines, c.selectOtherDiagnostics(maxExcerptLines-len(lines))...))
	default:
		const maxDistance, minProbability = 6, 0.73
		for _, s := range c.context {
			isNear := max(s.Offset, -s.Offset) <= maxDistance
			isRelevant := !s.IsNoise && s.Probability >= minProbability && isNear
			if (s.IsGroupHeader || isRelevant) && len(lines) < maxExcerptLines {
				lines = append(lines, s.Line)
			}
		}
	}
	return sortLines(lines)
}

// isBanner reports whether line is like "____ test_name ____", which only repeats Failure.Tests.
func isBanner(line *steps.Line) bool {
	return strings.HasPrefix(line.Text, "__") && strings.HasSuffix(line.Text, "__")
}

// selectOtherDiagnostics returns up to limit more diagnostics, from a tool that gives each in one line.
func (c *cause) selectOtherDiagnostics(limit int) []*steps.Line {
	const maxLineCount = 4
	var lines []*steps.Line
	seen := map[string]bool{c.getHeadlineLine().Text: true}
	for _, f := range c.otherFindings {
		line := &c.step.Lines[f.Headline]
		isOneLineDiagnostic := !f.Summary && len(f.Tests) == 0 && len(f.Excerpt) == 1
		if len(lines) < min(limit, maxLineCount) && isOneLineDiagnostic && !seen[line.Text] {
			lines = append(lines, line)
			seen[line.Text] = true
		}
	}
	return lines
}

// selectLastOutput returns the headline and what the step printed just before it, to show where the step stopped.
func (c *cause) selectLastOutput() []*steps.Line {
	const maxLineCount = 6
	var lines []*steps.Line
	for i := c.headline; i >= 0 && len(lines) < maxLineCount; i-- {
		if line := &c.step.Lines[i]; !line.IsBlank() {
			lines = append(lines, line)
		}
	}
	return sortLines(lines)
}

// selectShownLines returns the excerpt and the ranker's context, up to maxShownLines.
func (c *cause) selectShownLines(excerpt []*steps.Line) []*steps.Line {
	lines := slices.Clone(excerpt)
	for _, s := range c.context {
		if len(lines) < maxShownLines && !slices.Contains(lines, s.Line) {
			lines = append(lines, s.Line)
		}
	}
	lines = sortLines(lines)
	// Include blank lines between selected lines, so that they form one range.
	for i := 1; i < len(c.step.Lines)-1 && len(lines) < maxShownLines; i++ {
		line := &c.step.Lines[i]
		if line.IsBlank() && slices.Contains(lines, &c.step.Lines[i-1]) &&
			slices.Contains(lines, c.findNextNonBlank(i)) {
			lines = append(lines, line)
		}
	}
	return sortLines(lines)
}

// findNextNonBlank returns the first non-blank line within maxDistance lines after line i, or nil.
func (c *cause) findNextNonBlank(i int) *steps.Line {
	const maxDistance = 2
	for next := i + 1; next <= i+maxDistance && next < len(c.step.Lines); next++ {
		if line := &c.step.Lines[next]; !line.IsBlank() {
			return line
		}
	}
	return nil
}

// selectTrace returns the tool's whole report, without its middle if it is long.
func (c *cause) selectTrace(shown []*steps.Line) []*steps.Line {
	f := c.finding
	if f == nil || f.Summary || f.End-f.Start <= len(f.Excerpt) {
		return slices.DeleteFunc(slices.Clone(shown), func(line *steps.Line) bool {
			return line.Role == logscan.Failed && line != c.getHeadlineLine()
		})
	}
	var lines []*steps.Line
	for i := f.Start; i < f.End; i++ {
		line := &c.step.Lines[i]
		isNearStartOrEnd := i < f.Start+maxTraceLines/2 || i >= f.End-maxTraceLines/2
		isToolOutput := line.Source == c.step.Lines[f.Headline].Source && line.Role != logscan.Failed
		if isToolOutput && (isNearStartOrEnd || slices.Contains(f.Excerpt, i)) {
			lines = append(lines, line)
		}
	}
	return lines
}

func (c *cause) getLines(indexes []int) []*steps.Line {
	lines := make([]*steps.Line, len(indexes))
	for i, index := range indexes {
		lines[i] = &c.step.Lines[index]
	}
	return lines
}

func sortLines(lines []*steps.Line) []*steps.Line {
	slices.SortFunc(lines, func(a, b *steps.Line) int { return cmp.Or(a.Number-b.Number, a.Ordinal-b.Ordinal) })
	return slices.Compact(lines)
}

// mergeLineRanges merges ordered lines into ranges of line numbers.
func mergeLineRanges(lines []*steps.Line) [][2]int {
	merged := [][2]int{}
	for _, line := range lines {
		if last := len(merged) - 1; last >= 0 && line.Number <= merged[last][1]+1 {
			merged[last][1] = line.Number
		} else {
			merged = append(merged, [2]int{line.Number, line.Number})
		}
	}
	return merged
}

// joinDedented joins lines, without the indentation that they all share.
func joinDedented(lines []*steps.Line) string {
	indent := logscan.MaxLineBytes
	for _, line := range lines {
		if !line.IsBlank() {
			indent = min(indent, len(line.Text)-len(strings.TrimLeft(line.Text, " \t")))
		}
	}
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.Text[min(indent, len(line.Text)):]
	}
	return strings.Trim(strings.Join(texts, "\n"), "\n")
}
