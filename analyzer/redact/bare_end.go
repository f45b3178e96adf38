package redact

import "strings"

// findBareEnd returns the end of the unquoted value at start. Punctuation may be
// part of a password, so it ends the value only where the enclosing syntax continues.
func (a assignment) findBareEnd(text string, start int) int {
	if end, ok := a.findFieldEnd(text, start); ok {
		return end
	}
	isQuery := a.isInQuery()
	end := start
	for end < len(text) && !endsBareValue(text, end) && (!isQuery || text[end] != '&') {
		end++
	}
	return start + len(trimClosers(text[start:end]))
}

// findFieldEnd returns the end of a value that may contain blanks: a field of a
// connection string, or a passphrase on a line of its own.
func (a assignment) findFieldEnd(text string, start int) (end int, ok bool) {
	line := text[start:findLineEnd(truncate(text, start+maxProbeLength), start)]
	if a.syntax == equalsSyntax && strings.HasSuffix(a.prefix, ";") {
		if strings.HasPrefix(line, "{") && strings.Contains(line, "};") {
			return start + strings.Index(line, "};") + 1, true
		}
		field, _, isTerminated := strings.Cut(line, ";")
		if isTerminated && strings.Contains(field, " ") && !strings.ContainsAny(field, `="'`) {
			return start + len(field), true
		}
	}
	isSetting := a.startsLine() && (a.syntax == colonSyntax || a.syntax == spacedEqualsSyntax)
	if isSetting && a.isPassword() && isPassphrase(line) {
		return start + len(line), true
	}
	return 0, false
}

func endsBareValue(text string, offset int) bool {
	switch c := text[offset]; c {
	case '"', '\'', '`':
		return !isAlphanumeric(byteAt(text, offset+1))
	case '\\':
		return isOneOf(byteAt(text, offset+1), "nr") || readQuote(text, offset) != ""
	case '<':
		return byteAt(text, offset+1) == '/'
	case ';':
		return startsField(text[offset+1:])
	case ',':
		return startsField(text[offset+1:]) || readQuote(text, offset+1) != ""
	case '&':
		return startsField(text[offset+1:]) || findPrefix(text[offset:], "&quot;", "&#3", "&lt;", "&amp;") != ""
	default:
		return isSpace(c)
	}
}

// startsField reports whether text starts with another key and its sign.
func startsField(text string) bool {
	text = truncate(text, maxNameLength)
	end := skipWhile(text, 0, isNameByte)
	if isBlank(byteAt(text, end)) && isUpper(byteAt(text, 0)) {
		// A connection string has keys such as "Initial Catalog".
		end = skipWhile(text, end+1, isLetter)
	}
	return isOneOf(byteAt(text, end), "=:") && isIdentifier(strings.ReplaceAll(text[:end], " ", "_"))
}

// trimClosers removes final punctuation, and final brackets that text did not open.
func trimClosers(text string) string {
	var unopenedCounts [len(closingBrackets)]int
	for i := range len(closingBrackets) {
		unopenedCounts[i] = strings.Count(text, closingBrackets[i:i+1]) - strings.Count(text, openingBrackets[i:i+1])
	}
	for text != "" {
		last := text[len(text)-1]
		if i := strings.IndexByte(closingBrackets, last); i >= 0 && unopenedCounts[i] > 0 {
			unopenedCounts[i]--
		} else if !isOneOf(last, `,;.:\`) {
			break
		}
		text = text[:len(text)-1]
	}
	return text
}
