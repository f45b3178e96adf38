package redact

import (
	"regexp"
	"strings"
)

// A value is a candidate for a secret.
type value struct {
	span
	// isDelimited is true if quotes, tags or indentation mark the value as a literal.
	isDelimited bool
	// isCredential is true if an authentication scheme or a cookie's name precedes the value.
	isCredential bool
}

// readValues returns the value of the assignment, or the elements of a list.
func (a assignment) readValues(text string) []value {
	var values []value
	for _, v := range a.readLiterals(text) {
		if a.kind == cookieKey {
			values = append(values, readCookies(text, v)...)
		} else {
			values = append(values, a.skipScheme(text, v))
		}
	}
	return values
}

// wrapperPattern matches the text between a separator and the first string of a
// list, an optional value or a conversion.
var wrapperPattern = regexp.MustCompile(
	`^(?:(?:Some|Ok|Secret\w*|String|Optional(?:\.of)?|\w*BasicAuth|\[\]byte)?[(\[]\s*|\[\]string\{|string\(\d+\) )+`)

// readLiterals reads the value as its syntax delimits it.
func (a assignment) readLiterals(text string) []value {
	start := a.end
	if start >= len(text) {
		return nil
	}
	if a.syntax == elementSyntax {
		return readElementContent(text, start)
	}
	if a.syntax == colonSyntax && isOneOf(text[start], "|>") {
		if lines := readBlockScalar(text, start, len(a.prefix)); lines != nil {
			return lines
		}
	}
	if a.syntax == colonSyntax || a.syntax == spacedEqualsSyntax {
		start = skipToWrappedString(text, start)
	}
	quoted, end, isQuoted := readString(text, start, a.isKeyQuoted)
	switch {
	case isQuoted && end == start:
		return nil
	case isQuoted && a.syntax == listSyntax && !a.isKeyQuoted:
		return readStringList(text, start)
	case isQuoted:
		return []value{quoted}
	case a.syntax == listSyntax:
		return nil
	}
	return a.readUnquoted(text, start)
}

// readUnquoted reads the strings inside a wrapper, or else a bare value.
func (a assignment) readUnquoted(text string, start int) []value {
	if a.syntax != spaceSyntax && strings.ContainsAny(truncate(text[start:], maxWrapperLength), "([") {
		wrapper := wrapperPattern.FindString(truncate(text[start:], maxProbeLength))
		contentStart := start + len(wrapper)
		if elements := readStringList(text, contentStart); elements != nil {
			return elements
		}
		// Go, Java and Scala print strings without quotes.
		isList := wrapper == "[" && a.syntax != optionSyntax || wrapper == "Optional["
		if isList && isBareList(text[contentStart:]) || wrapper == "Some(" {
			start = contentStart
		}
	}
	return []value{{span: span{start, a.findBareEnd(text, start)}}}
}

const maxWrapperLength = len("HTTPBasicAuth(")

// isBareList reports whether the text after an opening bracket is a list of
// values, and not a placeholder such as [secure] or the rest of a password.
func isBareList(text string) bool {
	content, rest, ok := strings.Cut(truncate(text, maxProbeLength), "]")
	if !ok {
		return findPrefix(text, authenticationSchemes...) != "" || isRandom(content)
	}
	next := byteAt(rest, 0)
	return !isMasked("["+content+"]") && (isSpace(next) || isQuote(next) || isOneOf(next, "]},)"))
}

// skipToWrappedString returns the offset of a string that is alone on the line
// after offset, or offset itself.
func skipToWrappedString(text string, offset int) int {
	if !isSpace(byteAt(text, offset)) {
		return offset
	}
	start := skipWhile(truncate(text, offset+maxProbeLength), offset, isSpace)
	_, end, ok := readString(text, start, true)
	if !ok || strings.Count(text[offset:start], "\n") != 1 || !isOneOf(byteAt(text, end), ",;\r\n") {
		return offset
	}
	return start
}

// readElementContent reads the text of an XML element that has no child elements.
func readElementContent(text string, offset int) []value {
	start := skipWhile(text, offset, isSpace)
	terminator := "</"
	if cdata := findPrefix(text[start:], "<![CDATA["); cdata != "" {
		start += len(cdata)
		terminator = "]]>"
	} else if byteAt(text, start) == '<' {
		return nil
	}
	end := start
	for end < len(text) && !isOneOf(text[end], "\r\n") && !strings.HasPrefix(text[end:], terminator) {
		end++
	}
	content := span{start, start + len(strings.TrimRight(text[start:end], " \t"))}
	// Without an end tag, <token> is a placeholder in a usage message.
	isClosed := strings.HasPrefix(text[skipWhile(text, end, isSpace):], terminator)
	literal := content.slice(text)
	isTruncated := start == offset && end == len(text) && isRandom(literal) && !anyByte(literal, isBlank)
	if !isClosed && !isTruncated {
		return nil
	}
	return []value{{span: content, isDelimited: true}}
}

// readBlockScalar reads the lines of a YAML block whose indicator is at offset.
func readBlockScalar(text string, offset, keyIndent int) []value {
	offset = skipWhile(text, offset+1, func(c byte) bool { return c == '-' || c == '+' })
	var lines []value
	for {
		lineBreak := findPrefix(text[offset:], "\n", "\r\n")
		lineStart := offset + len(lineBreak)
		start := skipWhile(text, lineStart, isBlank)
		if lineBreak == "" || start-lineStart <= keyIndent {
			return lines
		}
		offset = findLineEnd(text, start)
		lines = append(lines, value{span: span{start, offset}, isDelimited: true})
	}
}
