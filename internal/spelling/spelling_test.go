package spelling

import "testing"

func TestNearest(t *testing.T) {
	candidates := []string{"post", "index", "log-file", "llm-key", "redact", "retry"}
	for input, expected := range map[string]string{
		"pots":       "post",
		"LOG_FILE":   "log-file",
		"log":        "log-file",
		"redactions": "redact",
		"retries":    "retry",
	} {
		if got := FindNearest(input, candidates); got != expected {
			t.Errorf("input %q: got %q, expected %q", input, got, expected)
		}
	}
}
