package llm

import (
	"fmt"
	"slices"
	"strings"

	"example.com/culprit/action/internal/diff"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer/redact"
)

const (
	// contextLineCount is the number of lines that are shown on each side of a suspect.
	contextLineCount = 5
	maxDiffLineBytes = 200
)

// formatRelatedChange returns the failure's suspects with their context, redacted. The rest of the diff is not sent.
func formatRelatedChange(failure *report.Failure, files []diff.File, redactor *redact.Redactor) string {
	var text strings.Builder
	for _, suspect := range failure.Suspects {
		i := slices.IndexFunc(files, func(file diff.File) bool { return file.Path == suspect.File })
		if i >= 0 && suspect.Line > 0 {
			text.WriteString(formatExcerpt(&files[i], suspect.Line, redactor))
		}
	}
	return text.String()
}

func computeDistance(a, b int) int { return max(a-b, b-a) }

// formatExcerpt returns the lines around a line of file. It redacts all lines of the file's patch,
// without their prefixes, because a secret can span lines and start far from that line.
func formatExcerpt(file *diff.File, lineNumber int, redactor *redact.Redactor) string {
	lines := file.LinesInContext()
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.Text
	}
	texts = strings.Split(redactor.Redact(strings.Join(texts, "\n")), "\n")

	index := slices.IndexFunc(lines, func(line diff.Line) bool { return !line.Context && line.Number == lineNumber })
	var excerpt strings.Builder
	fmt.Fprintln(&excerpt, redactor.Redact(fmt.Sprintf("%s:%d", file.Path, lineNumber)))
	start := max(0, index-contextLineCount)
	end := min(len(texts), index+contextLineCount+1)
	for i := start; i < end; i++ {
		// A more distant line belongs to another hunk.
		if computeDistance(lines[i].Number, lineNumber) > contextLineCount {
			continue
		}
		prefix := "-"
		if lines[i].Added {
			prefix = "+"
		} else if lines[i].Context {
			prefix = " "
		}
		fmt.Fprintln(&excerpt, prefix+truncateText(texts[i], maxDiffLineBytes))
	}
	return excerpt.String()
}
