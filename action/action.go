// Package action has one entry point for each of culprit's commands. Each is a method of
// [App] that takes the command's options, wires the internal packages, and prints the result.
package action

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"time"

	toolkit "github.com/sethvargo/go-githubactions"

	"example.com/culprit/action/internal/console"
	"example.com/culprit/action/internal/llm"
	"example.com/culprit/action/internal/pipeline"
	"example.com/culprit/action/internal/render"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/action/internal/search"
	"example.com/culprit/action/internal/trust"
	"example.com/culprit/retrieval/store/qdrant"
)

// An App runs commands on one set of standard streams.
type App struct{ console *console.Console }

// New returns an App that prints results to stdout, and progress and warnings to stderr.
func New(stdin io.Reader, stdout, stderr io.Writer) *App {
	return &App{console: &console.Console{Stdin: stdin, Stdout: stdout, Stderr: stderr}}
}

// Warn prints a message to standard error, sanitized for a terminal or a CI runner.
func (a *App) Warn(message string) { a.console.Warn(message) }

// A usageError is an invalid call, as opposed to work that could not be done.
type usageError struct{ error }

func newUsageError(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// IsUsageError reports whether a command failed because its options are invalid.
func IsUsageError(err error) bool {
	return errors.As(err, &usageError{}) || errors.Is(err, qdrant.ErrInvalidURL)
}

// ModelOptions select the embedder, the cross-encoder and the trained models.
type ModelOptions = search.ModelOptions

// LLMOptions name the language model that explains failures. Without a URL none is called.
type LLMOptions struct {
	URL     string
	Model   string
	Timeout time.Duration
}

func (o LLMOptions) newClient() (*llm.Client, error) {
	if o.URL == "" || o.Model == "" {
		return nil, newUsageError("an explanation needs both --llm-url and --llm-model")
	}
	// OPENAI_API_KEY is never used: it is meant for one host, and the URL can name any.
	key := cmp.Or(toolkit.GetInput("llm-key"), os.Getenv("CULPRIT_LLM_KEY"))
	client, err := llm.New(llm.Endpoint{URL: o.URL, Model: o.Model, Key: key, Timeout: o.Timeout})
	if err != nil {
		return nil, usageError{err}
	}
	return client, nil
}

// newExplainer returns nil if there is no URL.
func (o LLMOptions) newExplainer() (pipeline.Explainer, error) {
	if o.URL == "" {
		return nil, nil
	}
	return o.newClient()
}

// printReport writes a report to standard output in a format, and its warnings to standard error.
func (a *App) printReport(r *report.Report, format string) error {
	a.console.WarnAll(r.Warnings)
	if format == "json" {
		return a.console.PrintJSON(r)
	}
	if trust.IsInCI() {
		r = new(render.ToMaskable(*r))
	}
	if format == "markdown" {
		return a.console.Print(render.Markdown(r, math.MaxInt))
	}
	return a.console.Print(a.console.Palette().Text(r))
}

// printCommentStatus says what became of the comment.
func (a *App) printCommentStatus(result *pipeline.Result) {
	if result.Notice != "" {
		a.console.Warn(result.Notice)
	}
	if result.CommentURL != "" {
		a.console.Warnf("the comment is at %s", result.CommentURL)
	}
}

// addWarnings adds warnings from outside the pipeline, which must be redacted like its own.
func addWarnings(result *pipeline.Result, warnings []string) {
	result.Report.AddWarnings(report.Redact(result.Redactor, warnings)...)
}
