package rank

import (
	"strings"

	"example.com/culprit/analyzer/internal/logscan"
)

// A LineClass says what a line reports, from its own text and role alone. It
// depends on neither a model nor a baseline.
type LineClass uint8

// The classes of a line.
const (
	// NormalLine reports no error.
	NormalLine LineClass = iota
	// LocatedLine starts with a file and a line number and has no error keyword, as a Go test's log does.
	LocatedLine
	// SummaryLine says that something failed but not why, as an exit code does.
	SummaryLine
	// CounterLine is a SummaryLine that counts failures.
	CounterLine
	// ErrorLine may report an error.
	ErrorLine
)

// ReportsFailure reports whether a line of this class may be, or may follow from, a failure.
func (c LineClass) ReportsFailure() bool { return c >= SummaryLine }

// ClassifyLine returns the class of a line that is not part of a step.
func ClassifyLine(text string, role logscan.Role) LineClass {
	return classifyFlags(computeFlags(text), role, text)
}

// ClassifyLines returns the class of each of the step's lines.
func (r *StepFeatures) ClassifyLines() []LineClass {
	classes := make([]LineClass, len(r.step.Lines))
	for i := range r.lines {
		l := &r.lines[i]
		classes[l.index] = classifyFlags(l.flags, l.Role, l.Text)
		if classes[l.index] < SummaryLine && (l.isExitMessage || l.inFailedTask) {
			classes[l.index] = ErrorLine
		}
	}
	return classes
}

// classifyFlags prefers false positives for ErrorLine, which only withhold a verdict, to false negatives.
func classifyFlags(c lineFlags, role logscan.Role, text string) LineClass {
	const minErrorScore = 1.3
	switch {
	case role == logscan.Command || role == logscan.Warning:
		return NormalLine
	case role == logscan.Output && c.has(flagWarning|flagNonFatal) && hasBenignLevel(text):
		return NormalLine
	case c.has(flagFailureCount):
		return CounterLine
	case c.isGeneric() && c.has(failureWordFlags|flagExitStatus|flagGenericWords),
		role == logscan.Failed, role == logscan.Canceled:
		return SummaryLine
	case role == logscan.Error || c.has(flagErrorLabel|flagException) || startsWithErrorLabel(text):
		return ErrorLine
	case c.has(failureWordFlags) && !c.has(flagWarning|flagZeroFailures),
		computeErrorScore(c&^flagLocation, role) >= minErrorScore:
		return ErrorLine
	case startsWithNegation(text) && !c.has(flagSuccess|flagZeroFailures|flagNonFatal|flagWarning):
		return ErrorLine
	case !c.has(flagLocation) || c.has(flagWarning|flagNonFatal):
		return NormalLine
	case hasColumn(text):
		return ErrorLine
	}
	return LocatedLine
}

// hasBenignLevel reports whether the first log level in text is a warning's, a debug message's or a skipped test's.
func hasBenignLevel(text string) bool {
	const maxWordCount = 4
	wordCount := 0
	for word := range strings.FieldsSeq(trimTimestamp(text)) {
		switch strings.Trim(word, "[]:") {
		case "WARN", "WARNING", "DEBUG", "SKIP", "SKIPPED":
			return true
		case "ERROR", "Error", "error", "FATAL", "FAIL", "FAILED":
			return false
		}
		wordCount++
		if wordCount == maxWordCount {
			break
		}
	}
	return false
}

// startsWithErrorLabel reports whether the first word of text is a compound label such as "Failure/Error:".
func startsWithErrorLabel(text string) bool {
	firstWord, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	return strings.HasSuffix(firstWord, "Error:") || strings.HasSuffix(firstWord, "Failure:")
}

// startsWithNegation reports whether text is like "No match for argument".
func startsWithNegation(text string) bool {
	firstWord, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	return firstWord == "No" || firstWord == "Not" || firstWord == "Nothing"
}

// hasColumn reports whether text starts with a location such as "a.c:12:3", which only a diagnostic has.
func hasColumn(text string) bool {
	_, lineNumber, ok := FindLeadingLocation(text)
	_, afterLine, found := strings.Cut(text, ":"+lineNumber+":")
	return ok && found && countDigitsAt(afterLine, 0) > 0
}
