package llm

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"

	"example.com/culprit/analyzer/redact"
	"example.com/culprit/internal/text"
)

const maxErrorBytes = 200

var errContextExceeded = errors.New("prompt exceeds the context window")

func newStatusError(status int, message string) error {
	return fmt.Errorf("the server answered %d: %s", status, message)
}

// parseAPIError returns the HTTP status and the server's message, or 0 if err is not an error response.
func parseAPIError(err error) (status int, message string) {
	if apiErr, ok := errors.AsType[*openai.APIError](err); ok && apiErr.HTTPStatusCode > 0 {
		return apiErr.HTTPStatusCode, apiErr.Message
	}
	if requestErr, ok := errors.AsType[*openai.RequestError](err); ok {
		return requestErr.HTTPStatusCode, string(requestErr.Body)
	}
	return 0, ""
}

// isBadRequestAbout reports whether err is a 400 response whose message contains one of keywords.
func isBadRequestAbout(err error, keywords ...string) bool {
	status, message := parseAPIError(err)
	if status != http.StatusBadRequest {
		return false
	}
	return slices.ContainsFunc(keywords, func(keyword string) bool { return strings.Contains(message, keyword) })
}

// requiresCompletionTokens reports whether err rejects the parameters that OpenAI's reasoning models do not accept.
func requiresCompletionTokens(err error) bool {
	return errors.Is(err, openai.ErrReasoningModelMaxTokensDeprecated) ||
		isBadRequestAbout(err, "max_tokens", "temperature")
}

// sanitizeError returns err as one short, redacted line. A server may repeat apiKey when it rejects it.
func sanitizeError(err error, apiKey string, redactor *redact.Redactor) error {
	status, message := parseAPIError(err)
	switch status {
	case 0:
		message = err.Error()
	case http.StatusUnauthorized:
		return newStatusError(status, "the API key is missing or invalid")
	}
	if apiKey != "" {
		message = strings.ReplaceAll(message, apiKey, redact.Mask)
	}
	message = truncateText(text.CollapseWhitespace(redactor.Redact(message)), maxErrorBytes)
	if status == 0 {
		return errors.New(message)
	}
	return newStatusError(status, message)
}
