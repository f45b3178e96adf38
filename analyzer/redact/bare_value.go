package redact

import (
	"regexp"
	"strings"
)

// A bareValue is an unquoted value, which may instead be source code or the first word of a sentence.
type bareValue struct {
	literal string
	// rest is the text after literal.
	rest string
}

func newBareValue(text string, location span) bareValue {
	return bareValue{
		literal: truncate(location.slice(text), maxProbeLength),
		rest:    truncate(text[location.end:], maxProbeLength),
	}
}

// quantityPattern matches a remark such as a test's (133ms).
var quantityPattern = regexp.MustCompile(`^\([\d.]+ ?[a-z]+\)`)

// isSourceOrProse reports whether v is not a literal in the syntax of the assignment.
func (a assignment) isSourceOrProse(v bareValue) bool {
	switch {
	case a.syntax == optionSyntax:
		return v.isOption() || isMetavariable(v.literal) || v.describesOption()
	case a.syntax == equalsSyntax && a.name[0] == '-':
		return isMetavariable(v.literal)
	case a.syntax == equalsSyntax && a.isUpperCase():
		return false // A shell variable.
	case a.syntax == tightColonSyntax && !a.isInStruct() && v.isCoordinate():
		return true
	case a.syntax == spaceSyntax && startsField(strings.TrimPrefix(v.literal, "(")):
		return true
	case a.syntax == colonSyntax && strings.EqualFold(a.name, "pass") && findPrefix(v.literal, "test") != "":
		return true // A test result.
	case v.literal[0] == '(' && quantityPattern.MatchString(v.literal+v.rest):
		return true
	case isExpression(v):
		return true
	}
	return isIdentifier(v.literal) && a.isNameOrWord(v)
}

// isNameOrWord reports whether an identifier is a variable, a type or part of a sentence.
func (a assignment) isNameOrWord(v bareValue) bool {
	switch {
	case v.isArgument(), !a.isUpperCase() && a.repeatsName(v.literal):
		return true
	case a.syntax == equalsSyntax:
		return false
	case a.syntax == spaceSyntax:
		return proseWords.contains(v.literal)
	case a.syntax == spacedEqualsSyntax && (a.findPreviousWord() != "" || strings.HasPrefix(v.rest, ";")):
		return true // A declaration or a statement.
	case a.syntax == colonSyntax && a.isType(v):
		return true
	}
	endsField := findPrefix(v.rest, ",\n", ",\r") != ""
	return endsField || v.continuesSentence()
}

// repeatsName reports whether identifier is the key's own name, as in device_token: deviceToken.
func (a assignment) repeatsName(identifier string) bool {
	field := a.name[strings.LastIndexByte(a.name, '.')+1:]
	return strings.EqualFold(strings.ReplaceAll(field, "_", ""), strings.ReplaceAll(identifier, "_", ""))
}

var typeSuffixPattern = regexp.MustCompile(`(?:Str|String|Buffer|Error|Exception)$`)

// isType reports whether an identifier after a colon is a type, as in "token: AccessToken".
func (a assignment) isType(v bareValue) bool {
	switch {
	case !isUpper(v.literal[0]) || !anyByte(v.literal, isLower):
		return false
	case typeSuffixPattern.MatchString(v.literal):
		return true
	}
	return v.endsArgument() || !a.isPassword() && isCredentialKey(v.literal)
}

// isMetavariable reports whether text is an argument's name in a usage message.
func isMetavariable(text string) bool {
	return isUpperCaseCredentialKey(text) || !anyByte(text, isLower) && fieldNames.contains(text)
}

func (v bareValue) isOption() bool {
	name, _, _ := strings.Cut(v.literal, "=")
	return name != "" && name[0] == '-' && isIdentifier(strings.TrimRight(name, "0123456789"))
}

// optionWords follow an option's name in a sentence.
var optionWords = newWordSet("argument flag option options parameter switch requires needs via instead")

// describesOption reports whether v continues a sentence such as "--password flag is deprecated".
func (v bareValue) describesOption() bool {
	return proseWords.contains(v.literal) || optionWords.contains(v.literal)
}

var commitTagPattern = regexp.MustCompile(`^(?:[a-z]+-)?[\da-f]{7,8}$`)

// isCoordinate reports whether the text after a colon is an image's tag, a line and
// a column, or the rest of a package's coordinates such as group:artifact:version.
func (v bareValue) isCoordinate() bool {
	if commitTagPattern.MatchString(v.literal) && !allBytes(v.literal, isDigit) {
		return true
	}
	first, others, hasColon := strings.Cut(v.literal, ":")
	last := others[strings.LastIndexByte(others, ':')+1:]
	return hasColon && (allBytes(first, isDigit) || isIdentifier(first) || versionPattern.MatchString(last))
}

func (v bareValue) endsArgument() bool { return isOneOf(byteAt(v.rest, 0), ",;)") }

// isArgument reports whether v is a variable that is passed on, as in connect(password=db_password).
func (v bareValue) isArgument() bool {
	lastWord := ""
	for word := range splitWords(v.literal) {
		lastWord = strings.ToLower(word)
	}
	_, isNoun := credentialNouns[lastWord]
	isLast := v.endsArgument() && !startsField(v.rest[1:]) || strings.HasPrefix(v.rest, " }")
	return isNoun && isLast && !strings.Contains(v.literal, "-")
}

// continuesSentence reports whether v is followed by more of a message or statement,
// rather than by the end of the line, a comment or another field.
func (v bareValue) continuesSentence() bool {
	if strings.HasPrefix(v.rest, ":") {
		return true
	}
	next, ok := strings.CutPrefix(strings.TrimPrefix(v.rest, ","), " ")
	if !ok || isSpace(byteAt(next, 0)) || isOneOf(next[0], "#}])") {
		return false
	}
	nameEnd := skipWhile(next, 0, isNameByte)
	isField := nameEnd > 0 && isOneOf(byteAt(next, nameEnd), ":=") && !errorLabels.contains(next[:nameEnd])
	return !isField || proseWords.contains(v.literal)
}

// errorLabels precede a colon in a chain of error messages, such as "rpc error: ...".
var errorLabels = newWordSet("error failed failure status code response found denied exceeded refused")
