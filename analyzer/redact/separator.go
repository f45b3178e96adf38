package redact

import (
	"regexp"
	"strings"
)

// A syntax is the way in which a value is attached to its key.
type syntax int

const (
	// equalsSyntax is key=value: environments, queries and connection strings.
	equalsSyntax syntax = iota
	// spacedEqualsSyntax is key = value or key => value: INI, TOML and source code.
	spacedEqualsSyntax
	// colonSyntax is key: value: headers, JSON, YAML and prose.
	colonSyntax
	// tightColonSyntax is key:value: Go's %v, but also image tags and file locations.
	tightColonSyntax
	// elementSyntax is <key>value</key>.
	elementSyntax
	// optionSyntax is --key value.
	optionSyntax
	// listSyntax is "key", "value" or key("value"). The value must be quoted.
	listSyntax
	// spaceSyntax is key value: .netrc, SQL and prose.
	spaceSyntax
)

// A separator is the text between a key and its value.
type separator struct {
	syntax syntax
	// end is the offset of the value.
	end int
	// isKeyQuoted is true if the separator starts with the key's closing quote.
	isKeyQuoted bool
}

var (
	// valueFieldPattern matches the text between the key and the value of a record
	// such as {"name": "password", "value": "x"} or <add key="password" value="x"/>.
	valueFieldPattern = regexp.MustCompile(
		`^(?i)[\\"']*(?:,?\s*[\\"']*(?:parameter)?value[\\"']*\s*[:=][ \t]*|</\w+>\s*<(?:value|string)>)`)
	// annotationPattern matches the type and the sign in `password: str = "x"`.
	annotationPattern = regexp.MustCompile(`^(?::? &?(?i:str|string|bytes|secretstr|optional\[str\])|\[\]) ?= ?`)
)

// parseSeparator parses the text after the key at name.
func parseSeparator(text string, name span) (sep separator, ok bool) {
	afterName := text[name.end:]
	if followsNameField(text, name.start) {
		if match := valueFieldPattern.FindString(afterName); match != "" {
			return newFieldSeparator(match, name.end), true
		}
	}
	quote := readQuote(text, name.end)
	offset := name.end + len(quote)
	if byteAt(text, offset) == ']' {
		offset++
	}
	sep, ok = parseSign(text, offset)
	if !ok || sep.syntax == colonSyntax {
		if strings.Contains(truncate(afterName, maxAnnotationLength), "=") {
			if match := annotationPattern.FindString(afterName); match != "" {
				return separator{syntax: spacedEqualsSyntax, end: name.end + len(match)}, true
			}
		}
	}
	if !ok {
		sep, ok = parseAdjacency(text, name, offset)
	}
	sep.isKeyQuoted = quote != ""
	if sep.isKeyQuoted && sep.syntax == tightColonSyntax {
		sep.syntax = colonSyntax
	}
	return sep, ok
}

const maxAnnotationLength = len(": Optional[str] =")

// followsNameField reports whether the key at offset is the value of a field called name or key.
func followsNameField(text string, offset int) bool {
	before := text[max(0, offset-maxQuoteLength):offset]
	fieldEnd := skipBackWhile(before, len(before), func(c byte) bool { return isQuote(c) || isOneOf(c, `\:=> `) })
	return fieldEnd < len(before) && (hasSuffixFold(before[:fieldEnd], "name") || hasSuffixFold(before[:fieldEnd], "key"))
}

func newFieldSeparator(match string, start int) separator {
	sep := separator{syntax: colonSyntax, end: start + len(match), isKeyQuoted: true}
	if strings.HasSuffix(match, ">") {
		sep.syntax = elementSyntax
	}
	return sep
}

