package render

import (
	"fmt"
	"strings"
	"time"

	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/report"
)

// maxListedCosts is how many failures close a replay.
const maxListedCosts = 10

// Replayed writes one run of a replay as text.
func (p Palette) Replayed(r *history.Replayed) string {
	title := fmt.Sprintf("── %s · %s · %s", r.Run.Ended.UTC().Format(time.DateTime), r.Run.Branch, r.Run.URL)
	return p.Colorize(Faint, Line(title, maxSentenceLength)) + "\n" + p.Text(&r.Report) + "\n"
}

// Costs closes a replay: how its causes were judged, and which cost the most runs.
func Costs(replayed []history.Replayed, costs []history.Cost) string {
	classes := map[report.Class]int{}
	for _, r := range replayed {
		for _, f := range r.Report.Failures {
			classes[f.Verdict.Class]++
		}
	}
	var b strings.Builder
	b.WriteString(pluralize(len(replayed), "failed run"))
	separator := ". Causes: "
	for _, class := range []report.Class{
		report.Change, report.Base, report.Flaky, report.Infrastructure, report.Unknown,
	} {
		if classes[class] > 0 {
			fmt.Fprintf(&b, "%s%d %s", separator, classes[class], class)
			separator = ", "
		}
	}
	b.WriteString(".\n")
	if len(costs) > 0 {
		b.WriteString("\nThe failures that cost the most runs:\n")
	}
	for _, cost := range costs[:min(len(costs), maxListedCosts)] {
		fmt.Fprintf(&b, "%4d  %s%s\n",
			cost.RunCount, plain.formatTitle(&cost.Failure), plain.formatVerdict(&cost.Failure))
	}
	return Sanitize(b.String())
}
