package render

import (
	"bytes"
	_ "embed"
	"fmt"
	"html"
	"html/template"
	"strings"
	"sync"

	"example.com/culprit/action/internal/report"
)

//go:embed page.html
var pageSource string

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Parse(pageSource))
})

// markup escapes every part of an entry itself, so what it returns is safe as HTML.
var markup = style{
	prose: func(s string, limit int) string { return html.EscapeString(Line(s, limit)) },
	code:  func(s string, limit int) string { return "<code>" + html.EscapeString(Line(s, limit)) + "</code>" },
	link: func(label, rawURL string) string {
		u, ok := parseWebURL(rawURL)
		if !ok {
			return label
		}
		return `<a href="` + html.EscapeString(u.String()) + `">` + label + "</a>"
	},
}

// A pageEntry is one cause on the page.
type pageEntry struct {
	Number               int
	Title, Facts, Advice template.HTML
	Explanation, Jobs    []template.HTML
	Excerpt, Trace       string
	Suspects             []pageSuspect
}

type pageSuspect struct {
	Sentence template.HTML
	Diff     string
}

// HTML writes the report on a run as one page that needs no other file. It has no
// script, and is legible without its styles, which Jenkins blocks by default.
func HTML(r *report.Report, run, rawURL string) ([]byte, error) {
	var entries []pageEntry
	withWorkflow := hasSeveralWorkflows(r)
	for i := range r.Failures {
		entries = append(entries, newPageEntry(i+1, &r.Failures[i], withWorkflow))
	}
	var warnings []string
	for _, warning := range r.Warnings {
		warnings = append(warnings, Line(warning, maxSentenceLength))
	}
	var page bytes.Buffer
	err := pageTemplate().Execute(&page, map[string]any{
		"Heading": formatHeading(r), "Run": Line(run, maxLineLength),
		"RunLink": template.HTML(markup.link(markup.prose(run, maxLineLength), rawURL)),
		"Entries": entries, "Many": len(entries) > maxExpandedCauses, "Warnings": warnings,
	})
	if err != nil {
		return nil, fmt.Errorf("write the page: %w", err)
	}
	return page.Bytes(), nil
}

func newPageEntry(number int, f *report.Failure, withWorkflow bool) pageEntry {
	entry := pageEntry{
		Number:  number,
		Title:   template.HTML(markup.formatTitle(f) + markup.formatVerdict(f)),
		Facts:   template.HTML(markup.formatJobs(f, withWorkflow)),
		Advice:  template.HTML(strings.Join(markup.formatAdvice(f), " ")),
		Excerpt: strings.Join(selectExcerpt(f, maxExcerptLines), "\n"),
		Trace:   strings.Join(selectTrace(f, maxExcerptLines), "\n"),
	}
	if len(f.Jobs) > 0 && f.Jobs[0].URL != "" {
		entry.Facts += template.HTML(" · " + markup.link("log", f.Jobs[0].URL))
	}
	for _, suspect := range selectTextSuspects(f) {
		sentence := template.HTML(markup.formatSuspect(suspect))
		entry.Suspects = append(entry.Suspects, pageSuspect{
			Sentence: sentence,
			Diff:     strings.Join(selectDiffLines(suspect), "\n"),
		})
	}
	for line := range strings.Lines(markup.formatExplanation(f.Explanation, "")) {
		entry.Explanation = append(entry.Explanation, template.HTML(line))
	}
	if len(f.Jobs) > 1 {
		for _, job := range f.Jobs {
			entry.Jobs = append(entry.Jobs, template.HTML(markup.link(markup.prose(job.Name, maxLineLength), job.URL)))
		}
	}
	return entry
}
