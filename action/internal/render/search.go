package render

import (
	"fmt"
	"strings"

	"example.com/culprit/action/internal/report"
	"example.com/culprit/retrieval"
)

const maxMatchTitleLength = 200

// A SearchResult is the answer to one query.
type SearchResult struct {
	QueryID     string              `json:"id,omitempty"`
	Matches     []retrieval.Match   `json:"matches"`
	Explanation *report.Explanation `json:"explanation,omitempty"`
}

// FormatText returns the result for a terminal.
func (r *SearchResult) FormatText() string {
	var text strings.Builder
	if r.QueryID != "" {
		text.WriteString("Query " + r.QueryID + "\n")
	}
	switch {
	case len(r.Matches) == 0:
		text.WriteString("No match.\n")
	case !r.Matches[0].Confident:
		text.WriteString("No confident match. The nearest:\n")
	}
	for _, match := range r.Matches {
		text.WriteString(formatMatch(match))
	}
	if r.Explanation != nil {
		text.WriteString("\n" + Explanation(r.Explanation) + "\n")
	}
	return Sanitize(text.String())
}

func formatMatch(match retrieval.Match) string {
	text := fmt.Sprintf("%3.0f%%  %s  %s", 100*match.Probability, match.ID, Line(match.Title, maxMatchTitleLength))
	text = strings.TrimRight(text, " ")
	if match.State != "" {
		text += " (" + match.State + ")"
	}
	if match.Confident {
		text += "  [confident]"
	}
	if match.URL != "" && match.URL != match.ID {
		text += "\n      " + match.URL
	}
	return text + "\n"
}
