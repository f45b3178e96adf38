package rank

import (
	"strings"
	"unicode"

	"example.com/culprit/analyzer/format"
)

// maxLinesAfterFatalError is the maximum number of normal lines that a tool prints after a fatal error.
const maxLinesAfterFatalError = 2

// WasRecovered reports whether the line is an infrastructure error after which the step
// continued, as when a retry succeeds. It is false for a full disk, which causes later errors
// that do not mention it.
func (c *Candidate) WasRecovered() bool {
	if f := c.Finding; f == nil || f.Kind != format.Infrastructure || f.ErrorType == format.DiskFull {
		return false
	}
	normalCount := 0
	hasExited := false
	for i := c.position + 1; i < len(c.features.lines); i++ {
		switch l := &c.features.lines[i]; {
		case IsPrimaryFailure(l.finding) && l.finding.Kind == format.Infrastructure:
			normalCount = 0
			hasExited = false
		case l.flags.has(flagNonFatal) || strings.Contains(l.Text, "ttempt"):
			hasExited = false
		case l.flags.has(flagExitStatus), l.index == c.Finding.End && IsPrimaryFailure(l.finding):
			// What follows is cleaning up, unless a retry is announced.
			hasExited = true
		case hasExited || !l.isNormalOutput() || !isUnindented(l.Text):
		case l.flags.has(flagSuccess | flagProgress):
			normalCount += maxLinesAfterFatalError + 1
		default:
			normalCount++
		}
	}
	return normalCount > maxLinesAfterFatalError
}

// isUnindented is false for the details that tools indent under an error.
func isUnindented(text string) bool { return strings.IndexFunc(text, unicode.IsSpace) != 0 }
