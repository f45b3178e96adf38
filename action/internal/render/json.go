package render

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// JSON writes a whole report, or what holds reports. It decodes to the same text, yet a CI runner
// finds no command in it.
func JSON(r any) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(r); err != nil {
		return nil, fmt.Errorf("encode the report: %w", err)
	}
	return SanitizeJSON(b.Bytes()), nil
}

// SanitizeJSON returns JSON that decodes as before, and holds no runner's command.
func SanitizeJSON(encoded []byte) []byte {
	return bytes.ReplaceAll(encoded, []byte("##["), []byte(`##\u005b`))
}
