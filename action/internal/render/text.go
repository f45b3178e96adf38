package render

import (
	"fmt"
	"strings"

	"example.com/culprit/action/internal/report"
)

var plain = style{
	prose: Line,
	code:  Line,
	link: func(label, rawURL string) string {
		if rawURL == "" {
			return label
		}
		return label + " <" + Line(rawURL, maxSentenceLength) + ">"
	},
}

// Text writes the report's failures for a CI console or a file.
func Text(r *report.Report) string { return Palette(false).Text(r) }

// Text writes the report's failures for a terminal.
func (p Palette) Text(r *report.Report) string {
	var b strings.Builder
	line := func(color Color, text string) { b.WriteString(p.Colorize(color, text) + "\n") }
	line(Bold, formatHeading(r))
	withWorkflow := hasSeveralWorkflows(r)
	for i := range r.Failures {
		f := &r.Failures[i]
		b.WriteString("\n" + p.Colorize(Bold, fmt.Sprintf("%d. %s", i+1, plain.formatTitle(f))))
		line(getVerdictColor(f.Verdict.Class), plain.formatVerdict(f))
		location := "   in " + plain.formatJobs(f, withWorkflow)
		if f.HeadlineLine > 0 {
			location += fmt.Sprintf(", line %d", f.HeadlineLine)
		}
		line(Faint, location)
		for _, quoted := range selectExcerpt(f, maxTraceLines) {
			if strings.Contains(quoted, f.Headline) {
				line(Red, "   | "+quoted)
			} else {
				line(Plain, "   | "+quoted)
			}
		}
		for _, suspect := range selectTextSuspects(f) {
			line(Plain, "   "+strings.TrimSuffix(plain.formatSuspect(suspect), "."))
			for _, changed := range selectDiffLines(suspect) {
				line(Faint, "   | "+changed)
			}
		}
		for _, sentence := range plain.formatAdvice(f) {
			// A full stop would be copied along with a command.
			line(Plain, "   "+strings.TrimSuffix(sentence, "."))
		}
		b.WriteString(p.Colorize(Plain, plain.formatExplanation(f.Explanation, "   ")))
	}
	return b.String()
}

func getVerdictColor(class report.Class) Color {
	if class.ClearsChange() {
		return Yellow
	}
	return Red
}
