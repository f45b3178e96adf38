package redact

import (
	"encoding/hex"
	"strings"
)

// newEscapeDetector returns a detector for lines whose syntax is hidden by percent
// encoding, HTML entities or JSON's \u escapes. It runs inner on the decoded line.
func newEscapeDetector(inner *scanner) detector {
	detect := func(text string, keyword span) (secrets []span, resumeOffset int) {
		lineStart := skipBackWhile(text, keyword.start, func(c byte) bool { return c != '\n' && c != '\r' })
		lineEnd := findLineEnd(text, keyword.end)
		decoded, offsets := decodeEscapes(text[lineStart:lineEnd])
		for _, secret := range inner.findSecrets(decoded) {
			secrets = append(secrets, span{lineStart + offsets[secret.start], lineStart + offsets[secret.end]})
		}
		return secrets, lineEnd
	}
	keywords := []string{"%3d", "%3a", "%253", "%22", "%20", "&quot;", "&#3", "&#x2", "&lt;", `\u002`, `\u003`, `:\/\/`}
	return detector{keywords: keywords, detect: detect}
}

// decodeEscapes returns line with its escapes decoded. offsets maps each offset of
// decoded, including its end, to the corresponding offset of line.
func decodeEscapes(line string) (decoded string, offsets []int) {
	buffer := make([]byte, 0, len(line))
	offsets = make([]int, 0, len(line)+1)
	for offset := 0; offset < len(line); {
		c, length := decodeByte(line[offset:])
		buffer = append(buffer, c)
		offsets = append(offsets, offset)
		offset += length
	}
	return string(buffer), append(offsets, len(line))
}

var namedEscapes = []struct {
	sequence string
	value    byte
}{
	{"&quot;", '"'},
	{"&#34;", '"'},
	{"&#x22;", '"'},
	{"&apos;", '\''},
	{"&#39;", '\''},
	{"&#x27;", '\''},
	{"&lt;", '<'},
	{"&gt;", '>'},
	{"&amp;", '&'},
	{`\/`, '/'},
}

// decodeByte returns the first byte of text after decoding, and its encoded length.
func decodeByte(text string) (c byte, length int) {
	if !isOneOf(text[0], `%&\`) {
		return text[0], 1
	}
	// %25 is the prefix of a byte that was percent-encoded twice.
	for _, prefix := range []string{"%25", "%", `\u00`} {
		if digits, ok := strings.CutPrefix(text, prefix); ok && len(digits) >= 2 {
			if value, err := hex.DecodeString(digits[:2]); err == nil {
				return value[0], len(prefix) + 2
			}
		}
	}
	for _, escape := range namedEscapes {
		if strings.HasPrefix(text, escape.sequence) {
			return escape.value, len(escape.sequence)
		}
	}
	return text[0], 1
}
