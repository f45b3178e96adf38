package redact

import "strings"

// openingBrackets and closingBrackets have matching brackets at equal indexes.
const (
	openingBrackets = "([{<"
	closingBrackets = ")]}>"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

func isLetter(c byte) bool { return isLower(c) || isUpper(c) }

func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }

func isBase64(c byte) bool { return isAlphanumeric(c) || c == '+' || c == '/' || c == '=' }

// isNameByte reports whether c can be part of a key's name.
func isNameByte(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// isSpace reports whether c is white space or a control character.
func isSpace(c byte) bool { return c <= ' ' }

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// byteAt returns text[offset], or a line break if offset is out of range.
func byteAt(text string, offset int) byte {
	if offset < 0 || offset >= len(text) {
		return '\n'
	}
	return text[offset]
}

// skipWhile returns the offset of the first byte from offset on that does not match.
func skipWhile(text string, offset int, matches func(byte) bool) int {
	for offset < len(text) && matches(text[offset]) {
		offset++
	}
	return offset
}

// skipBackWhile returns the start of the run of matching bytes that ends at offset.
func skipBackWhile(text string, offset int, matches func(byte) bool) int {
	for offset > 0 && matches(text[offset-1]) {
		offset--
	}
	return offset
}

func allBytes(text string, matches func(byte) bool) bool {
	return skipWhile(text, 0, matches) == len(text)
}

func anyByte(text string, matches func(byte) bool) bool {
	return !allBytes(text, func(c byte) bool { return !matches(c) })
}

// truncate returns at most the first length bytes of text.
func truncate(text string, length int) string { return text[:min(len(text), length)] }

// findLineEnd returns the offset of the first line break from offset on, or len(text).
func findLineEnd(text string, offset int) int {
	return skipWhile(text, offset, func(c byte) bool { return c != '\n' && c != '\r' })
}

// findWordEnd returns the offset of the first white space or quote from offset on, or len(text).
func findWordEnd(text string, offset int) int {
	return skipWhile(text, offset, func(c byte) bool { return !isSpace(c) && !isQuote(c) })
}

// isEscapedSpace reports whether \n, \r or \t starts at offset.
func isEscapedSpace(text string, offset int) bool {
	return byteAt(text, offset) == '\\' && isOneOf(byteAt(text, offset+1), "nrt")
}

// startsWord reports whether the byte at offset does not continue a word.
func startsWord(text string, offset int) bool {
	return !isAlphanumeric(byteAt(text, offset-1)) || isEscapedSpace(text, offset-2)
}

// maxQuoteLength allows for a quote in JSON that was encoded four times.
const maxQuoteLength = 16

// readQuote returns the quote at offset with the backslashes that escape it, or "".
func readQuote(text string, offset int) string {
	end := skipWhile(truncate(text, offset+maxQuoteLength), offset, func(c byte) bool { return c == '\\' })
	if !isQuote(byteAt(text, end)) {
		return ""
	}
	return text[offset : end+1]
}

// findPrefix returns the first of prefixes with which text starts in any case, or "".
func findPrefix(text string, prefixes ...string) string {
	for _, prefix := range prefixes {
		if strings.EqualFold(truncate(text, len(prefix)), prefix) {
			return prefix
		}
	}
	return ""
}

func hasSuffixFold(text, suffix string) bool {
	return strings.EqualFold(text[max(0, len(text)-len(suffix)):], suffix)
}
