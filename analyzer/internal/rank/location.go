package rank

import "strings"

// hasLocation reports whether text contains a source location.
func hasLocation(text string) bool {
	if !strings.ContainsAny(text, "0123456789") {
		return false
	}
	if startsWithLocation(text) || hasFailedAtLocation(text) {
		return true
	}
	return hasNumberAfter(text, "at line ") || hasNumberAfter(text, "on line ") ||
		hasNumberAfter(text, "line ") && strings.Contains(text, ", col") ||
		hasNumberAfter(text, " line ") && strings.Contains(text, " at ")
}

// FindLeadingLocation finds a location such as "a.c:12", "a.ts(12,3)" or "12:3" among the first words of text.
func FindLeadingLocation(text string) (file, line string, ok bool) {
	const maxDistance = 3
	words := 0
	for word := range strings.FieldsSeq(text) {
		if file, line, ok := parseLocation(word); ok {
			return file, line, true
		}
		n := countDigitsAt(word, 0)
		hasLineAndColon := n > 0 && n+1 < len(word) && word[n] == ':'
		if words == 0 && hasLineAndColon && n+1+countDigitsAt(word, n+1) == len(word) {
			return "", word[:n], true
		}
		words++
		if words == maxDistance {
			break
		}
	}
	return "", "", false
}

// parseLocation splits a word such as "src/a.c:12:3:" or "a.ts(12,3)" into file and line.
func parseLocation(word string) (file, line string, ok bool) {
	if strings.Contains(word, "://") {
		return "", "", false
	}
	for i := 3; i < len(word)-1; i++ {
		if word[i] != ':' && word[i] != '(' {
			continue
		}
		digits := i + 1
		if word[digits] == '[' {
			digits++
		}
		dot := strings.LastIndexByte(word[:i], '.')
		if n := countDigitsAt(word, digits); n > 0 && dot > 0 && isLetter(word[dot+1]) && i-dot <= len(".markdown") {
			return strings.TrimLeft(word[:i], `([<"'`), word[digits : digits+n], true
		}
	}
	return "", "", false
}

func startsWithLocation(text string) bool {
	_, _, ok := FindLeadingLocation(text)
	return ok
}

// hasFailedAtLocation reports whether text is like "Test Failed at cart.jl:21".
func hasFailedAtLocation(text string) bool {
	_, location, ok := strings.Cut(text, "ailed at ")
	return ok && startsWithLocation(location)
}

func hasNumberAfter(text, words string) bool {
	offset := strings.Index(text, words)
	return offset > 0 && countDigitsAt(text, offset+len(words)) > 0
}
