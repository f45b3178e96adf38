package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/sashabaranov/go-openai"
)

const (
	// answerTokenLimit is twice the length of the longest answer that is shown.
	answerTokenLimit = 512
	// These limits are for models whose reasoning tokens count against the limit.
	reasoningTokenLimit     = 8192
	longReasoningTokenLimit = 32768
	// temperature is low but not zero, which the client library would omit.
	temperature = 0.1
)

// A chatClient requests chat completions from one model. It starts with the
// parameters that most servers accept, and adapts them to the server's responses.
type chatClient struct {
	client        *openai.Client
	transport     *recordingClient
	model, apiKey string
	tokenLimit    int
	// usesCompletionTokens is set for OpenAI's reasoning models, which reject temperature
	// and max_tokens. It is not the default, because Ollama reads only max_tokens.
	usesCompletionTokens bool
}

// A completion is a model's response.
type completion struct {
	// answer excludes the model's reasoning.
	answer string
	// truncated is set if the response reached the token limit.
	truncated    bool
	hasReasoning bool
}

func newChatClient(endpoint Endpoint) (*chatClient, error) {
	baseURL, err := parseBaseURL(endpoint.URL)
	if err != nil {
		return nil, err
	}
	apiKey := strings.TrimSpace(endpoint.Key)
	sendsKeyWithoutTLS := apiKey != "" && baseURL.Scheme == "http"
	transport := newRecordingClient(sendsKeyWithoutTLS)
	config := openai.DefaultConfig(apiKey)
	config.BaseURL = baseURL.String()
	config.HTTPClient = transport
	return &chatClient{
		client:     openai.NewClientWithConfig(config),
		transport:  transport,
		model:      endpoint.Model,
		apiKey:     apiKey,
		tokenLimit: answerTokenLimit,
	}, nil
}

func parseBaseURL(rawURL string) (*url.URL, error) {
	// The error omits rawURL, because an invalid URL may contain a key.
	errInvalid := errors.New("language model URL is invalid, expected https://HOST/v1 without credentials or a query")
	parsed, err := url.Parse(strings.TrimSpace(rawURL))
	if err != nil || parsed.Host == "" || (parsed.Scheme != "https" && parsed.Scheme != "http") {
		return nil, errInvalid
	}
	if parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "" {
		return nil, errInvalid
	}
	parsed.Path = strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), "/chat/completions")
	if parsed.Path == "" {
		parsed.Path = "/v1"
	}
	return parsed, nil
}

// completePrompt returns the model's answer, without its reasoning or an unfinished
// last sentence. While reasoning exhausts the token limit, it retries with a higher one.
func (c *chatClient) completePrompt(ctx context.Context, prompt string) (string, error) {
	result, err := c.requestCompletion(ctx, prompt)
	if err != nil {
		return "", err
	}
	for _, higherLimit := range []int{reasoningTokenLimit, longReasoningTokenLimit} {
		if !result.truncated || !result.hasReasoning || higherLimit <= c.tokenLimit {
			continue
		}
		previousLimit := c.tokenLimit
		c.tokenLimit = higherLimit
		retried, err := c.requestCompletion(ctx, prompt)
		if err == nil {
			result = retried
			continue
		}
		// The higher limit may exceed the server's context window, or the timeout.
		c.tokenLimit = previousLimit
		if result.usableAnswer() == "" {
			return "", err
		}
		break
	}
	return result.usableAnswer(), nil
}

func (c *chatClient) requestCompletion(ctx context.Context, prompt string) (completion, error) {
	response, err := c.client.CreateChatCompletion(ctx, c.newRequest(prompt))
	switch {
	case isBadRequestAbout(err, "context length", "context size", "context window"):
		return completion{}, fmt.Errorf("%w of model %q", errContextExceeded, c.model)
	case !c.usesCompletionTokens && requiresCompletionTokens(err):
		c.usesCompletionTokens = true
		c.tokenLimit = max(c.tokenLimit, reasoningTokenLimit)
		return c.requestCompletion(ctx, prompt)
	case err != nil:
		return completion{}, err
	case len(response.Choices) == 0:
		return completion{}, fmt.Errorf("response of model %q has no choices", c.model)
	}
	choice := response.Choices[0]
	answer := stripReasoning(choice.Message.Content)
	// A token is at least one byte, so a shorter answer cannot have reached the limit alone.
	hasHiddenTokens := len(answer) < c.tokenLimit
	return completion{
		answer:       answer,
		truncated:    choice.FinishReason == openai.FinishReasonLength,
		hasReasoning: hasHiddenTokens || reportsReasoning(response, c.transport.lastResponseBody),
	}, nil
}

func (c *chatClient) newRequest(prompt string) openai.ChatCompletionRequest {
	// There is one message, because some chat templates reject the system role.
	request := openai.ChatCompletionRequest{
		Model:    c.model,
		Messages: []openai.ChatCompletionMessage{{Role: openai.ChatMessageRoleUser, Content: prompt}},
	}
	if c.usesCompletionTokens {
		request.MaxCompletionTokens = c.tokenLimit
		return request
	}
	request.MaxTokens = c.tokenLimit //nolint:staticcheck // Only OpenAI has deprecated it.
	// Reasoning models loop at a low temperature, so they keep their default.
	if c.tokenLimit == answerTokenLimit {
		request.Temperature = temperature
	}
	return request
}

// reportsReasoning reports whether response, which was decoded from body, contains or counts reasoning tokens.
func reportsReasoning(response openai.ChatCompletionResponse, body []byte) bool {
	if details := response.Usage.CompletionTokensDetails; details != nil && details.ReasoningTokens > 0 {
		return true
	}
	message := response.Choices[0].Message
	if message.ReasoningContent != "" || strings.Contains(message.Content, "think>") {
		return true
	}
	// The client library does not decode the field that Ollama and vLLM use.
	var extended struct {
		Choices []struct{ Message struct{ Reasoning string } }
	}
	return json.Unmarshal(body, &extended) == nil && extended.Choices[0].Message.Reasoning != ""
}

func stripReasoning(content string) string {
	if _, answer, ok := strings.CutLast(content, "</think>"); ok {
		content = answer
	}
	content, _, _ = strings.Cut(content, "<think>")
	return strings.TrimSpace(content)
}

// usableAnswer returns the answer without the line or sentence at which it was truncated.
func (c completion) usableAnswer() string {
	if !c.truncated {
		return c.answer
	}
	if completeLines, _, ok := strings.CutLast(c.answer, "\n"); ok {
		return completeLines
	}
	return c.answer[:strings.LastIndex(c.answer, ". ")+1]
}
