package llm_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/culprit/action/internal/diff"
	"example.com/culprit/action/internal/llm"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer/format"
	"example.com/culprit/internal/chattest"
	"example.com/culprit/retrieval"
)

const (
	apiKey = "sesame-4711"
	// validAnswer has one sentence that is not grounded in the report of newReport.
	validAnswer = "`refund` rounds down. It prints `overflow`.\n1. Round half up."
)

var validResponse = chattest.NewAnswerHandler(validAnswer)

func newReport() *report.Report {
	return &report.Report{
		Failures: []report.Failure{{
			Headline: "AssertionError: a cent short",
			Excerpt:  "E   AssertionError: a cent short",
			Tests:    []string{"test_refund"},
			Frames:   []format.Frame{{File: "src/money.py", Line: 41}},
			Suspects: []report.Suspect{{File: "src/money.py", Line: 41}},
			Verdict:  report.Verdict{Class: report.Unknown},
			Matches: []retrieval.Match{
				{Title: "Rounding", URL: "https://docs.example.com/rounding", Passage: "Amounts round half up."},
			},
		}},
		Diff: []diff.File{
			{Path: "README.md", Patch: "@@ -1 +1 @@\n-A shop\n+The shop\n"},
			{
				Path:  "src/money.py",
				Patch: "@@ -40,2 +40,2 @@\n def refund(total):\n-    return round(total)\n+    return int(total)\n",
			},
		},
	}
}

func newEndpoint(url string) llm.Endpoint {
	return llm.Endpoint{URL: url, Model: "small", Key: apiKey, Timeout: time.Minute}
}

func newClient(t *testing.T, endpoint llm.Endpoint) *llm.Client {
	t.Helper()
	client, err := llm.New(endpoint)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func explainReport(t *testing.T, url string, r *report.Report) *report.Report {
	t.Helper()
	newClient(t, newEndpoint(url)).ExplainReport(t.Context(), r, nil)
	return r
}

func assertExplained(t *testing.T, r *report.Report) {
	t.Helper()
	expected := &report.Explanation{Model: "small", Cause: "`refund` rounds down.", Steps: []string{"Round half up."}}
	if diff := cmp.Diff(expected, r.Failures[0].Explanation); diff != "" {
		t.Errorf("explanation (-expected +got):\n%s", diff)
	}
	if len(r.Warnings) > 0 {
		t.Errorf("got warnings %q, expected none", r.Warnings)
	}
}

func assertOnlyWarning(t *testing.T, r *report.Report, expected string) {
	t.Helper()
	if explanation := r.Failures[0].Explanation; explanation != nil {
		t.Errorf("got explanation %+v, expected none", explanation)
	}
	if len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], expected) {
		t.Errorf("got warnings %q, expected one containing %q", r.Warnings, expected)
	}
}

func assertRequestCount(t *testing.T, server *chattest.Server, expected int) {
	t.Helper()
	if got := len(server.Requests()); got != expected {
		t.Fatalf("got %d requests, expected %d", got, expected)
	}
}

func assertContains(t *testing.T, text string, substrings ...string) {
	t.Helper()
	for _, substring := range substrings {
		if !strings.Contains(text, substring) {
			t.Errorf("expected %q, got:\n%s", substring, text)
		}
	}
}

func assertNotContains(t *testing.T, text string, substrings ...string) {
	t.Helper()
	for _, substring := range substrings {
		if strings.Contains(text, substring) {
			t.Errorf("expected no %q, got:\n%s", substring, text)
		}
	}
}
