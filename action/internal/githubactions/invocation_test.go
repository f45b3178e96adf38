package githubactions_test

import (
	"bytes"
	"context"
	"io"
	"path/filepath"
	"strings"
	"testing"

	toolkit "github.com/sethvargo/go-githubactions"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/comment"
	"example.com/culprit/action/internal/github"
	"example.com/culprit/action/internal/githubactions"
	"example.com/culprit/action/internal/pipeline"
	"example.com/culprit/action/internal/search"
	"example.com/culprit/analyzer"
	"example.com/culprit/internal/githubapi"
	fake "example.com/culprit/internal/githubtest"
	"example.com/culprit/retrieval"
)

// A pipelineSetup is a pipeline with the dependencies that a test can replace before they are wired.
// It is also the pipeline's search index.
type pipelineSetup struct {
	pipeline.Pipeline
	event  githubactions.Event
	client *githubapi.Client
	host   *github.Repository
	search func(context.Context, retrieval.Query) ([]retrieval.Match, error)
	// hasSavedIndex makes the pipeline refresh the states of matched issues.
	hasSavedIndex bool
}

func (s *pipelineSetup) Prepare() {}

func (s *pipelineSetup) Search(ctx context.Context, query retrieval.Query) ([]retrieval.Match, error) {
	return s.search(ctx, query)
}

type setupOption = func(*pipelineSetup)

func withoutPosting(setup *pipelineSetup) { setup.OpenHost = nil }

func withMaxReruns(maxReruns int) setupOption {
	return func(setup *pipelineSetup) { setup.MaxReruns = maxReruns }
}

// newPipeline wires a pipeline as the github command does.
func (e *testEnv) newPipeline(event githubactions.Event, options ...setupOption) *pipeline.Pipeline {
	client, err := githubapi.NewWithTransport(e.Transport, e.URL, fake.Token)
	if err != nil {
		e.t.Fatal(err)
	}
	setup := &pipelineSetup{event: event, client: client, host: github.NewRepository(client, repository)}
	setup.Pipeline = pipeline.Pipeline{
		Repository:    repository,
		Analyze:       analyzer.Analyze,
		Quota:         client,
		MaskedTextURL: event.SummaryURL,
		OpenHost:      func(ci.Repository) (comment.Host, error) { return setup.host, nil },
	}
	for _, applyOption := range options {
		applyOption(setup)
	}
	setup.Provider = githubactions.NewProvider(client, repository, setup.host, setup.event)
	filter := search.MatchFilter{Index: setup}
	if setup.hasSavedIndex {
		filter.ReadIssueState = func(ctx context.Context, _ ci.Repository, number int) (string, bool) {
			return setup.host.GetIssueState(ctx, number)
		}
	}
	if setup.search != nil {
		setup.Searcher = filter
	}
	return &setup.Pipeline
}

// An actionResult is the outcome of one invocation of the action.
type actionResult struct {
	pipeline.Result
	err error
	// variables are the runner's environment variables.
	variables map[string]string
	console   string
}

func (r actionResult) joinWarnings() string { return strings.Join(r.Report.Warnings, "\n") }

func (r actionResult) readSummary(tb testing.TB) string {
	tb.Helper()
	return readFile(tb, r.variables["GITHUB_STEP_SUMMARY"])
}

func (r actionResult) readReportFile(tb testing.TB) string {
	tb.Helper()
	return readFile(tb, filepath.Join(r.variables["GITHUB_WORKSPACE"], "culprit-report.json"))
}

// runActionAfter runs the action for the workflow_run event of run.
func (e *testEnv) runActionAfter(run *fake.Run, options ...setupOption) actionResult {
	e.t.Helper()
	return e.runAction(e.NewWorkflowRunEnv(run), options...)
}

// runAction fails the test if the action returns an error.
func (e *testEnv) runAction(variables map[string]string, options ...setupOption) actionResult {
	e.t.Helper()
	result := e.tryAction(e.t.Context(), variables, options...)
	if result.err != nil {
		e.t.Errorf("the action failed: %v", result.err)
	}
	return result
}

// tryAction runs the pipeline, and writes its result to the runner.
func (e *testEnv) tryAction(ctx context.Context, variables map[string]string, options ...setupOption) actionResult {
	result := e.runPipeline(ctx, variables, options...)
	output := githubactions.Output{
		Report:      result.Report,
		Notice:      result.Notice,
		CommentURL:  result.CommentURL,
		ResolvePath: func(name string) (string, bool) { return name, true },
	}
	var console bytes.Buffer
	if err := output.Write(newRunner(variables, &console)); err != nil {
		e.t.Errorf("write to the runner: %v", err)
	}
	result.console = console.String()
	return result
}

func (e *testEnv) runPipeline(ctx context.Context, variables map[string]string, options ...setupOption) actionResult {
	event, err := githubactions.ReadEvent(newRunner(variables, io.Discard))
	if err != nil {
		return actionResult{err: err}
	}
	result, err := e.newPipeline(event, options...).Run(ctx, event.RunID)
	return actionResult{Result: result, err: err, variables: variables}
}

func newRunner(variables map[string]string, console io.Writer) *toolkit.Action {
	return toolkit.New(toolkit.WithWriter(console), toolkit.WithGetenv(func(name string) string { return variables[name] }))
}
