package githubtest

import (
	"compress/flate"
	"encoding/base64"
	"io"
	"strings"
	"testing"
)

// DecodeMarker returns the state that the hidden marker of a comment of culprit's holds,
// as any reader of the comment can decode it.
func DecodeMarker(tb testing.TB, comment string) string {
	tb.Helper()
	encoded := strings.Fields(comment)[3]
	content, err := io.ReadAll(flate.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded))))
	if err != nil {
		tb.Errorf("decode the marker: %v", err)
	}
	return string(content)
}
