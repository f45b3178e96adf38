package render

import (
	"fmt"
	"slices"
	"strings"

	"example.com/culprit/action/internal/report"
)

const (
	maxDiffLines = 6
	// minShownProbability leaves weaker suspects to the JSON report.
	minShownProbability = 0.05
)

// formatSuspect is one sentence with the location, the function and the reason.
func (s style) formatSuspect(suspect report.Suspect) string {
	sentence := fmt.Sprintf("Possible cause (%.0f%%): ", 100*suspect.Probability)
	if suspect.IsConfident {
		sentence = "Likely cause: "
	}
	sentence += s.link(s.code(suspect.FormatLocation(), maxLineLength), suspect.URL)
	if suspect.Function != "" {
		sentence += ", in " + s.code(suspect.Function, maxNameLength)
	}
	if suspect.Reason != "" {
		sentence += "; " + s.formatCodeSpans(suspect.Reason)
	}
	return sentence + "."
}

// selectOtherSuspects returns those that are not stated as the cause. A cleared change has none.
func selectOtherSuspects(f *report.Failure) []report.Suspect {
	if f.Verdict.Class.ClearsChange() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(f.Suspects), func(suspect report.Suspect) bool {
		return suspect.IsConfident || suspect.Probability < minShownProbability
	})
}

// selectTextSuspects returns the likely cause alone if there is one, since text has no fold.
func selectTextSuspects(f *report.Failure) []report.Suspect {
	if suspect, ok := f.GetLikelyCause(); ok {
		return []report.Suspect{suspect}
	}
	return selectOtherSuspects(f)
}

func selectDiffLines(suspect report.Suspect) []string {
	return selectLines(suspect.Diff, "", maxDiffLines)
}

func formatOtherSuspects(f *report.Failure) string {
	var text strings.Builder
	for _, suspect := range selectOtherSuspects(f) {
		text.WriteString(markdown.formatSuspect(suspect) + "\n" + formatDiffBlock(suspect))
	}
	return text.String()
}

// formatDiffBlock returns an empty line for a suspect that is a whole file.
func formatDiffBlock(suspect report.Suspect) string {
	lines := selectDiffLines(suspect)
	if lines == nil {
		return "\n"
	}
	// The first line break ends the opening fence.
	return strings.Replace(formatCodeBlock(lines), "\n", "diff\n", 1)
}
