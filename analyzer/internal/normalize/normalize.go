// Package normalize removes from a line the values that differ between two runs
// of the same failure, such as times, addresses and line numbers.
//
// It keeps every value that it does not recognize, including versions, image
// tags and checksums: equal output is taken as proof that two failures are the
// same. It reads whole steps, so it scans bytes and uses no regular expression.
package normalize

import "strings"

// A Level selects the values to remove. Each level includes the previous one.
type Level uint8

const (
	// TestName removes checkout roots, temporary paths, line numbers, UUIDs and memory addresses.
	TestName Level = iota
	// Message also removes times, durations, network addresses, process IDs, ordinals and pass counts.
	Message
	// Output also removes sizes, percentages, test counts and hexadecimal IDs.
	Output
)

// placeholder replaces a removed value.
const placeholder = '#'

// Line returns the normalized form of line.
func Line(line string, level Level) string {
	return string(Append(nil, line, level))
}

// Append appends the normalized form of line to dst. White space is collapsed.
func Append(dst []byte, line string, level Level) []byte {
	line = replacePaths(strings.TrimSpace(line))
	start := len(dst)
	for i := 0; i < len(line); {
		char := line[i]
		end := i + 1
		switch {
		case isWordByte(char):
			var hasDigit bool
			end, hasDigit = scanWord(line, i)
			if length := matchVolatileValue(line, i, end, hasDigit, level); length > 0 {
				dst = appendPlaceholder(dst, start)
				end = i + length
			} else {
				dst = append(dst, line[i:end]...)
			}
		case char == ' ' || char == '\t':
			end = skipBytes(line, i, " \t")
			if !isPadding(line, i) {
				dst = append(dst, ' ')
			}
		case isRulerByte(char):
			// A separator's length depends on the text that it surrounds.
			end = skipBytes(line, i, line[i:i+1])
			dst = append(dst, line[i:min(end, i+minRulerLength)]...)
		default:
			dst = append(dst, char)
		}
		i = end
	}
	return dst
}

// minRulerLength is the number of repeated characters from which a run is a separator.
const minRulerLength = 3

func isRulerByte(char byte) bool {
	return char == '=' || char == '-' || char == '_' || char == '.' || char == '*'
}

// isPadding reports whether the white space at line[index] aligns a value in brackets, as in "[  5%]".
func isPadding(line string, index int) bool {
	previous := byteAt(line, index-1)
	return previous == '[' || previous == '('
}

// appendPlaceholder merges adjacent placeholders, so that "1m 30s" equals "45s".
// dst[start:] is the output for the current line.
func appendPlaceholder(dst []byte, start int) []byte {
	output := dst[start:]
	if length := len(output); length >= 2 && output[length-2] == placeholder && output[length-1] == ' ' {
		return dst[:len(dst)-1]
	}
	return append(dst, placeholder)
}

// scanWord returns the end of the letters and digits that start at line[start].
func scanWord(line string, start int) (end int, hasDigit bool) {
	var classes uint8
	for end = start; end < len(line) && byteClasses[line[end]] != 0; end++ {
		classes |= byteClasses[line[end]]
	}
	return end, classes&digitClass != 0
}
