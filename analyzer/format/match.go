package format

import (
	"slices"
	"strings"
)

func isBlank(line string) bool { return line == "" }

func isNonBlank(line string) bool { return line != "" }

func matchNothing(string) bool { return false }

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s, p) })
}

func hasSuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(p string) bool { return strings.HasSuffix(s, p) })
}

func contains(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(p string) bool { return strings.Contains(s, p) })
}

// newPrefixMatcher returns a predicate for lines that start with one of prefixes.
func newPrefixMatcher(prefixes ...string) func(string) bool {
	return func(line string) bool { return hasPrefix(line, prefixes...) }
}

// newContainsMatcher returns a predicate for lines that contain one of parts.
func newContainsMatcher(parts ...string) func(string) bool {
	return func(line string) bool { return contains(line, parts...) }
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
