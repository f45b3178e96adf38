package logscan

import "bytes"

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func hasAnyPrefix(text []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		// Comparing the first byte avoids most calls.
		if len(text) > 0 && text[0] == prefix[0] && hasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

func containsAny(text []byte, parts ...string) bool {
	for _, part := range parts {
		if bytes.Contains(text, []byte(part)) {
			return true
		}
	}
	return false
}

// hasTemplatePrefix reports whether text starts with pattern, in which 0 matches any digit.
func hasTemplatePrefix[T string | []byte](text T, pattern string) bool {
	if len(text) < len(pattern) {
		return false
	}
	for i := range len(pattern) {
		if text[i] != pattern[i] && (pattern[i] != '0' || !isDigit(text[i])) {
			return false
		}
	}
	return true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isAllDigits(s string) bool {
	for i := range len(s) {
		if !isDigit(s[i]) {
			return false
		}
	}
	return s != ""
}
