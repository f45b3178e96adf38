package logscan

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

const (
	escape = 0x1b
	bell   = 0x07
	// noBreakSpace replaces a space in text that was copied from a web page.
	noBreakSpace = 0xa0
	// byteOrderMark opens a GitHub log, and recurs inside it.
	byteOrderMark = 0xfeff
)

// StripControlCodes returns text without terminal codes, control characters other than
// white space, and byte order marks. A no-break space becomes a space, and an
// invalid byte becomes U+FFFD.
func StripControlCodes(text string) string {
	return string(appendPlain(make([]byte, 0, len(text)), []byte(text)))
}

// countPlainBytes returns the number of leading bytes of text that are printable ASCII other
// than a caret. It runs on every byte of a log, so it tests eight bytes at a time.
func countPlainBytes(text []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	n := 0
	for ; n+8 <= len(text); n += 8 {
		word := binary.LittleEndian.Uint64(text[n : n+8])
		if others := (word | (word - ' '*ones) | ((word ^ '^'*ones) - ones)) & highs; others != 0 {
			return n + bits.TrailingZeros64(others)/8
		}
	}
	for n < len(text) && ' ' <= text[n] && text[n] < utf8.RuneSelf && text[n] != '^' {
		n++
	}
	return n
}

func appendPlain(plain, text []byte) []byte {
	for {
		n := countPlainBytes(text)
		plain = append(plain, text[:n]...)
		text = text[n:]
		if len(text) == 0 {
			return plain
		}
		r, size := utf8.DecodeRune(text)
		switch {
		case r == escape:
			size += countSequenceBytes(text[1:])
		case r == '^' && hasPrefix(text, "^[[") && isColorCode(text[2:]):
			// The gh command spells out the escape character.
			size = 2 + countSequenceBytes(text[2:])
		case r == noBreakSpace:
			plain = append(plain, ' ')
		case r == utf8.RuneError:
			plain = utf8.AppendRune(plain, utf8.RuneError)
		case r == '\t', r == '\n', r == '\r', r >= ' ' && r != byteOrderMark:
			plain = append(plain, text[:size]...)
		}
		text = text[size:]
	}
}

func isColorCode(sequence []byte) bool {
	final := sequence[countSequenceBytes(sequence)-1]
	return final == 'm' || final == 'K'
}

// countSequenceBytes returns the length of the terminal code that follows an escape character.
func countSequenceBytes(code []byte) int {
	switch {
	case len(code) == 0 || code[0] < ' ' || code[0] >= utf8.RuneSelf:
		return 0
	case hasPrefix(code, "[8mha:"):
		// A Jenkins console note is concealed base64, up to the next escape sequence.
		return countBytesBefore(code, "\x1b\n")
	case code[0] == ']':
		// A window title or a hyperlink. The caller removes its terminator next.
		return countBytesBefore(code, string([]byte{escape, bell, '\n'}))
	case code[0] == '[':
		return 1 + countThroughFinalByte(code[1:], '@')
	}
	return countThroughFinalByte(code, '0')
}

func countBytesBefore(text []byte, stops string) int {
	if n := bytes.IndexAny(text, stops); n >= 0 {
		return n
	}
	return len(text)
}

// countThroughFinalByte returns the length of a sequence's parameter bytes, which are less
// than final, and its final byte.
func countThroughFinalByte(code []byte, final byte) int {
	n := 0
	for n < len(code) && ' ' <= code[n] && code[n] < final {
		n++
	}
	if n < len(code) && final <= code[n] && code[n] <= '~' {
		n++
	}
	return n
}

// StripQuotedLine returns one quoted line of a log without its colors, timestamp and error mark.
func StripQuotedLine(quoted string) (line, overflow string) {
	_, text := cutTimestamp(appendPlain(make([]byte, 0, len(quoted)), []byte(quoted)))
	text = bytes.TrimPrefix(bytes.TrimRight(text, "\r"), []byte("##[error]"))
	text, rest := cutOverflow(text)
	return string(text), string(rest)
}
