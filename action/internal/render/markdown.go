package render

import (
	"fmt"
	"strings"

	"example.com/culprit/action/internal/report"
)

const (
	// maxExpandedCauses are shown in full. Further ones are folded, so that the answer fits a screen.
	maxExpandedCauses = 3
	// maxExpandedLines are shared among the excerpts of the open causes.
	maxExpandedLines = 18
	maxWarnings      = 10
	// maxFoldedLines is what each further cause gets.
	maxFoldedLines = 6
	// omissionNoticeSize is kept for saying what had no capacity.
	omissionNoticeSize = 100
)

var markdown = style{prose: escapeProse, code: formatCodeSpan, link: formatLink}

// Markdown writes the report, answer first, in at most limit bytes. What does
// not fit is omitted from the end, traces first. limit is at least 32 KiB.
func Markdown(r *report.Report, limit int) string {
	var warnings strings.Builder
	for _, warning := range r.Warnings[:min(len(r.Warnings), maxWarnings)] {
		warnings.WriteString("\n> ⚠️ " + escapeProse(warning, maxSentenceLength) + "\n")
	}
	page := page{capacity: limit - warnings.Len() - omissionNoticeSize}
	page.add("### " + formatHeading(r) + "\n")

	withWorkflow := hasSeveralWorkflows(r)
	open := min(len(r.Failures), maxExpandedCauses)
	lines := func(i int) int {
		if i < open {
			return min(maxExcerptLines, maxExpandedLines/open)
		}
		return maxFoldedLines
	}
	var entries, traces []string
	detailsTitle := "Full traces"
	for i := range r.Failures {
		f := &r.Failures[i]
		entries = append(entries, formatEntry(i+1, f, lines(i), withWorkflow))
		if details := formatOtherSuspects(f) + formatFullTrace(f, lines(i)); details != "" {
			traces = append(traces, fmt.Sprintf("\n**%d.**\n%s", i+1, details))
		}
		if len(selectOtherSuspects(f)) > 0 {
			detailsTitle = "Suspected lines and full traces"
		}
	}
	shown := page.add(entries[:open]...)
	shown += page.addDetails(pluralize(len(entries)-open, "more cause"), entries[open:])
	page.addDetails(detailsTitle, traces)

	if left := len(entries) - shown; left > 0 {
		fmt.Fprintf(&page, "\nThere was no room for %s.\n", pluralize(left, "more cause"))
	}
	return page.String() + warnings.String()
}

func formatEntry(number int, f *report.Failure, lines int, withWorkflow bool) string {
	head := fmt.Sprintf("\n**%d. %s**%s · %s",
		number, markdown.formatTitle(f), markdown.formatVerdict(f), markdown.formatJobs(f, withWorkflow))
	if len(f.Jobs) > 0 && f.Jobs[0].URL != "" {
		head += " · " + formatLink("log", f.Jobs[0].URL)
	}
	text := head + "\n"
	if quoted := selectExcerpt(f, lines); quoted != nil {
		text += formatCodeBlock(quoted)
	}
	if suspect, ok := f.GetLikelyCause(); ok {
		text += markdown.formatSuspect(suspect) + "\n" + formatDiffBlock(suspect)
	}
	if advice := markdown.formatAdvice(f); advice != nil {
		text += strings.Join(advice, " ") + "\n"
	}
	return text + markdown.formatExplanation(f.Explanation, "> ")
}

// PassedOnRetry is a paragraph on a new failure that a re-run did not repeat.
func PassedOnRetry(f *report.Failure) string {
	what := markdown.formatTitle(f)
	if len(f.Jobs) > 0 {
		what += " in an " + formatLink("earlier attempt", f.Jobs[0].URL)
	}
	return "⚠️ " + what + ": passed on retry, first seen here. This change may have added a race."
}

// Rerun is a paragraph on a re-run that culprit started after an attempt.
func Rerun(attempt int, runURL string) string {
	const text = "This describes attempt %d. culprit has re-run its failed jobs, and %s has the result."
	return fmt.Sprintf(text, attempt, formatLink("the run's page", runURL))
}

// formatFullTrace is empty when the entry has shown all there is.
func formatFullTrace(f *report.Failure, shown int) string {
	lines := selectTrace(f, shown)
	if lines == nil {
		return ""
	}
	return formatCodeBlock(lines)
}

// selectTrace returns the trace, unless an excerpt of so many lines has shown all there is.
func selectTrace(f *report.Failure, shown int) []string {
	trace := f.Trace
	if trace == "" && strings.Count(f.Excerpt, "\n") >= shown {
		trace = f.Excerpt
	}
	return selectLines(trace, f.Headline, maxTraceLines)
}

// A page takes whole blocks of Markdown while it has capacity, so that no cut ever
// leaves a code block or a fold open.
type page struct {
	strings.Builder
	capacity int
}

// add returns how many of the blocks had capacity.
func (p *page) add(blocks ...string) int {
	for i, block := range blocks {
		if len(block) > p.capacity {
			return i
		}
		p.capacity -= len(block)
		p.WriteString(block)
	}
	return len(blocks)
}

func (p *page) addDetails(summary string, blocks []string) int {
	opening, closing := "\n<details><summary>"+summary+"</summary>\n", "\n</details>\n"
	inside := page{capacity: p.capacity - len(opening) - len(closing)}
	added := inside.add(blocks...)
	if added > 0 {
		p.add(opening + inside.String() + closing)
	}
	return added
}
