package report

import (
	"fmt"
	"regexp"
	"slices"

	"example.com/culprit/analyzer"
	"example.com/culprit/analyzer/format"
)

var errorTypePattern = regexp.MustCompile(`^[A-Za-z][\w.:/@\\-]{0,80}$`)

// ToPublic returns the report as a comment may show it. Unmasked text may hold
// secrets that no rule detects, so it is withheld, with a link to maskedTextURL.
// Warnings are omitted too, since they can name private hosts.
func (r *Report) ToPublic(maskedTextURL string) Report {
	public := Report{Version: r.Version, Failures: slices.Clone(r.Failures), IgnoredJobCount: r.IgnoredJobCount}
	for i, failure := range public.Failures {
		if failure.IsUnmasked {
			public.Failures[i] = failure.WithholdText()
			public.Failures[i].MaskedTextURL = maskedTextURL
		}
	}
	return public
}

// MarkLogsPrivate returns the report with all text from logs treated as unmasked,
// step names included.
func (r *Report) MarkLogsPrivate() Report {
	private := *r
	private.Failures = slices.Clone(r.Failures)
	for i := range private.Failures {
		failure := &private.Failures[i]
		failure.IsUnmasked = true
		failure.Jobs = slices.Clone(failure.Jobs)
		for j := range failure.Jobs {
			failure.Jobs[j].Step = ""
		}
	}
	return private
}

// WithholdText returns the failure with nothing from its log but test names without
// their parameters, the error type and the location.
func (f Failure) WithholdText() Failure {
	f.Failure = withholdLogText(&f.Failure)
	f.Explanation = nil
	// A reason can reveal which of the diff's words the log has.
	f.Suspects = slices.Clone(f.Suspects)
	for i := range f.Suspects {
		f.Suspects[i].Reason = ""
	}
	f.IsUnmasked = false
	quotesLog := func(evidence Evidence) bool { return evidence.QuotesLog }
	f.Verdict.Evidence = slices.DeleteFunc(slices.Clone(f.Verdict.Evidence), quotesLog)
	return f
}

func withholdLogText(f *analyzer.Failure) analyzer.Failure {
	safe := analyzer.Failure{Kind: f.Kind, Count: f.Count, Headline: "A step failed", Tests: TrimTestNames(f.Tests)}
	if errorTypePattern.MatchString(f.ErrorType) {
		safe.ErrorType = f.ErrorType
		safe.Headline = f.ErrorType
	}
	if frame, ok := f.Location(); ok {
		safe.Frames = []format.Frame{{File: frame.File, Line: frame.Line}}
	}
	safe.Generic = f.Generic || len(safe.Tests)+len(safe.Frames) == 0
	// The real fingerprint is a hash of the text, against which a weak password could be guessed.
	safe.Fingerprint = fmt.Sprint(safe.Headline, safe.Tests[:min(len(safe.Tests), 1)], safe.Frames)
	return safe
}

// TrimTestNames returns the distinct names of tests without their run-time values.
func TrimTestNames(tests []string) []string {
	var names []string
	for _, test := range tests {
		name := analyzer.TrimTestParameters(test)
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
