package format

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxXMLBytes = 256 << 20

var (
	xmlDeclaration   = newPattern(`^\s*<\?xml\s[^>]*>`)
	declaredEncoding = newPattern(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)
	// colorCode matches the encodings in which runners copy a color code from test output.
	colorCode = newPattern(`(?:\x1b|&#27;|&?#x1[bB](?:;|\b))(?:\[[0-9;]*m)?`)
	// forbiddenReference matches a reference to a control character other than white space, as
	// in "&#0;", or to a noncharacter.
	forbiddenReference = newPattern(`&#(?:0*(?:[0-8]|1[124-9]|2\d|3[01]|6553[45])|x0*(?i:[0-8bcef]|1[\da-f]|fff[ef]));`)
)

// newXMLDecoder removes the characters that XML forbids from a report. Runners copy any bytes
// that a test printed, and the decoder would stop at the first invalid one.
func newXMLDecoder(r io.Reader) (*xml.Decoder, error) {
	data, err := readAsUTF8(r)
	if err != nil {
		return nil, err
	}
	isInData := func(escape string) bool { return bytes.Contains(data, []byte(escape)) }
	if slices.ContainsFunc([]string{"\x1b", "#27;", "#x1"}, isInData) {
		data = colorCode.compile().ReplaceAll(data, nil)
	}
	data = bytes.Map(func(r rune) rune {
		isControl := r < ' ' && r != '\t' && r != '\n' && r != '\r'
		if isControl || r == 0xfffe || r == 0xffff {
			return -1
		}
		return r // An invalid byte has become U+FFFD.
	}, forbiddenReference.compile().ReplaceAll(data, nil))
	// Remove the declaration: the data is now UTF-8, and the decoder rejects version 1.1.
	if span := xmlDeclaration.compile().FindIndex(data); span != nil {
		data = data[span[1]:]
	}
	decoder := xml.NewDecoder(bytes.NewReader(data))
	// A bare & or an entity that nobody declared stays text.
	decoder.Strict = false
	decoder.Entity = xml.HTMLEntity
	return decoder, nil
}

func readAsUTF8(r io.Reader) ([]byte, error) {
	// A byte order mark takes precedence over the declaration, which is unreadable in UTF-16.
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxXMLBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxXMLBytes {
		return nil, fmt.Errorf("report size exceeds the limit of %d MiB", maxXMLBytes>>20)
	}
	label := strings.ToLower(declaredEncoding.findFirstGroup(string(data[:min(len(data), 200)])))
	if label == "" || hasPrefix(label, "utf-8", "utf-16") {
		return data, nil
	}
	converted, err := charset.NewReaderLabel(label, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(converted)
}
