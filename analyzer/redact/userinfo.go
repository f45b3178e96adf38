package redact

import (
	"strconv"
	"strings"
)

// maxUserinfoLength bounds the search for the @ that ends a user name and password.
const maxUserinfoLength = 2048

// newUserinfoDetectors returns the detectors for passwords that precede @host.
func newUserinfoDetectors() []detector {
	return []detector{
		{keywords: []string{"://"}, detect: detectURLUserinfo},
		{keywords: []string{"@tcp(", "@tcp4(", "@tcp6(", "@unix(", "@cloudsql("}, detect: detectMySQLUserinfo},
		{keywords: []string{"oracle:thin:", "oracle:oci:"}, detect: detectOracleUserinfo},
	}
}

// detectURLUserinfo finds the password of scheme://user:password@host, which need
// not be percent-encoded, or a token that is given as the user name.
func detectURLUserinfo(text string, keyword span) (secrets []span, resumeOffset int) {
	text = truncate(text, keyword.end+maxUserinfoLength)
	userEnd := skipWhile(text, keyword.end, func(c byte) bool { return !isSpace(c) && !isOneOf(c, `:/"?#`) })
	user, _, hasHost := strings.Cut(text[keyword.end:userEnd], "@")
	password, hasPassword := readURLPassword(text, span{keyword.end, userEnd})
	if hasPassword && isSecretLiteral(password.slice(text)) {
		secrets = append(secrets, password)
	}
	const minTokenLength = 20
	if (hasHost || hasPassword) && len(user) >= minTokenLength && allBytes(user, isNameByte) && isGenerated(user) {
		secrets = append(secrets, span{keyword.end, keyword.end + len(user)})
	}
	return secrets, userEnd - 1
}

// readURLPassword returns the text between the colon after user and the @ before the host.
func readURLPassword(text string, user span) (password span, ok bool) {
	// A bracket opens an IPv6 address.
	if byteAt(text, user.end) != ':' || byteAt(text, user.start) == '[' {
		return span{}, false
	}
	start := user.end + 1
	end := findHostSeparator(text, start)
	if end < 0 {
		return span{}, false
	}
	password = span{start, end}
	isWebURL := hasSuffixFold(text[:user.start], "http://") || hasSuffixFold(text[:user.start], "https://")
	name := user.slice(text)
	mayBeHost := isWebURL || name == "localhost" || strings.ContainsAny(name, ".@") || len(name) == 1
	return password, !mayBeHost || !isHostAndPath(name, password.slice(text))
}

// findHostSeparator returns the offset of the @ that ends a password, or -1. Both
// a password and a path may contain @, so it selects the first that precedes a
// qualified host name, or else the last that precedes any host name.
func findHostSeparator(text string, start int) int {
	separator := -1
	for offset := start; offset < len(text); offset++ {
		c := text[offset]
		if isSpace(c) || c == '"' || c == ':' && strings.HasPrefix(text[offset:], "://") {
			break
		}
		if c != '@' {
			continue
		}
		hostEnd := skipWhile(text, offset+1, isNameByte)
		host, next := text[offset+1:hostEnd], byteAt(text, hostEnd)
		if host == "sha256" || host == "" && !isOneOf(next, "[/${<*%") {
			continue
		}
		separator = offset
		isQualified := strings.Contains(strings.Trim(host, "."), ".") && !anyByte(host, isUpper)
		hasPort := next == ':' && isDigit(byteAt(text, hostEnd+1))
		if (isQualified || host == "localhost") && (hasPort || isOneOf(next, "/?,'")) {
			break
		}
	}
	return separator
}

// isHostAndPath reports whether what was read as user:password is instead
// host:port/path, git@host:path or C:/path.
func isHostAndPath(user, password string) bool {
	pathStart := strings.IndexAny(password, `/\?#,'`)
	if pathStart < 0 {
		return false
	}
	port := password[:pathStart]
	isDrive := len(user) == 1 && port == ""
	return isPort(port) || isDrive || port == "port" || isReference(port) || strings.HasPrefix(user, "git@")
}

func isPort(text string) bool {
	const minPort = 20
	port, err := strconv.ParseUint(text, 10, 16)
	return err == nil && port >= minPort
}

// detectMySQLUserinfo finds the password of Go's user:password@tcp(host)/database.
func detectMySQLUserinfo(text string, keyword span) (secrets []span, resumeOffset int) {
	windowStart := max(0, keyword.start-maxProbeLength)
	window := text[windowStart:keyword.start]
	wordStart := skipBackWhile(window, len(window), func(c byte) bool { return !isSpace(c) && c != '"' })
	userinfo := window[wordStart:]
	if _, afterScheme, ok := strings.Cut(userinfo, "://"); ok {
		userinfo = afterScheme
	}
	_, password, _ := strings.Cut(userinfo, ":")
	if !isSecretLiteral(password) {
		return nil, keyword.end
	}
	return []span{{keyword.start - len(password), keyword.start}}, keyword.end
}

// detectOracleUserinfo finds the password of jdbc:oracle:thin:user/password@host.
func detectOracleUserinfo(text string, keyword span) (secrets []span, resumeOffset int) {
	text = truncate(text, keyword.end+maxProbeLength)
	userEnd := skipWhile(text, keyword.end, isNameByte)
	if byteAt(text, userEnd) != '/' {
		return nil, userEnd
	}
	password := span{userEnd + 1, findHostSeparator(text, userEnd+1)}
	if password.length() <= 0 || !isSecretLiteral(password.slice(text)) {
		return nil, userEnd
	}
	return []span{password}, password.end
}
