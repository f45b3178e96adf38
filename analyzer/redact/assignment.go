package redact

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// maxNameLength is how far a key's name extends on each side of its stem.
	maxNameLength = 64
	// maxProbeLength is how many bytes after a key are read to decide whether its
	// value is a secret. Only a secret is read to its end.
	maxProbeLength = 256
)

// An assignment is a credential key and the separator that follows it.
type assignment struct {
	keyClass
	separator
	name string
	// prefix is the text before name on its line, up to maxNameLength bytes.
	prefix string
	// preceding is like prefix, but includes earlier lines.
	preceding string
}

// newAssignmentDetector returns the detector for the values of credential keys.
// It combines [classifyKey], [parseSeparator], [assignment.readValues] and
// [assignment.isSecret], so each key is recognized in each syntax.
func newAssignmentDetector() detector {
	return detector{keywords: keyStems, detect: detectAssignment}
}

func detectAssignment(text string, stem span) (secrets []span, resumeOffset int) {
	name := findName(text, stem)
	probe := truncate(text, name.end+maxProbeLength)
	a, ok := parseAssignment(probe, name)
	if !ok {
		return nil, name.end
	}
	values := a.readValues(probe)
	if !slices.ContainsFunc(values, func(v value) bool { return a.isSecret(probe, v) }) {
		return nil, name.end
	}
	if len(probe) < len(text) {
		// The probe may have ended inside a value. If the whole text has none, the probe's are masked.
		values = append(values, a.readValues(text)...)
	}
	// The scan resumes after the last element of a list, so every element is masked.
	for _, v := range values {
		if isSecretLiteral(truncate(v.slice(text), maxProbeLength)) {
			secrets = append(secrets, v.span)
		}
		resumeOffset = max(resumeOffset, v.end)
	}
	return secrets, resumeOffset
}

// findName returns the name that contains stem.
func findName(text string, stem span) span {
	windowStart := max(0, stem.start-maxNameLength)
	start := windowStart + skipBackWhile(text[windowStart:], stem.start-windowStart, isNameByte)
	if start < stem.start && isEscapedSpace(text, start-1) {
		start++
	}
	return span{start, skipWhile(truncate(text, stem.end+maxNameLength), stem.end, isNameByte)}
}

func parseAssignment(text string, name span) (a assignment, ok bool) {
	// A final period ends a sentence.
	if text[name.end-1] == '.' {
		return assignment{}, false
	}
	sep, ok := parseSeparator(text, name)
	if !ok {
		return assignment{}, false
	}
	preceding := text[max(0, name.start-maxNameLength):name.start]
	prefix := preceding[strings.LastIndexByte(preceding, '\n')+1:]
	a = assignment{separator: sep, name: name.slice(text), prefix: prefix, preceding: preceding}
	if sep.syntax == spaceSyntax && !a.isNetrcEntry() && startsProse(text[sep.end:]) {
		return assignment{}, false
	}
	// In "API key: x", the qualifier is a separate word.
	if qualifier := a.findPreviousWord(); strings.EqualFold(a.name, "key") && qualifier != "" {
		if secretKeyQualifiers.contains(qualifier) || publicQualifiers.contains(qualifier) {
			a.name = qualifier + " " + a.name
			a.prefix = prefix[:len(prefix)-len(qualifier)-1]
		}
	}
	a.keyClass = classifyKey(a.name)
	if a.strength != notCredential {
		a.strength = a.adjustStrength()
	}
	return a, a.strength != notCredential
}

// startsProse reports whether text starts with a short lower-case word. Most
// occurrences of a stem are followed by one, and need no further parsing.
func startsProse(text string) bool {
	const maxWordLength = 11
	end := skipWhile(text, 0, isLower)
	return 0 < end && end <= maxWordLength && isSpace(byteAt(text, end))
}

// lexerAdjectives precede "token" in the message of a parser.
var lexerAdjectives = newWordSet(`current expected illegal last next of offending stray unexpected unknown unrecognised
	unrecognized`)

