package report_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer"
	"example.com/culprit/analyzer/format"
)

func TestToPublicKeepsOnlyNamesOfUnmaskedText(t *testing.T) {
	const secret = "open sesame"
	unmasked := analyzer.Failure{
		Kind:        format.Test,
		Headline:    secret,
		Excerpt:     secret,
		Trace:       secret,
		Remedy:      secret,
		Command:     secret,
		ErrorType:   secret,
		Fingerprint: secret,
		Tests:       []string{"test_login[" + secret + "]", "test_login[guest]", "TestLogin/password=" + secret},
		Frames:      []format.Frame{{File: "auth.py", Line: 3, Function: secret}},
	}
	r := report.Report{Warnings: []string{secret}, Failures: []report.Failure{{Failure: unmasked, IsUnmasked: true}}}
	withheld := analyzer.Failure{
		Kind:        format.Test,
		Headline:    "A step failed",
		Tests:       []string{"test_login", "TestLogin"},
		Frames:      []format.Frame{{File: "auth.py", Line: 3}},
		Fingerprint: "A step failed[test_login] [{auth.py 3  false}]",
	}
	expected := report.Report{Failures: []report.Failure{{Failure: withheld, MaskedTextURL: "summary"}}}
	if difference := cmp.Diff(expected, r.ToPublic("summary")); difference != "" {
		t.Errorf("(-expected +got):\n%s", difference)
	}
	if r.Failures[0].Excerpt != secret {
		t.Error("the original report was modified")
	}
}
