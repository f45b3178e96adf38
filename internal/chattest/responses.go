package chattest

import (
	"encoding/json"
	"net/http"
)

type object = map[string]any

// A Completion is a successful response.
type Completion struct {
	Content, FinishReason string
	// Each server reports a model's reasoning in at most one of these fields.
	Reasoning, ReasoningContent string
	ReasoningTokens             int
}

// ServeHTTP writes the completion.
func (c Completion) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	message := object{
		"role":              "assistant",
		"content":           c.Content,
		"reasoning":         c.Reasoning,
		"reasoning_content": c.ReasoningContent,
	}
	writeJSON(w, http.StatusOK, object{
		"choices": []object{{"message": message, "finish_reason": c.FinishReason}},
		"usage":   object{"completion_tokens_details": object{"reasoning_tokens": c.ReasoningTokens}},
	})
}

// NewAnswerHandler returns a handler that responds with a complete message.
func NewAnswerHandler(content string) http.HandlerFunc {
	return Completion{Content: content, FinishReason: "stop"}.ServeHTTP
}

// NewTruncatedHandler returns a handler that responds with a message that reached the token limit.
func NewTruncatedHandler(content string) http.HandlerFunc {
	return Completion{Content: content, FinishReason: "length"}.ServeHTTP
}

// NewErrorHandler returns a handler that responds with an error.
func NewErrorHandler(status int, message string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, status, object{"error": object{"message": message}})
	}
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The client may have disconnected.
}
