package render_test

import (
	"strings"
	"testing"

	"example.com/culprit/action/internal/render"
	"example.com/culprit/action/internal/report"
)

func TestHeadingStatesWhatNeedsAFix(t *testing.T) {
	for expected, classes := range map[string][]report.Class{
		"1 failure needs a fix in this PR":                {report.Change},
		"2 failures need a fix in this PR":                {report.Change, report.Change},
		"1 of 2 failures needs a fix in this PR":          {report.Change, report.Flaky},
		"At least 1 of 2 failures needs a fix in this PR": {report.Change, report.Unknown},
		"2 failures, not caused by this PR":               {report.Base, report.Flaky},
		"2 causes behind 1 failed job":                    {report.Unknown, report.Flaky},
	} {
		var r report.Report
		for _, class := range classes {
			verdict := report.Verdict{Class: class, Scope: "this PR"}
			r.Failures = append(r.Failures, report.Failure{Verdict: verdict, Jobs: []report.JobRef{{Name: "test"}}})
		}
		if heading, _, _ := strings.Cut(render.Text(&r), "\n"); heading != expected {
			t.Errorf("heading for %v is %q, expected %q", classes, heading, expected)
		}
	}
}
