package redact

import "strings"

// receiverNames start an expression that reads a value in source code.
var receiverNames = newWordSet(`args cfg conf config context creds ctx data env import local opts options os params
	process props req request res response secrets self settings this user var vars`)

// codeDigitRemover removes the numbers that are common in the names of functions and types.
var codeDigitRemover = strings.NewReplacer(
	"64", "", "32", "", "256", "", "md5", "md", "auth2", "auth", "Auth2", "Auth", "uuid4", "uuid", "utf8", "utf",
)

// isExpression reports whether v starts a call, an index, a generic type, a
// composite literal or a qualified name.
func isExpression(v bareValue) bool {
	source := v.literal + v.rest
	operand := strings.TrimLeft(source, "&*!@$(-[]{<#:")
	nameEnd := skipWhile(operand, 0, isNameByte)
	name, afterName := operand[:nameEnd], strings.TrimPrefix(operand[nameEnd:], "!")
	next := byteAt(afterName, 0)
	switch {
	case name == "":
		return isOneOf(source[0], "{[(") && readQuote(afterName, 0) != ""
	case !isIdentifier(codeDigitRemover.Replace(name)):
		return false
	case strings.HasPrefix(afterName, "::"), strings.HasSuffix(name, "-") && next == '>':
		return true
	case isOneOf(next, openingBrackets):
		return isArgumentList(afterName)
	case isOneOf(source[0], "{["):
		return isOneOf(next, ":= ") // The first key of an object.
	case len(operand) < len(source):
		return isCredentialKey(name) && strings.HasSuffix(v.literal, name) // A variable with a sigil.
	}
	return isQualifiedName(name, next, v)
}

// isQualifiedName reports whether name, which starts v and precedes next, reads a field of an object.
func isQualifiedName(name string, next byte, v bareValue) bool {
	receiver, _, isQualified := strings.Cut(strings.TrimRight(name, "."), ".")
	switch {
	case !isQualified:
		return false
	case receiverNames.contains(receiver):
		return true
	case next == '@':
		return strings.Count(name, ".") > 1 // Java's default toString.
	}
	return name == v.literal && (v.endsArgument() || isCredentialKey(name))
}

// isArgumentList reports whether text, which starts with an opening bracket, ends
// with the closing one or continues after white space or a quote.
func isArgumentList(text string) bool {
	closer := closingBrackets[strings.IndexByte(openingBrackets, text[0])]
	end := skipWhile(text, 1, func(c byte) bool { return c != closer && !isSpace(c) && !isQuote(c) })
	if byteAt(text, end) == closer {
		return !isAlphanumeric(byteAt(text, end+1))
	}
	content := strings.TrimRight(text[1:end], ",:=([{")
	isClosedLater := strings.IndexByte(text[end:findLineEnd(text, end)], closer) >= 0
	return content == "" || isIdentifier(content) || isClosedLater
}
