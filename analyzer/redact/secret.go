package redact

import "strings"

// fieldNames are likely to follow a credential key in a list of names or in a usage message.
var fieldNames = newWordSet("password token secret key username user email name value")

// isSecret reports whether v is a secret, given the key's strength and the syntax.
func (a assignment) isSecret(text string, v value) bool {
	literal := truncate(v.slice(text), maxProbeLength)
	isAdjacent := a.syntax == listSyntax || a.syntax == spaceSyntax
	switch {
	case !isSecretLiteral(literal), isDiagnostic(literal):
		return false
	case a.name == "PWD" && literal[0] == '/':
		return false
	case isAdjacent && fieldNames.contains(literal):
		return false
	case !v.isDelimited && a.isSourceOrProse(newBareValue(text, v.span)):
		return false
	}
	switch a.resolveStrength(v) {
	case strong:
		return a.isStrongSecret(literal)
	case medium:
		return a.isMediumSecret(literal)
	default:
		return a.isWeakSecret(literal)
	}
}

// resolveStrength returns the strength that applies to v.
func (a assignment) resolveStrength(v value) strength {
	isData := v.isDelimited || a.syntax == equalsSyntax || a.syntax == optionSyntax || a.startsLine() || a.isInStruct()
	switch {
	case a.strength == contextual && isData:
		return strong
	case a.strength == contextual:
		return medium
	case v.isCredential && a.syntax != spaceSyntax:
		return max(a.strength, medium)
	case a.kind == cookieKey && !v.isCredential && !isData:
		return min(a.strength, medium)
	case a.syntax == spaceSyntax && a.isPassword() && a.isUpperCase() && v.isDelimited:
		return strong // SQL's PASSWORD 'x'.
	}
	return a.strength
}

// isStrongSecret rejects only counts, and values that are too short to be a token.
func (a assignment) isStrongSecret(literal string) bool {
	const minLength, minTokenDigits = 3, 6
	isNumber := allBytes(literal, isNumberByte)
	switch {
	case a.isPassword():
		return !isNumber || len(literal) >= minLength
	case isNumber && strings.EqualFold(a.name, "pass"):
		return allBytes(literal, isDigit) && len(literal) >= minTokenDigits
	case a.kind == opaqueKey:
		// The signature of a function has parentheses.
		return len(literal) >= minTokenDigits && !strings.ContainsAny(literal, "( ")
	case isNumber:
		return len(literal) >= minTokenDigits
	}
	return len(literal) >= minLength
}

// isMediumSecret rejects names, numbers and code.
func (a assignment) isMediumSecret(literal string) bool {
	const minLength = 6
	switch {
	case len(literal) < minLength, allBytes(literal, isNumberByte):
		return false
	case anyByte(literal, isBlank):
		return a.kind == authorizationKey && hasParameters(literal)
	case a.kind == opaqueKey && !allBytes(literal, isOpaqueByte):
		return false
	}
	words := strings.FieldsFunc(literal, func(r rune) bool { return strings.ContainsRune("/,:()[]<>*'\"`?=|", r) })
	return !isIdentifier(strings.Join(words, "_"))
}

// isWeakSecret accepts only long random values that are not cache keys.
func (a assignment) isWeakSecret(literal string) bool {
	const minLength = 16
	if len(literal) < minLength || !allBytes(literal, isOpaqueByte) || !isRandom(literal) {
		return false
	}
	return a.kind != opaqueKey || !hasLabel(literal)
}

// hasLabel reports whether a word precedes the hash in text, as in Linux-maven-HASH or sha256:HASH.
func hasLabel(text string) bool {
	segments := strings.FieldsFunc(text, func(r rune) bool { return r == '-' || r == '/' || r == ':' })
	for i, segment := range segments[:max(len(segments)-1, 0)] {
		isFirstWord := i == 0 && len(segment) > 2
		isLowerCaseWord := len(segment) > 3 && allBytes(segment, isLower)
		isHexadecimal := strings.Trim(segment, "abcdefABCDEF") == ""
		if segment == "sha256" || (isFirstWord || isLowerCaseWord) && isIdentifier(segment) && !isHexadecimal {
			return true
		}
	}
	return false
}

func isNumberByte(c byte) bool { return isDigit(c) || isOneOf(c, "-.,%/") }

func isOpaqueByte(c byte) bool { return isNameByte(c) || isOneOf(c, "+/=%~:|") }
