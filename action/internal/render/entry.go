// Package render writes a report as Markdown, plain text, HTML or JSON. Everything
// in a report is untrusted, and stays text in each of them.
package render

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer/format"
	"example.com/culprit/retrieval"
)

// Lengths in bytes, and numbers of lines and names, that keep a cause readable.
const (
	maxTitleLength    = 110
	maxNameLength     = 80
	maxLineLength     = 240
	maxSentenceLength = 400
	maxEvidence       = 4
	maxNamedJobs      = 2
	maxExcerptLines   = 12
	maxTraceLines     = 60
)

// A style is how one output format marks up the parts of an entry.
type style struct {
	prose, code func(s string, limit int) string
	link        func(label, rawURL string) string
}

// formatHeading counts a report's causes and jobs.
func formatHeading(r *report.Report) string {
	switch {
	case r.HasOnlyIgnoredJobs():
		return "No failure but in " + pluralize(r.IgnoredJobCount, "ignored job")
	case len(r.Failures) == 0 && len(r.Warnings) > 0:
		return "No failure found in what could be read"
	case len(r.Failures) == 0:
		return "No failure found"
	}
	if conclusion := formatConclusion(r.Failures); conclusion != "" {
		return conclusion
	}
	return fmt.Sprintf("%s behind %s", pluralize(len(r.Failures), "cause"), pluralize(r.CountJobs(), "failed job"))
}

// formatConclusion says what the change's author has to do, or is empty if that is unknown.
func formatConclusion(failures []report.Failure) string {
	var scope string
	var blamedCount, clearedCount int
	for _, f := range failures {
		scope = cmp.Or(scope, escapeProse(f.Verdict.Scope, maxNameLength))
		if f.Verdict.Class == report.Change {
			blamedCount++
		} else if f.Verdict.Class.ClearsChange() {
			clearedCount++
		}
	}
	total := pluralize(len(failures), "failure")
	if blamedCount < len(failures) {
		total = fmt.Sprintf("%d of %s", blamedCount, total)
	}
	if blamedCount+clearedCount < len(failures) {
		total = "At least " + total
	}
	switch {
	case scope == "":
		return ""
	case clearedCount == len(failures):
		return pluralize(clearedCount, "failure") + ", not caused by " + scope
	case blamedCount == 1:
		return total + " needs a fix in " + scope
	case blamedCount > 1:
		return total + " need a fix in " + scope
	}
	return ""
}

