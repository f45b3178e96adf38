package redact

import (
	"cmp"
	"slices"
	"strings"
)

// Mask replaces each secret.
const Mask = "[REDACTED]"

// A span is a range of byte offsets; end is exclusive.
type span struct{ start, end int }

func (s span) length() int { return s.end - s.start }

func (s span) slice(text string) string { return text[s.start:s.end] }

// maskSpans replaces each group of overlapping secrets with one Mask, followed by
// the line breaks that the group contained.
func maskSpans(text string, secrets []span) string {
	if len(secrets) == 0 {
		return text
	}
	slices.SortFunc(secrets, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var masked strings.Builder
	offset := 0
	for _, secret := range secrets {
		if secret.start >= offset {
			masked.WriteString(text[offset:secret.start])
			masked.WriteString(Mask)
			offset = secret.start
		}
		if secret.end > offset {
			lineBreakCount := strings.Count(text[offset:secret.end], "\n")
			masked.WriteString(strings.Repeat("\n", lineBreakCount))
			offset = secret.end
		}
	}
	masked.WriteString(text[offset:])
	return masked.String()
}

// isInsideMask reports whether match is part of a Mask from an earlier redaction.
func isInsideMask(text string, match span) bool {
	start := max(match.end-len(Mask), 0)
	end := min(match.start+len(Mask), len(text))
	return start < end && strings.Contains(text[start:end], Mask)
}
