package analyzer

import (
	"cmp"
	"slices"
	"strings"

	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/internal/normalize"
	"example.com/culprit/analyzer/internal/rank"
	"example.com/culprit/analyzer/internal/steps"
)

// selectIdentifyingLines returns the lines that distinguish finding from another
// failure with the same message, and marks all of its lines as covered.
//
// All of a diagnostic counts, since a parser may take a list of files or a diff
// as one finding. A test or a crash is printed with source, variables and logs
// that vary, so only its error and any other line that reports one count.
func (v *inventory) selectIdentifyingLines(finding *format.Finding) []*steps.Line {
	headline := &v.step.Lines[finding.Headline]
	var indexes []int
	var texts []string
	for i := finding.Start; i < finding.End; i++ {
		if line := &v.step.Lines[i]; line.Source == headline.Source {
			indexes = append(indexes, i)
			texts = append(texts, line.Text)
			v.covered[i] = true
		}
	}
	isStackLine := format.FindStackLines(texts)
	isTrace := finding.Kind == format.Test || finding.Kind == format.Crash || finding.Kind == format.Infrastructure
	var lines, otherErrors []*steps.Line
	inMessage := false
	for position, i := range indexes {
		line := &v.step.Lines[i]
		inMessage = i == finding.Headline || inMessage && !isStackLine[position] && continuesMessage(headline, line)
		switch {
		case i != finding.Headline && (isStackLine[position] || line.IsBlank()):
		case !isTrace || inMessage || slices.Contains(finding.Excerpt, i):
			lines = append(lines, line)
			v.hashed[i] = true
		case v.classes[i] != rank.NormalLine || isPythonFunctionHeader(line.Text):
			otherErrors = append(otherErrors, line)
		}
	}
	return append(lines, sortAndDeduplicate(otherErrors)...)
}

// continuesMessage reports whether line may be part of the message that starts at headline.
func continuesMessage(headline, line *steps.Line) bool {
	if strings.HasPrefix(headline.Text, "E  ") { // pytest marks every line of a message.
		return strings.HasPrefix(line.Text, "E")
	}
	text := strings.TrimSpace(line.Text)
	return !strings.HasPrefix(text, "-----") && !strings.HasPrefix(text, "stack backtrace:")
}

// isPythonFunctionHeader finds the function names in pytest's long traceback, whose frames have none.
func isPythonFunctionHeader(text string) bool {
	return strings.HasPrefix(strings.TrimPrefix(strings.TrimSpace(text), "async "), "def ")
}

// sortAndDeduplicate orders lines by their normalized text and removes repeats,
// because concurrent code logs in a varying order.
func sortAndDeduplicate(lines []*steps.Line) []*steps.Line {
	keys := make(map[*steps.Line]string, len(lines))
	for _, line := range lines {
		keys[line] = normalize.Line(line.Text, normalize.Message)
	}
	slices.SortFunc(lines, func(a, b *steps.Line) int { return cmp.Compare(keys[a], keys[b]) })
	return slices.CompactFunc(lines, func(a, b *steps.Line) bool { return keys[a] == keys[b] })
}
