package redact

import "strings"

const (
	pemBegin = "-----BEGIN"
	pemEnd   = "-----END"
	// maxHeaderLines is how many lines may separate the BEGIN line from the body.
	maxHeaderLines = 5
	// maxGapLines is how many lines may separate two lines of the body.
	maxGapLines = 2
	// minBodyRunLength is the length of the shortest base64 run that is masked
	// anywhere but in the last line of the body.
	minBodyRunLength = 16
)

// MaskPrivateKeys masks the private keys in lines, in place, and reports whether
// it changed any line. A key spans lines, so call it before selecting lines to
// quote. It also masks the body of a key whose BEGIN or END line is missing.
func MaskPrivateKeys(lines []string) (changed bool) {
	// lookahead is the number of further lines that may belong to the current key.
	lookahead := 0
	for i, line := range lines {
		masked := line
		bodyStart := findKeyBodyStart(line)
		switch {
		case bodyStart >= 0:
			masked = line[:bodyStart] + maskInlineKey(line[bodyStart:])
			lookahead = maxHeaderLines
			if strings.Contains(line[bodyStart:], pemEnd) {
				lookahead = 0
			}
		case lookahead > 0 && strings.Contains(line, pemEnd):
			bodyEnd := strings.Index(line, pemEnd)
			masked = maskLastBase64Run(line[:bodyEnd], 1) + line[bodyEnd:]
			lookahead = 0
		case lookahead > 0:
			masked = maskLastBase64Run(line, minBodyRunLength)
			lookahead--
			if masked != line {
				lookahead = maxGapLines
			} else if i+1 < len(lines) && strings.Contains(lines[i+1], pemEnd) {
				masked = maskLastBase64Run(line, 1)
			}
		case isKeyBodyLine(strings.TrimSpace(line)):
			masked = Mask
		}
		if masked != line {
			lines[i] = masked
			changed = true
		}
	}
	return changed
}

// findKeyBodyStart returns the offset after a private key's BEGIN marker, or -1.
func findKeyBodyStart(line string) int {
	markerStart := strings.Index(line, pemBegin)
	if markerStart < 0 {
		return -1
	}
	for _, suffix := range []string{"PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"} {
		if offset := strings.Index(line[markerStart:], suffix); offset >= 0 {
			return markerStart + offset + len(suffix)
		}
	}
	return -1
}

// maskInlineKey masks a key that follows its BEGIN marker on one line, as in JSON.
func maskInlineKey(afterMarker string) string {
	bodyEnd := strings.LastIndex(afterMarker, pemEnd)
	if bodyEnd < 0 {
		bodyEnd = len(afterMarker)
	}
	body := afterMarker[:bodyEnd]
	if maskLastBase64Run(body, minBodyRunLength) == body {
		return afterMarker
	}
	return Mask + afterMarker[bodyEnd:]
}

// maskLastBase64Run masks the last base64 run of at least minLength bytes. It
// keeps the text before the run, which may be a logger's prefix.
func maskLastBase64Run(line string, minLength int) string {
	for end := len(line); end > 0; end-- {
		start := skipBackWhile(line, end, isBase64)
		if end-start >= minLength {
			if isInsideMask(line, span{start, end}) {
				return line
			}
			return line[:start] + Mask + line[end:]
		}
		end = start
	}
	return line
}

// isKeyBodyLine reports whether line is a full line of a PEM or OpenSSH key.
func isKeyBodyLine(line string) bool {
	const pemLineLength, openSSHLineLength = 64, 70
	// A hexadecimal SHA-256 has the same length, but at most 4 bits per byte.
	const minEntropy = 4.7
	if len(line) != pemLineLength && len(line) != openSSHLineLength {
		return false
	}
	return allBytes(line, isBase64) && computeEntropy(line) > minEntropy
}
