package analyzer

import (
	"strings"

	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/internal/logscan"
	"example.com/culprit/analyzer/internal/rank"
	"example.com/culprit/analyzer/internal/steps"
)

const (
	maxExtractBytes  = 256 << 10
	maxExtractCauses = 20
)

// Extract is [Options.Extract] with the default options.
func Extract(text string) []Failure { return Options{}.Extract(text) }

// Extract returns the failures quoted in a text such as an issue, which need
// not be a whole log nor say that anything failed. Parsed failures come first,
// in the order of the text. Prose gives none. A quotation proves nothing about a
// run, so the failures have no Items and are Incomplete. Of the options, only
// Redactor and Warn apply.
func (o Options) Extract(text string) []Failure {
	if len(text) > maxExtractBytes {
		o.warnf("text has %d bytes; only the first %d were searched for failures", len(text), maxExtractBytes)
		text = text[:maxExtractBytes]
		// A partial last line could end in part of a secret. A longer one is truncated before that.
		if end := strings.LastIndexByte(text, '\n'); len(text)-end <= 2*logscan.MaxLineBytes {
			text = text[:end+1]
		}
	}
	causes := findQuotedCauses(steps.ParseQuoted(text, o.Redactor), maxExtractCauses+1)
	if len(causes) > maxExtractCauses {
		o.warnf("text quotes more than %[1]d different errors; only the first %[1]d were extracted", maxExtractCauses)
		causes = causes[:maxExtractCauses]
	}
	failures := describeCauses(causes, o)
	markIncomplete(failures)
	return failures
}

// findQuotedCauses returns a cause for each different error in a quoted text, up to limit.
func findQuotedCauses(step *steps.Step, limit int) []*cause {
	var causes []*cause
	parsed := make([]bool, len(step.Lines))
	seen := map[steps.TemplateHash]bool{}
	add := func(headline int, f *format.Finding, message string) {
		if template := steps.HashTemplate(message); !seen[template] && len(causes) < limit {
			seen[template] = true
			causes = append(causes, &cause{step: step, headline: headline, finding: f})
		}
	}
	for i := range step.Findings {
		f := &step.Findings[i]
		if !f.Summary || len(f.Tests) > 0 {
			add(f.Headline, f, f.Message)
		}
		for line := f.Start; line < f.End; line++ {
			parsed[line] = true
		}
	}
	for i := range step.Lines {
		if text := step.Lines[i].Text; !parsed[i] && len(causes) < limit && rank.ReportsError(text) {
			add(i, nil, text)
		}
	}
	return causes
}
