package extract

import (
	"context"
	"slices"
	"strings"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer"
)

// markUnmaskedText sets IsUnmasked on each failure from an unmasked log or a test
// report, unless the job's masked console has the same text. A failure from a masked
// log loses the parameters of the tests that only a report names.
func markUnmaskedText(ctx context.Context, job *ci.Job, failures []report.Failure, logFailures []analyzer.Failure) {
	isInLog := map[string]bool{}
	for _, failure := range logFailures {
		for _, test := range failure.Tests {
			isInLog[test] = !job.IsUnmasked
		}
	}
	for i := range failures {
		failure := &failures[i]
		isFromReport := failure.HeadlineLine == 0
		if (job.IsUnmasked || isFromReport) && !isOnConsole(ctx, job.Console, &failure.Failure) {
			failure.IsUnmasked = true
		} else if job.IsUnmasked || job.Reports != nil {
			failure.Tests = trimUnmaskedTests(failure.Tests, isInLog)
		}
	}
}

func trimUnmaskedTests(tests []string, isMasked map[string]bool) []string {
	var masked, unmasked []string
	for _, test := range tests {
		if isMasked[test] {
			masked = append(masked, test)
		} else {
			unmasked = append(unmasked, test)
		}
	}
	return append(append([]string{}, masked...), report.TrimTestNames(unmasked)...)
}

// isOnConsole reports whether the masked console holds all that a comment would quote of failure.
func isOnConsole(ctx context.Context, console ci.Opener, failure *analyzer.Failure) bool {
	if console == nil {
		return false
	}
	text := failure.Excerpt + "\n" + failure.Trace
	for word := range strings.FieldsSeq(failure.Headline + " " + failure.Command + " " + failure.Remedy) {
		if !strings.Contains(text, word) {
			return false
		}
	}
	log, err := console(ctx)
	if err != nil {
		return false
	}
	defer log.Close()
	lines := strings.Split(text, "\n")
	isPrinted, err := analyzer.FindPrintedLines(log, lines)
	return err == nil && !slices.ContainsFunc(lines, func(line string) bool { return !isPrinted[line] })
}
