package action

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"time"

	toolkit "github.com/sethvargo/go-githubactions"

	"example.com/culprit/action/internal/config"
	"example.com/culprit/action/internal/files"
	"example.com/culprit/action/internal/githubactions"
	"example.com/culprit/action/internal/pipeline"
	"example.com/culprit/action/internal/search"
	"example.com/culprit/action/internal/trust"
	"example.com/culprit/internal/checkout"
)

const (
	// settleDelay exceeds the time that another run takes from reading the comment to writing it.
	settleDelay = 2 * time.Second
	// MaxRetries is the highest valid value of [GitHubOptions.Retries].
	MaxRetries = pipeline.MaxRerunLimit
)

// GitHubOptions configure [App.ExplainGitHubRun].
type GitHubOptions struct {
	// URL names a run or a pull request. Without it, the run is that of the Actions event,
	// or else the current branch's last failed one.
	URL string
	// Post defaults to true for an Actions event, and otherwise to false.
	Post         *bool
	LogPath      string
	JUnitPattern string
	Retries      int
	Format       string
	// Warnings are added to the report.
	Warnings []string
	StateOptions
	LLM LLMOptions
}

// StateOptions name what was saved or configured for a repository. Each may be empty.
type StateOptions struct {
	Index       string
	HistoryPath string
	ConfigPath  string
	Models      ModelOptions
}

// ExplainGitHubRun explains a run of GitHub Actions, and comments on its pull request.
func (a *App) ExplainGitHubRun(ctx context.Context, options GitHubOptions) error {
	if options.Retries < 0 || options.Retries > MaxRetries {
		return newUsageError("--retry is %d, expected 0 to %d", options.Retries, MaxRetries)
	}
	runner := toolkit.New(toolkit.WithWriter(a.console.Stdout))
	isAction := options.URL == "" && os.Getenv("GITHUB_EVENT_PATH") != ""
	event, err := a.getEvent(ctx, runner, &options, isAction)
	if event.RunID == "" {
		return err
	}
	workspace := os.Getenv("GITHUB_WORKSPACE")
	if options.URL == "" && !isAction {
		workspace = trust.GetCheckoutRoot()
	}
	warnings := append(dropUntrustedInputs(&options.StateOptions), options.Warnings...)
	flow, err := a.newGitHubFlow(ctx, event, workspace, options.StateOptions)
	if err != nil {
		return err
	}
	flow.MaxReruns = options.Retries
	if flow.Explainer, err = options.LLM.newExplainer(); err != nil {
		return err
	}
	if !*cmp.Or(options.Post, &isAction) {
		flow.OpenHost = nil
	}

	result, err := flow.Run(ctx, event.RunID)
	addWarnings(&result, append(flow.close(), warnings...))
	return errors.Join(err, a.printGitHubResult(runner, &result, &event, options.Format, isAction))
}

// getEvent returns an event without a RunID if there is no run to explain.
func (a *App) getEvent(
	ctx context.Context, runner *toolkit.Action, options *GitHubOptions, isAction bool,
) (githubactions.Event, error) {
	switch {
	case isAction && options.ConfigPath != "":
		return githubactions.Event{}, newUsageError("a workflow takes no other configuration than the default "+
			"branch's %s, since its checkout may be a pull request's", config.Path)
	case isAction:
		event, err := githubactions.ReadEvent(runner)
		event.TestReports = files.NewReportSource(options.JUnitPattern)
		if options.LogPath != "" {
			event.LogFile = files.NewOpener(options.LogPath)
		}
		return event, err
	case options.LogPath != "":
		return githubactions.Event{}, newUsageError("--log-file is for a step inside the failed job; " +
			"for a file on disk, use culprit analyze")
	}
	runURL, err := a.findRunURL(ctx, options.URL)
	if runURL == "" {
		return githubactions.Event{}, err
	}
	event, err := githubactions.ParseRunURL(runURL)
	if err != nil {
		err = usageError{err}
	}
	return event, err
}

// dropUntrustedInputs clears each index, history and model that a pull request may have
// supplied, and returns a warning for each.
func dropUntrustedInputs(options *StateOptions) (warnings []string) {
	workflowCommit := os.Getenv("GITHUB_SHA")
	getWorkspace := sync.OnceValue(func() checkout.Checkout { return checkout.Find(trust.GetCheckoutRoot()) })
	models := &options.Models
	for _, path := range []*string{&options.Index, &options.HistoryPath, &models.Trained, &models.Embedder, &models.Reranker} {
		isLocalPath := *path != "" && *path != search.NoModel && !search.IsQdrant(*path)
		if workflowCommit != "" && isLocalPath && trust.MayBeFromPullRequest(getWorkspace(), workflowCommit, *path) {
			warnings = append(warnings, *path+" was not used: it holds files of a checkout that may be a pull request's")
			*path = ""
		}
	}
	return warnings
}

func (a *App) printGitHubResult(
	runner *toolkit.Action, result *pipeline.Result, event *githubactions.Event, format string, isAction bool,
) error {
	printed := result.Report
	if isAction && format == "json" {
		// JSON escapes would defeat the runner's mask, so only the report file has unmasked text.
		printed = result.Report.ToPublic(event.SummaryURL)
		printed.Warnings = result.Report.Warnings
	}
	err := a.printReport(&printed, format)
	a.printCommentStatus(result)
	output := githubactions.Output{Report: result.Report, Notice: result.Notice, CommentURL: result.CommentURL}
	if result.IsRerun {
		a.console.Warn("the failed jobs are being re-run")
		output.Notice += "\n\nThe failed jobs are being re-run."
	}
	if !isAction {
		return err
	}
	// The annotations of a workflow_run job belong to the default branch's commit.
	if event.IsInsideRun() {
		output.ResolvePath = githubactions.NewPathResolver(result.Report.Diff, os.Getenv("GITHUB_WORKSPACE"))
	}
	return errors.Join(err, output.Write(runner))
}
