package rank

import (
	"slices"
	"strings"
)

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func containsAny(text string, substrings ...string) bool {
	return slices.ContainsFunc(substrings, func(substring string) bool { return strings.Contains(text, substring) })
}
