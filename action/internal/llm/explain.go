// Package llm asks a language model for the cause of a failure and the steps to
// fix it. The model gets redacted text and no tools, and its answer is untrusted.
package llm

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer/redact"
	"example.com/culprit/retrieval"
)

const (
	// maxExplainedFailures is the number of failures that a comment shows uncollapsed.
	maxExplainedFailures = 3
	// maxContextBytes is about 3,300 tokens of a dense Java trace. With the answer, that
	// fits Ollama's default context window, beyond which it silently truncates the prompt.
	maxContextBytes = 6000
	// minContextBytes is the size to which the prompt context is halved for a smaller context window.
	minContextBytes = maxContextBytes / 4
)

var errUnmasked = errors.New("text that CI has not masked is not sent to a model")

// An Endpoint is a model behind an OpenAI-compatible API.
type Endpoint struct {
	// URL is the base URL of the API, such as http://localhost:8080/v1.
	URL   string
	Model string
	// Key may be empty. It is sent only to the host of URL.
	Key string
	// Timeout limits the total duration of all requests of a Client.
	Timeout time.Duration
}

// A Client is a client of one model. It is safe for concurrent use. It sends one
// request at a time, so that a slow model completes at least the first.
type Client struct {
	timeout time.Duration

	mu   sync.Mutex
	chat *chatClient
	// elapsed is the total duration of the requests so far.
	elapsed time.Duration
	// fatalErr is the error after which no further request is sent.
	fatalErr error
}

// New returns a client of endpoint. It sends no request.
func New(endpoint Endpoint) (*Client, error) {
	if endpoint.Timeout <= 0 {
		return nil, fmt.Errorf("language model timeout is %v, expected a positive duration", endpoint.Timeout)
	}
	chat, err := newChatClient(endpoint)
	if err != nil {
		return nil, err
	}
	return &Client{chat: chat, timeout: endpoint.Timeout}, nil
}

// ExplainReport sets the explanations of the first failures of r, and adds a
// warning for each error. redactor masks prompts, answers and errors, and may be nil.
func (c *Client) ExplainReport(ctx context.Context, r *report.Report, redactor *redact.Redactor) {
	for i := range min(len(r.Failures), maxExplainedFailures) {
		failure := &r.Failures[i]
		var err error
		switch {
		case failure.IsUnmasked:
			err = errUnmasked
		case failure.Generic && failure.Excerpt == "":
			// Without any log text, a model could only invent a cause.
		default:
			prompt := newPromptContext(failure, r.Diff, redactor)
			failure.Explanation, err = c.requestExplanation(ctx, prompt, redactor)
		}
		if err != nil {
			r.AddWarnings(fmt.Sprintf("no explanation: %v", err))
		}
	}
}

// ExplainText explains the error message in text, given the documents that match
// it. redactor masks the prompt, the answer and any error, and may be nil.
func (c *Client) ExplainText(
	ctx context.Context, text string, matches []retrieval.Match, redactor *redact.Redactor,
) (*report.Explanation, error) {
	failure := &report.Failure{Matches: matches}
	failure.Excerpt = text
	return c.requestExplanation(ctx, newPromptContext(failure, nil, redactor), redactor)
}

func (c *Client) requestExplanation(
	ctx context.Context, prompt promptContext, redactor *redact.Redactor,
) (*report.Explanation, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for size := maxContextBytes; c.fatalErr == nil; size /= 2 {
		contextText := prompt.formatText(size)
		answer, err := c.completeWithinTimeout(ctx, contextText+instructions)
		switch {
		case err == nil:
			cause, steps := parseAnswer(redactor.Redact(answer), contextText)
			if cause == "" {
				return nil, fmt.Errorf("response of model %q has no cause that is grounded in the prompt", c.chat.model)
			}
			return &report.Explanation{Model: c.chat.model, Cause: cause, Steps: steps}, nil
		case !errors.Is(err, errContextExceeded):
			c.fatalErr = err
		case size <= minContextBytes:
			return nil, err
		}
	}
	return nil, sanitizeError(c.fatalErr, c.chat.apiKey, redactor)
}

// completeWithinTimeout uses at most the rest of c.timeout, and at most half of the time until ctx's deadline.
func (c *Client) completeWithinTimeout(ctx context.Context, prompt string) (string, error) {
	timeout := c.timeout - c.elapsed
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline)/2)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	start := time.Now()
	answer, err := c.chat.completePrompt(ctx, prompt)
	c.elapsed += time.Since(start)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return "", fmt.Errorf("model %q timed out after %v", c.chat.model, c.elapsed.Round(time.Second/10))
	}
	return answer, err
}
