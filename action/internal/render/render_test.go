package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/culprit/action/internal/render"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer/format"
	"example.com/culprit/retrieval"
)

const maxMarkdownSize = 40 << 10

func newSampleReport() *report.Report {
	jobs := []report.JobRef{
		{Name: "test (3.11)", URL: "https://ci.example/1"}, {Name: "test (3.12)"}, {Name: "test (3.13)"},
	}
	return &report.Report{Failures: []report.Failure{{
		Headline:     "AssertionError: a cent short",
		HeadlineLine: 12,
		Excerpt:      "E   AssertionError: a cent short",
		Trace:        "def test_refund():\nE   AssertionError: a cent short",
		Command:      "pytest",
		Tests:        []string{"tests/test_money.py::test_refund"},
		Frames:       []format.Frame{{File: "decimal.py", Line: 9, Dependency: true}, {File: "src/money.py", Line: 41}},
		Jobs:         jobs,
		Matches: []retrieval.Match{
			{Title: "Refunds round down", URL: "https://github.com/acme/shop/issues/3", State: "open", Confident: true},
			{Title: "Low-confidence match"},
		},
	}, {
		Headline:     "missing go.sum entry",
		HeadlineLine: 3,
		Excerpt:      "missing go.sum entry",
		Remedy:       "go mod tidy",
		Command:      "go build",
		Jobs:         []report.JobRef{{Name: "cart"}},
	}}, Warnings: []string{"docs: the log has expired"}}
}

func TestMarkdown(t *testing.T) {
	expected := strings.ReplaceAll(`### 2 causes behind 4 failed jobs

**1. 'test_refund' failed** · test (3.11), test (3.12) +1 · [log](https://ci.example/1)
'''
E   AssertionError: a cent short
'''
At 'src/money.py:41'. Known issue: [Refunds round down](https://redirect.github.com/acme/shop/issues/3) (open). Reproduce: 'pytest'.

**2. 'missing go.sum entry'** · cart
Fix: 'go mod tidy'.

<details><summary>Full traces</summary>

**1.**
'''
def test_refund():
E   AssertionError: a cent short
'''

</details>

> ⚠️ docs: the log has expired
`, "'", "`")
	if diff := cmp.Diff(expected, render.Markdown(newSampleReport(), maxMarkdownSize)); diff != "" {
		t.Error(diff)
	}
}

func TestText(t *testing.T) {
	expected := `2 causes behind 4 failed jobs

1. test_refund failed
   in test (3.11), test (3.12) +1, line 12
   | E   AssertionError: a cent short
   At src/money.py:41
   Known issue: Refunds round down <https://github.com/acme/shop/issues/3> (open)
   Reproduce: pytest

2. missing go.sum entry
   in cart, line 3
   Fix: go mod tidy
`
	if diff := cmp.Diff(expected, render.Text(newSampleReport())); diff != "" {
		t.Error(diff)
	}
}

func TestMarkdownCollapsesLaterCausesAndKeepsHeadlines(t *testing.T) {
	r := &report.Report{}
	for i := range 40 {
		headline := fmt.Sprintf("error %d: broken", i)
		excerpt := strings.Repeat("before\n", 20) + headline + strings.Repeat("\nafter", 20)
		r.Failures = append(r.Failures, report.Failure{Headline: headline, HeadlineLine: 1, Excerpt: excerpt})
	}
	expanded, collapsed, _ := strings.Cut(render.Markdown(r, maxMarkdownSize), "<details><summary>37 more causes")
	if lineCount := strings.Count(expanded, "\n"); lineCount > 40 {
		t.Errorf("got %d expanded lines, expected at most 40", lineCount)
	}
	if !strings.Contains(expanded, "before\nerror 2: broken\nafter") || !strings.Contains(collapsed, "**40. ") {
		t.Errorf("missing cause 3 or 40 in:\n%s%s", expanded, collapsed)
	}
}

func TestIssuesAreLinkedWithoutBacklink(t *testing.T) {
	for url, expected := range map[string]string{
		"https://github.com/a/b/pull/4#issuecomment-1": "(https://redirect.github.com/a/b/pull/4#issuecomment-1)",
		"https://WWW.github.com/a/b/issues/4":          "(https://redirect.github.com/a/b/issues/4)",
		"https://git.example.com/a/b/issues/4":         "(https://git.example.com/a/b/issues?q=4)",
		"https://acme.ghe.com/a/b/pull/4":              "(https://acme.ghe.com/a/b/pulls?q=4)",
		"https://wiki.example.com/Go_(language)":       "(https://wiki.example.com/Go_%28language%29)",
		"https://wiki.example.com/?a\u2028b":           "(https://wiki.example.com/?a%E2%80%A8b)",
		"javascript:alert(1)":                          "Known issue: Refunds round down (open)",
	} {
		r := newSampleReport()
		r.Failures[0].Matches[0].URL = url
		if markdown := render.Markdown(r, maxMarkdownSize); !strings.Contains(markdown, expected) {
			t.Errorf("%s: expected %s in\n%s", url, expected, markdown)
		}
	}
}
