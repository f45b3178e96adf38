// Package text has the string operations that several packages share.
package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Truncate returns the longest prefix of s that has at most maxBytes bytes and
// does not split a UTF-8 sequence.
func Truncate(s string, maxBytes int) string {
	if len(s) <= maxBytes {
		return s
	}
	end := maxBytes
	for end > 0 && maxBytes-end < utf8.UTFMax-1 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end]
}

// CollapseWhitespace trims s and replaces each run of whitespace with one space.
func CollapseWhitespace(s string) string { return strings.Join(strings.Fields(s), " ") }

// ContainsWord reports whether s contains substring with a word boundary at both
// ends, so that "test_pay" is not found in "test_payout". Words consist of Latin
// letters, digits and underscores, because other scripts may not use spaces.
func ContainsWord(s, substring string) bool {
	for from := 0; from <= len(s); {
		distance := strings.Index(s[from:], substring)
		if distance < 0 {
			break
		}
		start := from + distance
		if isWordBoundary(s, start) && isWordBoundary(s, start+len(substring)) {
			return true
		}
		from = start + 1
	}
	return false
}

func isWordBoundary(s string, offset int) bool {
	before, _ := utf8.DecodeLastRuneInString(s[:offset])
	after, _ := utf8.DecodeRuneInString(s[offset:])
	return !isWordRune(before) || !isWordRune(after)
}

func isWordRune(r rune) bool { return r == '_' || unicode.In(r, unicode.Latin, unicode.Digit) }
