package steps

import (
	"slices"
	"strings"

	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/internal/logscan"
	"example.com/culprit/analyzer/redact"
	"example.com/culprit/internal/parallel"
)

// Parse sets the Findings of each step. It may run concurrently with [MarkBaselineLines].
func Parse(steps []*Step, redactor *redact.Redactor) {
	parallel.For(len(steps), func(i int) { steps[i].parse(redactor) })
}

// parse unwraps the step's lines and runs the parsers on each source's.
func (s *Step) parse(redactor *redact.Redactor) {
	texts := make([]string, len(s.Lines))
	for i := range s.Lines {
		texts[i] = s.Lines[i].Text
	}
	sources := logscan.Unwrap(texts)
	redact.MaskPrivateKeys(texts)
	var order []string
	indexesBySource := map[string][]int{}
	for i, source := range sources {
		// Redact before parsing, because a custom pattern may need the whole line.
		texts[i] = redactor.RedactCustom(texts[i])
		s.Lines[i].Text = texts[i]
		s.Lines[i].Source = source
		if indexesBySource[source] == nil {
			order = append(order, source)
		}
		indexesBySource[source] = append(indexesBySource[source], i)
	}
	for _, source := range order {
		indexes := indexesBySource[source]
		sourceLines := make([]string, len(indexes))
		for i, index := range indexes {
			sourceLines[i] = texts[index]
		}
		for _, finding := range format.Parse(sourceLines) {
			s.Findings = append(s.Findings, remapIndexes(finding, indexes))
		}
	}
	slices.SortStableFunc(s.Findings, func(a, b format.Finding) int { return a.Start - b.Start })
}

func remapIndexes(f format.Finding, indexes []int) format.Finding {
	f.Start = indexes[f.Start]
	f.End = indexes[f.End-1] + 1
	f.Headline = indexes[f.Headline]
	show := make([]int, len(f.Excerpt))
	for i, index := range f.Excerpt {
		show[i] = indexes[index]
	}
	f.Excerpt = show
	return f
}

// ParseQuoted parses lines of a log that someone has quoted, or that a report holds, as one step.
func ParseQuoted(text string, redactor *redact.Redactor) *Step {
	s := &Step{Lines: make([]Line, 0, strings.Count(text, "\n")+1)}
	context := &Context{}
	for line := range strings.SplitSeq(text, "\n") {
		line, overflow := logscan.StripQuotedLine(line)
		s.Lines = append(s.Lines, Line{
			Number: len(s.Lines) + 1, Ordinal: len(s.Lines), Text: line,
			RawText: line + overflow, Overflow: overflow, Template: HashTemplate(line), Context: context,
		})
	}
	s.parse(redactor)
	return s
}
