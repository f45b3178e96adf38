package render

import (
	"slices"
	"strings"

	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer/redact"
)

// ToMaskable prepares a report for output that the CI service masks afterwards. A mask
// matches only a secret's exact text, so escaping, cutting or reflowing unmasked text would
// expose it. Of such a failure, only lines that are rendered verbatim are kept.
func ToMaskable(r report.Report) report.Report {
	r.Failures = slices.Clone(r.Failures)
	for i, failure := range r.Failures {
		if !failure.IsUnmasked {
			continue
		}
		maskable := failure.WithholdText()
		maskable.Excerpt = keepVerbatimLines(failure.Excerpt)
		maskable.Trace = keepVerbatimLines(failure.Trace)
		r.Failures[i] = maskable
	}
	return r
}

func keepVerbatimLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		// The analyzer ends a line that it has cut with an ellipsis, and may have redacted only a part of a secret.
		isAltered := strings.HasSuffix(line, "…") || strings.Contains(line, redact.Mask)
		if isAltered || len(line) > maxLineLength || Sanitize(line) != line {
			lines[i] = "…"
		}
	}
	return strings.Join(lines, "\n")
}