// parseSign parses an operator or a colon, with the blanks around it.
func parseSign(text string, offset int) (sep separator, ok bool) {
	signStart := skipWhile(text, offset, isBlank)
	if !isOneOf(byteAt(text, signStart), "=:?!-") {
		return separator{}, false
	}
	sign := findPrefix(text[signStart:], "::", "===", "==", "!=", "=>", "-> ", ":=", "?=", "=", ":")
	signEnd := signStart + len(sign)
	end := skipWhile(text, signEnd, isBlank)
	switch {
	case sign == "" || sign == "::":
		return separator{}, false
	case sign == "-> " && !strings.Contains(text[max(0, offset-maxProbeLength):offset], "Map("):
		// Outside a Scala map, an arrow points to a link's target or a Git branch.
		return separator{}, false
	case sign == "===" || sign == "==" || sign == "!=":
		return separator{syntax: listSyntax, end: end}, true
	case sign == ":" && end == signEnd && findLineEnd(truncate(text, end+1), end) > end:
		return separator{syntax: tightColonSyntax, end: end}, true
	case sign == ":":
		return separator{syntax: colonSyntax, end: end}, true
	case sign == "=" && signStart == offset:
		// Blanks after the sign mean that the value is empty, unless a quote follows them.
		if readQuote(text, end) == "" {
			end = signEnd
		}
		return separator{syntax: equalsSyntax, end: end}, true
	}
	return separator{syntax: spacedEqualsSyntax, end: end}, true
}

// parseAdjacency parses the separators that have no sign. They start at offset.
func parseAdjacency(text string, name span, offset int) (sep separator, ok bool) {
	isOption := text[name.start] == '-' && startsWord(text, name.start)
	isQuoted := offset > name.end
	if end, ok := findElementContent(text, name); ok {
		return separator{syntax: elementSyntax, end: end}, true
	}
	switch next := byteAt(text, offset); {
	case next == ',' && isQuoted && isOption:
		return separator{syntax: optionSyntax, end: skipWhile(text, offset+1, isSpace)}, true
	case next == ',' && isOption:
		// Java prints a list of arguments without quotes.
		return separator{syntax: optionSyntax, end: skipWhile(text, offset+1, isBlank)}, opensList(text, name.start)
	case next == ',' && isQuoted, next == '(' && !isQuoted:
		return separator{syntax: listSyntax, end: skipWhile(text, offset+1, isBlank)}, true
	case isBlank(next) && isOption:
		end := skipArgumentGap(text, offset)
		// A message quotes the option, but not the next word.
		return separator{syntax: optionSyntax, end: end}, !isQuoted || readQuote(text, end) != ""
	case isBlank(next) && !isQuoted:
		end := skipWhile(text, offset, isBlank)
		end += len(findPrefix(text[end:], "is: ", "is ", "was ", "by "))
		return separator{syntax: spaceSyntax, end: end}, true
	}
	return separator{}, false
}

// opensList reports whether an unclosed bracket precedes offset on its line.
func opensList(text string, offset int) bool {
	before := text[max(0, offset-maxProbeLength):offset]
	return byteAt(before, strings.LastIndexAny(before, "[]\n")) == '['
}

// findElementContent returns the offset after the XML start tag in which name is
// the element's name or the value of its last attribute.
func findElementContent(text string, name span) (offset int, ok bool) {
	previous := byteAt(text, name.start-1)
	if isQuote(previous) && followsNameField(text, name.start) {
		return name.end + 2, byteAt(text, name.end) == previous && byteAt(text, name.end+1) == '>'
	}
	if previous == ':' {
		windowStart := max(0, name.start-maxNameLength)
		namespaceStart := windowStart + skipBackWhile(text[windowStart:], name.start-1-windowStart, isNameByte)
		previous = byteAt(text, namespaceStart-1)
	}
	if previous != '<' || !isOneOf(byteAt(text, name.end), "> ") {
		return 0, false
	}
	tagEnd := skipWhile(text, name.end, func(c byte) bool { return !isOneOf(c, "<>\n") })
	hasAttributes := strings.Contains(text[name.end:tagEnd], `="`)
	return tagEnd + 1, byteAt(text, tagEnd) == '>' && (tagEnd == name.end || hasAttributes)
}

// skipArgumentGap skips blanks and the line continuations of a shell.
func skipArgumentGap(text string, offset int) int {
	for {
		offset = skipWhile(text, offset, isBlank)
		continuation := findPrefix(text[offset:], "\\\n", "\\\r\n")
		if continuation == "" {
			return offset
		}
		offset += len(continuation)
	}
}