func pluralize(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// formatTitle names the failed test, or else says what went wrong.
func (s style) formatTitle(f *report.Failure) string {
	switch {
	case len(f.Tests) == 1:
		return s.code(shortenTestName(f.Tests[0]), maxTitleLength) + " failed"
	case len(f.Tests) > 1:
		others := pluralize(max(f.Count, len(f.Tests))-1, "other test")
		return s.code(shortenTestName(f.Tests[0]), maxTitleLength) + " and " + others + " failed"
	case f.HeadlineLine == 0 && f.ErrorType == "", f.Generic:
		// The CI's words or culprit's, not a tool's.
		return s.prose(f.Headline, maxTitleLength)
	case f.Count > 1:
		return fmt.Sprintf("%s and %d more", s.code(f.Headline, maxTitleLength), f.Count-1)
	}
	return s.code(f.Headline, maxTitleLength)
}

// selectExcerpt returns at most limit lines, and none where the title has said it all.
func selectExcerpt(f *report.Failure, limit int) []string {
	if len(f.Tests) == 0 && len(f.Headline) <= maxTitleLength && strings.TrimSpace(f.Excerpt) == f.Headline {
		return nil
	}
	return selectLines(f.Excerpt, f.Headline, limit)
}

// shortenTestName drops the file from a name such as tests/test_money.py::test_refund.
func shortenTestName(name string) string {
	if file, test, ok := strings.Cut(name, "::"); ok && test != "" && strings.ContainsAny(file, "/.") {
		return test
	}
	return name
}

// formatJobs names the first few jobs of a failure, and its step when that is all
// there is to go by.
func (s style) formatJobs(f *report.Failure, withWorkflow bool) string {
	var names []string
	for _, job := range f.Jobs[:min(len(f.Jobs), maxNamedJobs)] {
		name := job.Name
		if withWorkflow && job.Workflow != "" && job.Workflow != name {
			name = job.Workflow + " / " + name
		}
		names = append(names, s.prose(name, maxNameLength))
	}
	list := strings.Join(names, ", ")
	if more := len(f.Jobs) - len(names); more > 0 {
		list += fmt.Sprintf(" +%d", more)
	}
	if f.Generic && len(f.Jobs) > 0 && f.Jobs[0].Step != "" {
		list += " · step " + s.code(f.Jobs[0].Step, maxNameLength)
	}
	return list
}

func hasSeveralWorkflows(r *report.Report) bool {
	workflows := map[string]bool{}
	for _, f := range r.Failures {
		for _, job := range f.Jobs {
			workflows[job.Workflow] = true
		}
	}
	return len(workflows) > 1
}

// formatAdvice is what follows the excerpt: where it happened, who has seen it
// before, and one next step.
func (s style) formatAdvice(f *report.Failure) []string {
	var sentences []string
	if f.MaskedTextURL != "" && f.ErrorType != "" && len(f.Tests) > 0 {
		sentences = append(sentences, "Error: "+s.code(f.ErrorType, maxNameLength)+".")
	}
	_, hasLikelyCause := f.GetLikelyCause()
	if frame, ok := f.Location(); ok && !hasLikelyCause && !strings.Contains(f.Excerpt, frame.File) {
		location := frame.File
		if frame.Line > 0 {
			location += fmt.Sprintf(":%d", frame.Line)
		}
		sentences = append(sentences, "At "+s.code(location, maxLineLength)+".")
	}
	for _, evidence := range f.Verdict.Evidence[:min(len(f.Verdict.Evidence), maxEvidence)] {
		sentences = append(sentences, s.formatEvidence(evidence))
	}
	if match, ok := f.GetKnownIssue(); ok {
		sentences = append(sentences, s.formatKnownIssue(match))
	}
	if f.Hint != nil {
		sentences = append(sentences, s.link("Team hint", f.Hint.URL)+": "+s.formatCodeSpans(f.Hint.Say))
	}
	switch {
	case f.MaskedTextURL != "":
		sentences = append(sentences,
			"The text may hold secrets, so read it on the "+s.link("run's page", f.MaskedTextURL)+".")
	case f.Hint != nil:
		// The team knows the next step best.
	case f.Verdict.Advice != "":
		sentences = append(sentences, s.prose(f.Verdict.Advice, maxLineLength))
	case f.Remedy != "":
		sentences = append(sentences, "Fix: "+s.code(f.Remedy, maxLineLength)+".")
	case f.Kind != format.Infrastructure && f.Command != "" && len(f.Command) <= maxLineLength &&
		!strings.Contains(f.Command, "\n"):
		sentences = append(sentences, "Reproduce: "+s.code(f.Command, maxLineLength)+".")
	}
	return sentences
}

// formatEvidence links the part of the sentence that names the proof.
func (s style) formatEvidence(e report.Evidence) string {
	before, after, labelled := strings.Cut(e.Text, e.Label)
	if !labelled || e.Label == "" {
		return s.link(s.prose(e.Text, maxSentenceLength), e.URL)
	}
	sentence := s.prose(before, maxSentenceLength)
	if strings.HasSuffix(before, " ") {
		sentence += " "
	}
	sentence += s.link(s.prose(e.Label, maxLineLength), e.URL)
	if strings.HasPrefix(after, " ") {
		sentence += " "
	}
	return sentence + s.prose(after, maxSentenceLength)
}

// formatVerdict is the part of an entry's first line that says whose fault it is.
func (s style) formatVerdict(f *report.Failure) string {
	if f.Verdict.Summary == "" {
		return ""
	}
	return " · " + s.prose(f.Verdict.Summary, maxNameLength)
}

func (s style) formatKnownIssue(match retrieval.Match) string {
	lead := "Known issue"
	switch match.Kind {
	case retrieval.Doc:
		lead = "In the docs"
	case retrieval.PullRequest:
		lead = "Seen in"
	}
	sentence := lead + ": " + s.link(s.prose(match.Title, maxTitleLength), match.URL)
	if match.State != "" {
		sentence += " (" + s.prose(match.State, maxNameLength) + ")"
	}
	return sentence + "."
}

// selectLines returns at most limit sanitized lines of text. A cut keeps the line that
// holds headline, and what surrounds it.
func selectLines(text, headline string, limit int) []string {
	text = strings.Trim(Sanitize(text), "\n")
	if strings.TrimSpace(text) == "" {
		return nil
	}
	lines := strings.Split(text, "\n")
	start := 0
	if at := strings.Index(text, Sanitize(headline)); at > 0 {
		line := strings.Count(text[:at], "\n")
		start = max(0, min(line-limit*2/3, len(lines)-limit))
	}
	end := min(start+limit, len(lines))
	var shown []string
	if start > 0 {
		shown = append(shown, "…")
	}
	for _, line := range lines[start:end] {
		shown = append(shown, truncate(line, maxLineLength))
	}
	if end < len(lines) {
		shown = append(shown, "…")
	}
	return shown
}
