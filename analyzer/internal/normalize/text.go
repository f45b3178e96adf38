package normalize

import "strings"

const (
	letterClass = 1 << iota
	digitClass
)

const (
	decimalDigits = "0123456789"
	hexDigits     = "0123456789abcdefABCDEF"
)

var byteClasses = buildByteClasses()

func buildByteClasses() (classes [256]uint8) {
	for offset := range 26 {
		classes['a'+offset] = letterClass
		classes['A'+offset] = letterClass
	}
	for offset := range 10 {
		classes['0'+offset] = digitClass
	}
	return classes
}

func isWordByte(char byte) bool { return byteClasses[char] != 0 }

func isDigit(char byte) bool { return byteClasses[char] == digitClass }

// byteAt returns text[index], or 0 if index is out of range.
func byteAt(text string, index int) byte {
	if index < 0 || index >= len(text) {
		return 0
	}
	return text[index]
}

// skipBytes returns the index of the first byte of text[start:] that is not in set.
func skipBytes(text string, start int, set string) int {
	for start < len(text) && strings.IndexByte(set, text[start]) >= 0 {
		start++
	}
	return start
}

// skipDigits returns the index of the first byte of text[start:] that is not a digit.
func skipDigits(text string, start int) int {
	for start < len(text) && isDigit(text[start]) {
		start++
	}
	return start
}

// skipDecimal is skipDigits for a number that may have a fraction.
func skipDecimal(text string, start int) int {
	end := skipDigits(text, start)
	separator := byteAt(text, end)
	if end > start && (separator == '.' || separator == ',') && isDigit(byteAt(text, end+1)) {
		return skipDigits(text, end+1)
	}
	return end
}

// hasTemplatePrefix reports whether text starts with template, in which 0 is
// any decimal digit and x is any hexadecimal digit.
func hasTemplatePrefix(text, template string) bool {
	if len(text) < len(template) {
		return false
	}
	for i := range len(template) {
		matches := text[i] == template[i]
		switch template[i] {
		case '0':
			matches = isDigit(text[i])
		case 'x':
			matches = strings.IndexByte(hexDigits, text[i]) >= 0
		}
		if !matches {
			return false
		}
	}
	return true
}

// getLeadingLetters returns the ASCII letters at the start of text.
func getLeadingLetters(text string) string {
	end := 0
	for end < len(text) && byteClasses[text[end]] == letterClass {
		end++
	}
	return text[:end]
}

// getTrailingWord returns the letters and digits at the end of text.
func getTrailingWord(text string) string {
	start := len(text)
	for start > 0 && isWordByte(text[start-1]) {
		start--
	}
	return text[start:]
}

func hasAnySuffix(text string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(text, suffix) {
			return true
		}
	}
	return false
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

func containsAny(text string, substrings ...string) bool {
	for _, substring := range substrings {
		if strings.Contains(text, substring) {
			return true
		}
	}
	return false
}
