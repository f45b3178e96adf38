package llm_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/culprit/action/internal/llm"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/internal/chattest"
)

func TestFailureIsExplainedAndKeepsItsVerdict(t *testing.T) {
	server := chattest.New(t, validResponse)
	urls := []string{server.URL, server.URL + "/", server.URL + "/chat/completions", strings.TrimSuffix(server.URL, "/v1")}
	for _, url := range urls {
		r := explainReport(t, url, newReport())
		assertExplained(t, r)
		if diff := cmp.Diff(newReport().Failures[0].Verdict, r.Failures[0].Verdict); diff != "" {
			t.Errorf("verdict (-expected +got):\n%s", diff)
		}
	}
	request := server.Requests()[0]
	if request.Authorization != "Bearer "+apiKey || request.Fields["tools"] != nil {
		t.Errorf("got request %+v, expected the API key and no tools", request)
	}
}

func TestOnlyFirstMaskedFailuresWithTextAreSent(t *testing.T) {
	server := chattest.New(t, validResponse)
	r := newReport()
	failure := r.Failures[0]
	r.Failures = []report.Failure{failure, {Generic: true, Headline: "Cause unknown"}, failure, failure}
	r.Failures[0].IsUnmasked = true
	assertOnlyWarning(t, explainReport(t, server.URL, r), "has not masked")
	assertRequestCount(t, server, 1)
	if r.Failures[2].Explanation == nil {
		t.Error("got no explanation of the third failure, expected one")
	}
}

func TestErrorResponseGivesOneWarning(t *testing.T) {
	redirectTarget := chattest.New(t, validResponse)
	redirect := http.RedirectHandler(redirectTarget.URL+"/chat/completions", http.StatusTemporaryRedirect)
	writeBody := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
	}
	for expected, response := range map[string]http.HandlerFunc{
		"401: the API key is missing":     chattest.NewErrorHandler(401, "Incorrect key ses…711"),
		"403: [REDACTED] may not":         chattest.NewErrorHandler(403, apiKey+" may not"),
		"404: no such model":              chattest.NewErrorHandler(404, "no such model"),
		"400: max_tokens":                 chattest.NewErrorHandler(400, "max_tokens"),
		"exceeds the context window":      chattest.NewErrorHandler(400, "maximum context length is 8 tokens"),
		"grounded in the prompt":          chattest.NewAnswerHandler("It prints `overflow`."),
		`model "small" has no cause`:      chattest.NewTruncatedHandler("<think>Hm."),
		"307: redirects are not followed": redirect.ServeHTTP,
		"has no choices":                  writeBody("{}"),
		"invalid character":               writeBody("<html>"),
		"body exceeds the limit":          chattest.NewAnswerHandler(strings.Repeat("x", 2<<20)),
	} {
		r := newReport()
		r.Failures = append(r.Failures, r.Failures[0])
		assertOnlyWarning(t, explainReport(t, chattest.New(t, response).URL, r), expected)
	}
	assertRequestCount(t, redirectTarget, 0)
}

func TestUnreachableServerGivesOneWarning(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	assertOnlyWarning(t, explainReport(t, server.URL, newReport()), "connection refused")
}

func waitForDisconnect(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func TestNoRequestIsSentAfterTimeout(t *testing.T) {
	server := chattest.New(t, waitForDisconnect)
	endpoint := newEndpoint(server.URL)
	endpoint.Timeout = 200 * time.Millisecond
	client := newClient(t, endpoint)
	for range 2 {
		r := newReport()
		client.ExplainReport(t.Context(), r, nil)
		assertOnlyWarning(t, r, "timed out")
	}
	if got := len(server.Requests()); got > 1 {
		t.Errorf("got %d requests, expected at most 1", got)
	}
}

func TestRequestTimesOutBeforeCallerDeadline(t *testing.T) {
	client := newClient(t, newEndpoint(chattest.New(t, waitForDisconnect).URL))
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	r := newReport()
	client.ExplainReport(ctx, r, nil)
	assertOnlyWarning(t, r, "timed out")
	if err := ctx.Err(); err != nil {
		t.Errorf("got context error %v, expected none", err)
	}
}

func TestInvalidURLIsRejectedAndNotRepeated(t *testing.T) {
	for _, url := range []string{
		"localhost:8080", "ftp://localhost", "https://me:" + apiKey + "@localhost", "https://localhost/v1?key=" + apiKey,
	} {
		if _, err := llm.New(newEndpoint(url)); err == nil || strings.Contains(err.Error(), apiKey) {
			t.Errorf("%s: got error %v, expected one without the API key", url, err)
		}
	}
}

// A small model's output varies, so this checks only that the server accepts the
// request and that its answer is parsed.
func TestRealServer(t *testing.T) {
	url := os.Getenv("CULPRIT_TEST_LLM_URL")
	if url == "" {
		t.Skip("CULPRIT_TEST_LLM_URL is not set")
	}
	client := newClient(t, llm.Endpoint{
		URL:     url,
		Model:   os.Getenv("CULPRIT_TEST_LLM_MODEL"),
		Key:     os.Getenv("CULPRIT_TEST_LLM_KEY"),
		Timeout: 5 * time.Minute,
	})
	r := newReport()
	client.ExplainReport(t.Context(), r, nil)
	explanation := r.Failures[0].Explanation
	if explanation == nil || explanation.Cause == "" {
		t.Fatalf("got warnings %q, expected an explanation", r.Warnings)
	}
	t.Logf("%+v", explanation)
}
