package llm

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// truncateText returns text, or its first maxBytes bytes of valid UTF-8 and an ellipsis.
func truncateText(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + "…"
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// containsWholeWords reports whether phrase occurs in text, starting and ending at word boundaries.
func containsWholeWords(text, phrase string) bool {
	if phrase == "" {
		return false
	}
	for offset := 0; ; {
		index := strings.Index(text[offset:], phrase)
		if index < 0 {
			return false
		}
		start := offset + index
		if isWordBoundary(text, start) && isWordBoundary(text, start+len(phrase)) {
			return true
		}
		offset = start + 1
	}
}

func isWordBoundary(text string, offset int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:offset])
	after, _ := utf8.DecodeRuneInString(text[offset:])
	return !isWordRune(before) || !isWordRune(after)
}
