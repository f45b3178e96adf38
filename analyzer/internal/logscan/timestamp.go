package logscan

// cutTimestamp takes a leading "2026-01-02T03:04:05.678Z ", bare or in brackets, off text.
func cutTimestamp(text []byte) (timestamp, rest []byte) {
	const seconds = len("2026-01-02T03:04:05")
	rest = text
	bracketed := len(rest) > 0 && rest[0] == '['
	if bracketed {
		rest = rest[1:]
	}
	if len(rest) <= seconds || rest[4] != '-' || rest[10] != 'T' || rest[13] != ':' {
		return nil, text
	}
	end := seconds
	for end < len(rest) && (isDigit(rest[end]) || rest[end] == '.') {
		end++
	}
	if end == len(rest) || rest[end] != 'Z' {
		return nil, text
	}
	timestamp = rest[:end+1]
	rest = rest[end+1:]
	if bracketed && hasPrefix(rest, "]") {
		rest = rest[1:]
	}
	if hasPrefix(rest, " ") {
		rest = rest[1:]
	}
	return timestamp, rest
}
