package analyzer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/internal/logscan"
	"example.com/culprit/analyzer/internal/normalize"
	"example.com/culprit/analyzer/internal/rank"
	"example.com/culprit/analyzer/internal/steps"
	"example.com/culprit/analyzer/redact"
)

const (
	maxHeadlineBytes = 300
	maxFrames        = 40
	maxTests         = 1000
)

// describeCauses returns the failure of each cause, and warns of the limits that shorten it.
func describeCauses(causes []*cause, opts Options) []Failure {
	var failures []Failure
	for _, c := range causes {
		failure := c.buildFailure(opts.Redactor)
		if failure.Incomplete {
			opts.warnOfTestLimit()
		}
		if line := c.getHeadlineLine(); line.Overflow != "" || line.Truncated {
			opts.warnf("line %d is longer than %d bytes; its end is not shown", line.Number, logscan.MaxLineBytes)
		}
		failures = append(failures, failure)
	}
	return failures
}

// buildFailure returns the redacted description of the cause, without items.
func (c *cause) buildFailure(redactor *redact.Redactor) Failure {
	line := c.getHeadlineLine()
	excerpt := c.selectExcerpt()
	shown := c.selectShownLines(excerpt)
	f := c.describeError(excerpt, shown)
	f.Tests, f.Incomplete = c.listTests()
	f.Remedy = c.findRemedy(shown)
	f.Command = c.findCommand()
	f.Step = cmp.Or(c.step.Title, line.Stage)
	f.Time, _ = time.Parse(time.RFC3339Nano, line.Timestamp) // Zero when the log has no times.
	if c.hasMixedErrors() {
		f.Headline = overflowHeadline
		f.ErrorType = ""
		f.Frames = []format.Frame{}
		f.Remedy = ""
		f.Trace = ""
		f.Generic = len(f.Tests) == 0
	}
	if c.recovered {
		f.Kind = format.Other
	}
	f.Count = c.countFailures(len(f.Tests))
	f.redactAndFingerprint(redactor)
	return f
}

// describeError returns the unredacted fields that show the error itself.
func (c *cause) describeError(excerpt, shown []*steps.Line) Failure {
	line := c.getHeadlineLine()
	f := Failure{
		Kind: format.Other, Headline: strings.TrimSpace(line.Text), HeadlineLine: line.Number,
		Lines: mergeLineRanges(shown), Excerpt: joinDedented(excerpt), Trace: joinDedented(c.selectTrace(shown)),
		Frames: c.selectFrames(excerpt), Generic: c.generic,
	}
	switch {
	case c.finding != nil && !c.generic:
		f.Kind = c.finding.Kind
		f.Headline = cmp.Or(c.finding.Message, f.Headline)
		f.ErrorType = c.finding.ErrorType
	case !c.generic && c.isListedByFormatter(f.Headline):
		f.Kind = format.Lint
		f.Frames = []format.Frame{{File: normalize.RelativePath(f.Headline)}}
		f.Headline += " is not formatted"
	default:
		f.ErrorType = rank.FindExceptionName(f.Headline)
		f.Headline = rank.CleanMessage(f.Headline)
	}
	if strings.HasSuffix(f.Headline, ":") && !strings.Contains(f.Headline, ". ") && !c.generic {
		f.Headline += c.getHeadlineContinuation(excerpt)
	}
	if f.Trace == f.Excerpt {
		f.Trace = ""
	}
	return f
}

// getHeadlineContinuation returns the message or the first item that follows the headline's colon, after a space.
func (c *cause) getHeadlineContinuation(excerpt []*steps.Line) string {
	next := c.findNextNonBlank(c.headline)
	if !slices.Contains(excerpt, next) {
		return ""
	}
	text := strings.TrimSpace(next.Text)
	if strings.HasPrefix(text, "at ") || strings.HasPrefix(text, "[ERROR]") {
		return ""
	}
	return " " + text
}

// fileListingFormatter is a command that prints nothing but the names of the files that it would change.
var fileListingFormatter = regexp.MustCompile(`\b(?:(?:gofmt|gofumpt|goimports|shfmt|prettier)\b[^|;&]* (?:-l|` +
	`--list-different)|(?:terraform|tofu) fmt\b[^|;&]* -check)\b`)

// isListedByFormatter reports whether headline is the name of a file that such a command printed.
func (c *cause) isListedByFormatter(headline string) bool {
	if strings.Contains(headline, " ") || !strings.Contains(headline, ".") {
		return false
	}
	return fileListingFormatter.MatchString(c.getHeadlineLine().Command) ||
		slices.ContainsFunc(c.step.Script, fileListingFormatter.MatchString)
}

// redactAndFingerprint redacts the failure's text, and only then cuts and fingerprints it.
func (f *Failure) redactAndFingerprint(redactor *redact.Redactor) {
	// The copy releases the text of the whole step.
	f.replaceTexts(func(text string) string { return strings.Clone(redactor.Redact(text)) })
	f.Fingerprint = f.computeFingerprint()
	f.Headline = stripCheckoutRoot(f.Headline)
	f.Excerpt = stripCheckoutRoot(f.Excerpt)
	f.Trace = stripCheckoutRoot(f.Trace)
	if len(f.Headline) > maxHeadlineBytes {
		f.Headline = strings.ToValidUTF8(f.Headline[:maxHeadlineBytes], "") + "…"
	}
}

// replaceTexts applies replace to each non-empty text that comes from the log, in place.
func (f *Failure) replaceTexts(replace func(string) string) {
	texts := []*string{&f.Headline, &f.Excerpt, &f.Trace, &f.ErrorType, &f.Remedy, &f.Command, &f.Step}
	for i := range f.Tests {
		texts = append(texts, &f.Tests[i])
	}
	for i := range f.Frames {
		texts = append(texts, &f.Frames[i].File, &f.Frames[i].Function)
	}
	for _, text := range texts {
		if *text != "" {
			*text = replace(*text)
		}
	}
}

// countFailures returns the number of failures with this cause, including those on dropped lines.
func (c *cause) countFailures(tests int) int {
	// Build tools print a diagnostic again in their summary.
	type identity struct {
		message  string
		location format.Frame
	}
	distinct := map[identity]bool{}
	templates := map[steps.TemplateHash]bool{c.getHeadlineLine().Template: true}
	for _, f := range c.listFindings() {
		if !f.Summary {
			distinct[identity{f.Message, findProjectFrame(f.Frames)}] = true
			templates[c.step.Lines[f.Headline].Template] = true
		}
	}
	droppedCount := 0
	for template := range templates {
		droppedCount += c.step.DroppedCounts[template]
	}
	if droppedCount > 0 {
		// The step was sampled, so count lines rather than findings.
		for i := range c.step.Lines {
			if templates[c.step.Lines[i].Template] {
				droppedCount++
			}
		}
	}
	return max(cmp.Or(tests, len(distinct)), droppedCount, 1)
}
