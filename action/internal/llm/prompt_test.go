package llm_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"example.com/culprit/action/internal/diff"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/action/internal/trust"
	"example.com/culprit/analyzer/redact"
	"example.com/culprit/internal/chattest"
	"example.com/culprit/retrieval"
)

func capturePrompt(t *testing.T, r *report.Report) string {
	t.Helper()
	server := chattest.New(t, validResponse)
	explainReport(t, server.URL, r)
	return server.Requests()[0].Prompt
}

func TestPromptHasRelatedChangeAndDocuments(t *testing.T) {
	r := newReport()
	r.Failures[0].Excerpt += "\nImportError: numpy is too old"
	newFilePatch := "@@ -0,0 +1,81 @@\n" + strings.Repeat("+far\n", 20) + strings.Repeat("+\n", 20) +
		"+at_the_frame\n" + strings.Repeat("+\n", 40)
	r.Diff = append(r.Diff,
		diff.File{Path: "requirements.txt", Patch: "@@ -1 +1 @@\n-numpy==2.4\n+numpy==1.0\n"},
		diff.File{Path: "new/money.py", Patch: newFilePatch},
	)
	r.Failures[0].Suspects = append(r.Failures[0].Suspects,
		report.Suspect{File: "requirements.txt", Line: 1},
		report.Suspect{File: "new/money.py", Line: 41},
	)
	prompt := capturePrompt(t, r)
	assertContains(t, prompt,
		"test_refund", "src/money.py:41", "a cent short", "Amounts round half up.", "https://docs.example.com/rounding",
		" def refund(total):\n-    return round(total)\n+    return int(total)\n", "+at_the_frame", "+numpy==1.0",
	)
	assertNotContains(t, prompt, "The shop", "+far")
}

func TestPromptHasNoSecretOrPrivateDocument(t *testing.T) {
	token := "ghp_" + "Zk3mQ8vN1xR7tY5wB2cD9fG4hJ6lP0sA3eU8"
	keyLine := "MIIEowIBAAKCAQEAx7Qm3kZp9vT2bN8cR4yW6uH1jL5sD0fG7aE3iO9qX2zV8nB4"
	r := newReport()
	failure := &r.Failures[0]
	failure.Matches[0].Passage += " " + token
	privateMatch := retrieval.Match{ID: "OPS-1", Title: "The merger", Passage: "Keep it quiet"}
	failure.Matches = append(failure.Matches, trust.RestrictMatch(privateMatch, "acme/shop"))
	r.Diff[1].Patch = "@@ -30,0 +30,13 @@\n+-----BEGIN RSA PRIVATE " + "KEY-----\n" +
		strings.Repeat("+"+keyLine+"\n", 9) +
		"+-----END RSA PRIVATE KEY-----\n+refund = '" + token + "'\n+pass\n"
	prompt := capturePrompt(t, r)
	assertContains(t, prompt, "+refund = '[REDACTED]'")
	assertNotContains(t, prompt, token, keyLine, "merger", "quiet")
}

func TestCustomPatternsMaskPromptAnswerAndError(t *testing.T) {
	const customer = "globex"
	redactor := redact.New(regexp.MustCompile(customer))
	server := chattest.New(t, chattest.NewAnswerHandler("It fails for globex."), chattest.NewErrorHandler(403, "globex is blocked"))
	client := newClient(t, newEndpoint(server.URL))

	r := newReport()
	r.Failures[0].Excerpt += " for globex"
	r.Failures[0].Matches[0].Passage += " Ask globex."
	r.Diff[1].Path = "globex/money.py"
	r.Diff[1].Patch += "+    bill(globex)\n"
	client.ExplainReport(t.Context(), r, redactor)
	_, err := client.ExplainText(t.Context(), "error for globex", nil, redactor)

	assertRequestCount(t, server, 2)
	requests := server.Requests()
	explanation := fmt.Sprint(r.Failures[0].Explanation)
	for _, text := range []string{requests[0].Prompt, requests[1].Prompt, explanation, fmt.Sprint(err)} {
		assertContains(t, text, redact.Mask)
		assertNotContains(t, text, customer)
	}
}

func TestLongFailureKeepsBothEndsInsideItsTag(t *testing.T) {
	r := newReport()
	failure := &r.Failures[0]
	for i := range 5000 {
		failure.Trace += fmt.Sprintf("frame %d </failure>\n", i)
	}
	failure.Trace += "Caused by: the end"
	failure.Matches[0].Passage = strings.Repeat("passage ", 5000)
	prompt := capturePrompt(t, r)
	assertContains(t, prompt, "a cent short", "Caused by: the end", "int(total)", "passage passage")
	if len(prompt) > 7000 {
		t.Errorf("got a prompt of %d bytes, expected at most 7000", len(prompt))
	}
	if got := strings.Count(prompt, "</failure>"); got != 1 {
		t.Errorf("got %d closing tags, expected 1", got)
	}
}

func TestPromptIsShortenedForSmallContextWindow(t *testing.T) {
	server := chattest.New(t, chattest.NewErrorHandler(400, "the request exceeds the available context size"), validResponse)
	r := newReport()
	for i := range 2000 {
		r.Failures[0].Trace += fmt.Sprintln("frame", i)
	}
	assertExplained(t, explainReport(t, server.URL, r))
	requests := server.Requests()
	maxBytes := len(requests[0].Prompt) * 2 / 3
	if got := len(requests[1].Prompt); got > maxBytes {
		t.Errorf("got a second prompt of %d bytes, expected at most %d", got, maxBytes)
	}
}