// adjustStrength returns the key's strength, given the syntax and the text before the key.
func (a assignment) adjustStrength() strength {
	previousWord := a.findPreviousWord()
	isPlainName := allBytes(a.name, isLetter) && !anyByte(a.name[1:], isUpper)
	isColon := a.syntax == colonSyntax || a.syntax == tightColonSyntax
	switch {
	case a.isInPath() && a.syntax != equalsSyntax:
		return notCredential
	case a.name == "PASS" && a.syntax != equalsSyntax && !a.isKeyQuoted:
		return notCredential // A test result.
	case strings.EqualFold(a.name, "identified") && (a.syntax != spaceSyntax || !a.isUpperCase()):
		return notCredential // Only SQL's IDENTIFIED BY takes a password.
	case a.name == "pwd" && (a.syntax == spaceSyntax || strings.HasSuffix(a.prefix, "`")):
		return notCredential // The shell command.
	case lexerAdjectives.contains(previousWord) && isPlainName && a.kind != passwordKey:
		return weak
	case a.syntax == spaceSyntax:
		return a.adjustSpaceStrength()
	case a.syntax == listSyntax && !a.isPasswordSetter() && !a.startsPair():
		return min(a.strength, medium)
	case a.syntax == tightColonSyntax && a.kind == tokenKey && !a.isInStruct():
		return min(a.strength, medium)
	case isColon && previousWord != "" && isPlainName && !a.isPassword() && a.kind != cookieKey:
		return min(a.strength, medium) // The end of a phrase, as in "failed to refresh token: timeout".
	case a.strength == weak && a.isUpperCase() && strings.HasSuffix(a.name, "_KEY"):
		return medium
	case a.name == "key" && a.isInQuery():
		return medium
	}
	return a.strength
}

func (a assignment) adjustSpaceStrength() strength {
	switch {
	case a.isNetrcEntry(), a.kind == cookieKey && strings.HasSuffix(a.prefix, "<"):
		return a.strength
	case a.isPassword(), strings.EqualFold(a.name, "bearer"), settingCommands.contains(a.findPreviousWord()):
		return min(a.strength, medium)
	case a.strength == strong && a.kind != cookieKey:
		return weak
	}
	return notCredential
}

// settingCommands precede "key value", as in "aws configure set" and a Dockerfile's ENV.
var settingCommands = newWordSet("set setx setenv env")

// isPassword excludes "pass", which is also a verb and a test result.
func (a assignment) isPassword() bool {
	return a.kind == passwordKey && !strings.EqualFold(a.name, "pass")
}

// isPasswordSetter reports whether the key of a listSyntax assignment is a call or
// an operand, as in setPassword("x") or password == "x".
func (a assignment) isPasswordSetter() bool { return a.kind == passwordKey && !a.isKeyQuoted }

func (a assignment) isUpperCase() bool { return !anyByte(a.name, isLower) }

var netrcPattern = regexp.MustCompile(`machine (?:\S+\s+login \S+|\S+\.\S+)\s+$`)

// isNetrcEntry reports whether the key follows "machine HOST login NAME" or "machine HOST".
func (a assignment) isNetrcEntry() bool {
	if a.name != "password" {
		return false
	}
	return strings.Contains(a.preceding, "machine ") && netrcPattern.MatchString(a.preceding)
}

// isInPath reports whether the key is the last element of a path or of an image's name.
func (a assignment) isInPath() bool {
	directory, ok := strings.CutSuffix(a.prefix, "/")
	// After a blank, the slash starts a Windows option.
	return ok && (a.syntax != tightColonSyntax || !strings.HasSuffix(directory, " "))
}

// startsLine reports whether only indentation or a list's dash precedes the key.
func (a assignment) startsLine() bool { return strings.Trim(a.prefix, " \t-") == "" }

func (a assignment) isInQuery() bool {
	return a.syntax == equalsSyntax && isOneOf(byteAt(a.prefix, len(a.prefix)-1), "?&")
}

// isInStruct reports whether the key is in a struct or a map as Go's %v prints it.
func (a assignment) isInStruct() bool {
	return strings.Contains(a.prefix, "{") || strings.Contains(a.prefix, "map[")
}

// startsPair reports whether the key is the first element of a tuple or of a call's arguments.
func (a assignment) startsPair() bool {
	return a.isKeyQuoted && strings.HasSuffix(strings.TrimRight(a.prefix, `b\"'`), "(")
}

// findPreviousWord returns the word that one space separates from the key, or "".
func (a assignment) findPreviousWord() string {
	before, ok := strings.CutSuffix(a.prefix, " ")
	if !ok {
		return ""
	}
	start := skipBackWhile(before, len(before), isLetter)
	// The word must not be the value of another key, or the single letter of a log prefix.
	if isOneOf(byteAt(before, start-1), ":=") || len(before)-start < 2 {
		return ""
	}
	return before[start:]
}
