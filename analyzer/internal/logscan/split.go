package logscan

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// splitLine ends a line at LF, at CRs before an LF, or at a bare CR. It returns the
// start of an overlong line and skips the rest.
func (s *Scanner) splitLine(data []byte, atEOF bool) (advance int, token []byte, err error) {
	for {
		rest := data[advance:]
		window := rest[:min(len(rest), maxRawLineBytes)]
		// Most lines are plain up to their end, so that one pass finds both.
		plain := countPlainBytes(window)
		end, next := findLineEnd(window, plain)
		open := next == len(window) && !bytes.HasSuffix(window, []byte("\n"))
		if len(rest) == 0 || open && len(window) < maxRawLineBytes && !atEOF {
			return advance, nil, nil
		}
		skip := s.overlong
		s.overlong = end == maxRawLineBytes
		s.isPlain = end == plain
		s.line.Number = s.lineFeedCount + 1
		if rest[next-1] == '\n' {
			s.lineFeedCount++
		}
		advance += next
		if !skip {
			return advance, rest[:end], nil
		}
	}
}

// findLineEnd returns the end of the first line of data and the start of the next one.
// data[:from] has no line break.
func findLineEnd(data []byte, from int) (end, next int) {
	// A progress bar has thousands of CRs before its LF, so search in small strides.
	const stride = 256
	for end = from; end < len(data) && data[end] != '\n' && data[end] != '\r'; {
		part := data[end:min(end+stride, len(data))]
		for _, c := range [...]byte{'\n', '\r'} {
			if offset := bytes.IndexByte(part, c); offset >= 0 {
				part = part[:offset]
			}
		}
		end += len(part)
	}
	// Each terminal that a line passes through puts another CR before its LF.
	const maxCarriageReturns = 8
	next = end
	for next < min(len(data), end+maxCarriageReturns) && data[next] == '\r' {
		next++
	}
	switch {
	case next == len(data):
		return end, next
	case data[next] == '\n':
		return end, next + 1
	}
	return end, end + 1
}

// cutOverflow removes trailing white space, and cuts text to at most MaxLineBytes bytes.
func cutOverflow(text []byte) (kept, overflow []byte) {
	text = trimTrailingSpace(text)
	if len(text) <= MaxLineBytes {
		return text, nil
	}
	kept = trimTrailingSpace(text[:findCutIndex(text)])
	return kept, text[len(kept):]
}

func trimTrailingSpace(text []byte) []byte {
	for len(text) > 0 && (text[len(text)-1] == ' ' || text[len(text)-1] == '\t') {
		text = text[:len(text)-1]
	}
	return text
}

// findCutIndex returns where to cut text, which is longer than MaxLineBytes. It cuts
// between words or tokens, so that no part of a secret is left too short for
// redaction to recognize, unless that would lose half of the line.
func findCutIndex(text []byte) int {
	const minLength = MaxLineBytes / 2
	if index := bytes.LastIndexAny(text[:MaxLineBytes], " \t,;\"'"); index >= minLength {
		return index
	}
	for index := MaxLineBytes; index >= minLength; index-- {
		if utf8.RuneStart(text[index]) && !isTokenByte(text[index]) {
			return index
		}
	}
	return MaxLineBytes
}

// isTokenByte reports whether char can be part of an access token or a base64 string.
func isTokenByte(char byte) bool {
	isLetter := 'a' <= char|0x20 && char|0x20 <= 'z'
	return isLetter || isDigit(char) || strings.IndexByte("_-+/=.", char) >= 0
}
