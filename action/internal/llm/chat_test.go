package llm_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/culprit/internal/chattest"
)

// listTokenLimits returns the token limit and any temperature of each request.
func listTokenLimits(server *chattest.Server) []string {
	var limits []string
	for _, request := range server.Requests() {
		var parameters []string
		for _, name := range []string{"max_tokens", "max_completion_tokens", "temperature"} {
			if value, ok := request.Fields[name]; ok {
				parameters = append(parameters, fmt.Sprintf("%s=%v", name, value))
			}
		}
		limits = append(limits, strings.Join(parameters, " "))
	}
	return limits
}

func TestRequestParametersAdaptToResponses(t *testing.T) {
	const (
		initial = "max_tokens=512 temperature=0.1"
		raised  = "max_tokens=8192"
	)
	// longAnswer could have reached the initial limit without any reasoning.
	longAnswer := validAnswer + "\n2. Then" + strings.Repeat(" delete", 100)
	truncated := func(response chattest.Completion) http.HandlerFunc {
		response.FinishReason = "length"
		return response.ServeHTTP
	}
	rejectMaxTokens := chattest.NewErrorHandler(400, "Unsupported parameter: 'max_tokens'")
	type responses = []http.HandlerFunc

	for _, test := range []struct {
		name      string
		responses responses
		expected  []string
	}{
		{"model loading", responses{chattest.NewErrorHandler(503, "Loading model"), validResponse}, []string{initial, initial}},
		{"rate limit", responses{chattest.NewErrorHandler(429, "Slow down"), validResponse}, []string{initial, initial}},
		{"think tags", responses{chattest.NewAnswerHandler("<think>\nHm.\n1. No.\n</think>\n" + validAnswer)}, []string{initial}},
		{"closing think tag only", responses{chattest.NewAnswerHandler("Hm.</think>" + validAnswer)}, []string{initial}},
		{"truncated without reasoning", responses{chattest.NewTruncatedHandler(longAnswer)}, []string{initial}},
		{
			"truncated inside think tags",
			responses{chattest.NewTruncatedHandler("<think>Hm. Hm."), validResponse},
			[]string{initial, raised},
		},
		{
			"truncated after think tags",
			responses{chattest.NewTruncatedHandler("<think>Hm.</think>" + longAnswer), validResponse},
			[]string{initial, raised},
		},
		{
			"truncated after a few words",
			responses{chattest.NewTruncatedHandler("The root cause"), validResponse},
			[]string{initial, raised},
		},
		{
			"truncated with reasoning",
			responses{truncated(chattest.Completion{Content: longAnswer, Reasoning: "Hm."}), validResponse},
			[]string{initial, raised},
		},
		{
			"truncated with reasoning_content",
			responses{truncated(chattest.Completion{Content: longAnswer, ReasoningContent: "Hm."}), validResponse},
			[]string{initial, raised},
		},
		{
			"truncated with reasoning_tokens",
			responses{truncated(chattest.Completion{Content: longAnswer, ReasoningTokens: 300}), validResponse},
			[]string{initial, raised},
		},
		{
			"truncated twice",
			responses{chattest.NewTruncatedHandler(""), chattest.NewTruncatedHandler("The"), validResponse},
			[]string{initial, raised, "max_tokens=32768"},
		},
		{
			"higher limit rejected",
			responses{
				chattest.NewTruncatedHandler(validAnswer + "\n2. Then"),
				chattest.NewErrorHandler(400, "maximum context length is 4096"),
			},
			[]string{initial, raised},
		},
		{
			"max_tokens rejected",
			responses{rejectMaxTokens, validResponse},
			[]string{initial, "max_completion_tokens=8192"},
		},
		{
			"max_tokens rejected, then truncated",
			responses{rejectMaxTokens, chattest.NewTruncatedHandler("The"), validResponse},
			[]string{initial, "max_completion_tokens=8192", "max_completion_tokens=32768"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			server := chattest.New(t, test.responses...)
			assertExplained(t, explainReport(t, server.URL, newReport()))
			if got := listTokenLimits(server); !slices.Equal(got, test.expected) {
				t.Errorf("got requests %q, expected %q", got, test.expected)
			}
		})
	}
}

func TestKnownReasoningModelNeedsOneRequest(t *testing.T) {
	server := chattest.New(t, validResponse)
	endpoint := newEndpoint(server.URL)
	endpoint.Model = "o4-mini"
	endpoint.Key = ""
	r := newReport()
	newClient(t, endpoint).ExplainReport(t.Context(), r, nil)
	assertRequestCount(t, server, 1)
	if got := server.Requests()[0].Authorization; got != "" {
		t.Errorf("got Authorization %q, expected none", got)
	}
	if r.Failures[0].Explanation == nil {
		t.Errorf("got warnings %q, expected an explanation", r.Warnings)
	}
}
