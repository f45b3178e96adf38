package rank

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"example.com/culprit/analyzer/internal/phrase"
)

// ReportsError reports whether line by itself states an error. Prose about an error does not.
func ReportsError(line string) bool {
	// This runs on every line of every issue, so reject most lines before computing flags.
	text := trimTimestamp(strings.TrimSpace(line))
	if FindExceptionName(text) == "" && !hasLocation(text) && !hasLabel(line) {
		return false
	}
	c := computeFlags(line)
	if c.isGeneric() || c.has(flagFailureCount|flagStackFrame) {
		return false
	}
	isDiagnostic := c.has(flagLocation) && c.has(failureWordFlags|flagProblem)
	return c.has(flagException) || isDiagnostic ||
		c.has(flagErrorLabel) && hasLabel(line)
}

var loadErrorLabels = sync.OnceValue(func() *phrase.Set {
	return phrase.NewSet([]string{"error: ", "error] ", "fatal: ", "failed: ", "fail: ", "panic: "})
})

func hasLabel(line string) bool { return phrase.ContainsAny(loadErrorLabels(), line) }

// IsGeneric reports whether a line says that something failed, but not why.
func IsGeneric(line string) bool { return computeFlags(line).isGeneric() }

// CleanMessage returns an unparsed line without its timestamp, separators and column padding.
func CleanMessage(line string) string {
	line = trimTimestamp(line)
	if strings.ContainsAny(line, "'\"`") {
		// White space between quotes may be significant.
		return line
	}
	words := strings.Fields(line)
	isRuler := func(word string) bool { return len(word) > 2 && strings.Trim(word, "-=*_─━═") == "" }
	return cmp.Or(strings.Join(slices.DeleteFunc(words, isRuler), " "), line)
}
