package redact

// authenticationSchemes precede the credentials in the value of any key.
var authenticationSchemes = []string{"Bearer ", "Basic ", "Token ", "Negotiate ", "NTLM ", "ApiKey ", "Api-Key ", "Bot "}

// skipScheme returns the credentials of a value that starts with an authentication
// scheme, and any other value unchanged.
func (a assignment) skipScheme(text string, v value) value {
	schemeEnd := skipWhile(truncate(text, v.end), v.start, isNameByte)
	isKnown := findPrefix(text[v.start:], authenticationSchemes...) != ""
	isCustom := a.kind == authorizationKey && isUpper(byteAt(text, v.start)) && schemeEnd-v.start <= maxSchemeLength
	if byteAt(text, schemeEnd) != ' ' || !isKnown && !isCustom {
		return v
	}
	credentials := v
	credentials.start = skipWhile(text, schemeEnd, isBlank)
	credentials.isCredential = true
	if quoted, end, ok := readString(text, credentials.start, false); ok && end > credentials.start && !v.isDelimited {
		credentials.span = quoted.span
	} else if !v.isDelimited {
		credentials.end = a.findBareEnd(text, credentials.start)
		if hasParameters(text[credentials.start:]) {
			credentials.end = findHeaderEnd(text, credentials.start)
		}
	}
	// In "Authorization: Access denied", the first word is not a scheme.
	if !isKnown && isIdentifier(truncate(credentials.slice(text), maxProbeLength)) {
		return v
	}
	return credentials
}

const maxSchemeLength = len("AWS4-ECDSA-P256-SHA256")

// hasParameters reports whether credentials are a list of name=value pairs, as Digest's are.
func hasParameters(credentials string) bool {
	nameEnd := skipWhile(truncate(credentials, maxNameLength), 0, isNameByte)
	next := byteAt(credentials, nameEnd+1)
	return byteAt(credentials, nameEnd) == '=' && (next == '"' || isAlphanumeric(next))
}

// findHeaderEnd returns the end of an unquoted header that may contain double quotes.
func findHeaderEnd(text string, offset int) int {
	for offset < len(text) && !isOneOf(text[offset], "\r\n']") && !isEscapedSpace(text, offset) {
		offset++
	}
	return offset
}

// cookieAttributes are the names in a Set-Cookie header that are not cookies.
var cookieAttributes = newWordSet("domain expires max-age path priority samesite version comment")

// readCookies returns the value of each name=value pair in header, or header
// itself if it is not a list of pairs.
func readCookies(text string, header value) []value {
	if header.isDelimited {
		text = text[:header.end]
	}
	var cookies []value
	hasPairs := false
	for offset := header.start; ; {
		nameEnd := skipWhile(text, offset, func(c byte) bool { return isNameByte(c) || isOneOf(c, "$%") })
		end := nameEnd
		if nameEnd > offset && byteAt(text, nameEnd) == '=' && byteAt(text, nameEnd+1) != '=' {
			var cookie span
			cookie, end = readCookieValue(text, nameEnd+1)
			hasPairs = hasPairs || cookie.length() > 0 || byteAt(text, end) == ';'
			if !cookieAttributes.contains(text[offset:nameEnd]) {
				cookies = append(cookies, value{span: cookie, isDelimited: true, isCredential: true})
			}
		}
		if !hasPairs {
			return []value{header}
		}
		if byteAt(text, end) != ';' {
			return cookies
		}
		offset = skipWhile(text, end+1, isBlank)
	}
}

// readCookieValue returns the value at start, without quotes, and the offset after it.
func readCookieValue(text string, start int) (cookie span, end int) {
	if quoted, end, ok := readString(text, start, false); ok && end > start {
		return quoted.span, end
	}
	end = skipWhile(text, start, func(c byte) bool { return !isSpace(c) && !isQuote(c) && !isOneOf(c, `;\`) })
	return span{start, start + len(trimClosers(text[start:end]))}, end
}
