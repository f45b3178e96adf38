package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

var (
	// reservedWords are values that describe a credential or its absence: null
	// values, switches, types, schemes and states.
	reservedWords = newWordSet(`undefined null nil none nullptr nan true false yes no on off empty unset n/a
		str string bytes int integer bool boolean number any object optional text char void dict list array unknown
		basic bearer digest oauth oauth2 jwt ldap ntlm saml md5 sha1 sha256 sha512 utf8 utf-8 base64
		read write read-only include omit same-origin inherit auto default always never latest stdin identifier eof
		absent bad blank denied disabled enabled error expired failed failure forbidden found hidden incorrect
		invalid malformed masked mismatch missing ok omitted present provided redacted refused rejected removed
		required revoked set skipped success timeout unauthorized unavailable valid wrong filtered secure sensitive`)
	// modalWords occur in validation messages.
	modalWords = newWordSet("must should cannot can't could not too doesn't isn't please unable")
	// proseWords occur in most sentences.
	proseWords = newWordSet(`a an and are at be been by can did do does enter for from has have if in is it match may
		of or such that the this to was when will with you your authentication unbound must should cannot not too`)

	referencePattern = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`\$?\{\{.*`,                               // ${{ secrets.TOKEN }}
		`[$#%]\{[A-Za-z_][\w.]*(?:[:\[(}].*)?`,    // ${TOKEN:-}
		`\$\([A-Za-z_][\w./-]*(?:[) ].*)?`,        // $(cat token)
		`\$(?:env:\w+|[A-Z_][A-Z\d_]*|\d)`,        // $TOKEN
		`%[A-Z_]+%|@[A-Z_]+@`,                     // %TOKEN%
		`%(?:\(\w+\))?[+#]?[sdvqrw]|\{\d*\}|[$%]`, // %s
		`<%.*|!(?:Ref|Sub|vault)`,                 // <%= token %>
	}, "|") + `)$`)
	versionPattern = regexp.MustCompile(`^[v^~]?\d+(?:\.\d+)+(?:[-+.:@_][\w.:-]*)?$`)
	pointerPattern = regexp.MustCompile(`^0x[[:xdigit:]]{1,16}$`)
	// locationPattern matches a URL, or a path that has a known root or extension.
	locationPattern = regexp.MustCompile(strings.Join([]string{
		`^(?:[a-z][a-z\d+]*://|arn:|(?:~|\.\.?|\$\w+)/|[A-Za-z]:[\\/])`,
		`^/(?:[a-z._-]{3,}|Users|Library|Volumes)(?:/|$)`,
		`^[\w./-]+\.(?:pem|key|crt|json|ya?ml|txt|p12|pfx|jks|pub|gpg|asc|env|xml|log|js|ts|py|go|rb|rs|java)(?::\d+)*$`,
	}, "|"))
)

// isSecretLiteral reports whether text can be a secret in any syntax.
func isSecretLiteral(text string) bool {
	hasContent := anyByte(text, func(c byte) bool { return isAlphanumeric(c) || c >= utf8.RuneSelf })
	return hasContent && !reservedWords.contains(text) && !isMasked(text) && !isReference(text)
}

// isMasked reports whether text is the result of this or another tool's masking.
func isMasked(text string) bool {
	if strings.Contains(text, Mask) || strings.Contains(text, "***") {
		return true
	}
	if isOneOf(text[0], "[(") {
		firstWord := text[1:skipWhile(text, 1, isLetter)]
		return reservedWords.contains(firstWord) || modalWords.contains(firstWord)
	}
	return len(text) > 2 && strings.Trim(text, "xX•…") == ""
}

// isReference reports whether text, which is not empty, names a value: it is a
// variable, a template or a placeholder.
func isReference(text string) bool {
	_, expression, isTemplate := strings.Cut(text, "${")
	switch {
	case isTemplate && isIdentifier(expression[:skipWhile(expression, 0, isNameByte)]):
		return text[0] == '$' || strings.Contains(expression, "}")
	case isAlphanumeric(text[0]):
		return strings.Contains(text, "_") && isUpperCaseCredentialKey(text)
	case text[0] == '$' && isIdentifier(text[1:]):
		return true
	}
	return isPlaceholder(text) || referencePattern.MatchString(text)
}

func isUpperCaseCredentialKey(text string) bool {
	return !anyByte(text, isLower) && isIdentifier(text) && isCredentialKey(text)
}

// isPlaceholder reports whether text is words in angle brackets or braces, as
// <your token> and {self.password} are. An unquoted one may end at its first blank.
func isPlaceholder(text string) bool {
	words := strings.ReplaceAll(strings.TrimRight(text[1:], ">}"), " ", "_")
	return isOneOf(text[0], "<{") && isIdentifier(words)
}

// isDiagnostic reports whether text is a version, a location, a pointer or a message.
func isDiagnostic(text string) bool {
	switch {
	case strings.HasPrefix(text, pemBegin):
		return true // MaskPrivateKeys has masked the body.
	case strings.Contains(text, " ") && isMessage(text):
		return true
	case strings.HasPrefix(text, "0x"):
		return pointerPattern.MatchString(text)
	case text[0] == '/' && isIdentifier(strings.ReplaceAll(text, "/", "_")):
		return true
	}
	return strings.ContainsAny(text, "./:") && (versionPattern.MatchString(text) || locationPattern.MatchString(text))
}

// isMessage reports whether text has no random word, and either is a sentence or reports a state.
func isMessage(text string) bool {
	isSentence := strings.HasSuffix(text, ".") || isUpper(byteAt(text, 0))
	found := false
	for word := range strings.FieldsSeq(text) {
		word = strings.Trim(word, ".,:;!?()")
		if isRandom(word) {
			return false
		}
		found = found || reservedWords.contains(word) || modalWords.contains(word)
		found = found || isSentence && proseWords.contains(word)
	}
	return found
}

// hasProseWord reports whether any word of text is typical of a sentence.
func hasProseWord(text string) bool {
	return isMessage(text) || slices.ContainsFunc(strings.Fields(text), proseWords.contains)
}

// isPassphrase reports whether line is three or more lower-case words and not a sentence.
func isPassphrase(line string) bool {
	const minWordCount = 3
	isWords := allBytes(line, func(c byte) bool { return isLower(c) || isDigit(c) || c == ' ' })
	return isWords && len(strings.Fields(line)) >= minWordCount && !hasProseWord(line)
}
