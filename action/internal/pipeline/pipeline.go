// Package pipeline is the flow from a failed run to its comment, once for every CI service:
//
//	collect → extract → group → classify → search → explain → publish
package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/culprit/action/internal/attribution"
	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/comment"
	"example.com/culprit/action/internal/config"
	"example.com/culprit/action/internal/diff"
	"example.com/culprit/action/internal/extract"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer/redact"
	"example.com/culprit/internal/quota"
)

const (
	// Reading and publishing have separate timeouts, so that slow logs cannot use up the comment's time.
	explainTimeout = 5 * time.Minute
	publishTimeout = 5 * time.Minute
	// maxParallelLogs hides the latency of downloads without holding many logs' state.
	maxParallelLogs = 6
)

// A Pipeline explains the runs of one provider. Only Analyze is required, and Provider
// for every method but [Pipeline.ExplainJobs].
type Pipeline struct {
	Provider ci.Provider
	// Repository is set if all of the provider's runs belong to one.
	Repository ci.Repository
	Analyze    extract.AnalyzeFunc
	// Quota is that of the code host's API.
	Quota quota.Meter

	// LoadConfig returns a repository's configuration. It is not called for a passed run.
	LoadConfig func(ctx context.Context, repository ci.Repository) (config.Config, error)
	// RequiresConfig makes an error of LoadConfig fatal. Otherwise the failed jobs are
	// reported with that error in place of their logs.
	RequiresConfig bool
	// LoadHistory returns the saved runs and feedback.
	LoadHistory func() *history.History
	// ReadFile reads the checkout, which may be at any commit near the change.
	ReadFile attribution.FileReader
	// LocalDiff is the change that [Pipeline.ExplainJobs] looks for suspects in.
	LocalDiff []diff.File
	Searcher  Searcher
	Explainer Explainer

	// OpenHost returns where a repository's comments are. Without it nothing is posted.
	OpenHost func(repository ci.Repository) (comment.Host, error)
	// HasPrivateLogs withholds all log text from the comment of a public pull request.
	HasPrivateLogs bool
	// MaskedTextURL is where a reader finds withheld text. It defaults to the run's URL.
	MaskedTextURL string
	// SettleDelay is [comment.Options.SettleDelay].
	SettleDelay time.Duration
	// MaxReruns is how many attempts of a run may be followed by a re-run of its failed jobs.
	MaxReruns int
}

// An Explainer has a language model explain a report's failures.
type Explainer interface {
	ExplainReport(ctx context.Context, r *report.Report, redactor *redact.Redactor)
}

// A Result is the outcome of one run.
type Result struct {
	Run    ci.Run
	Report report.Report
	// Redactor has the patterns of the repository, for any text that is added to Report.
	Redactor *redact.Redactor
	// Notice, if not empty, says why there was nothing to explain or nowhere to post.
	Notice string
	// CommentURL is empty if the pull request has no comment about this commit.
	CommentURL string
	// IsRerun is true if the failed jobs were started again.
	IsRerun bool
	// DeferredErr is set if the quota prevented the comment, which a later attempt may post.
	DeferredErr error
}

// A readError means that the run or its jobs could not be listed.
type readError struct{ Err error }

func (e *readError) Error() string { return e.Err.Error() }

func (e *readError) Unwrap() error { return e.Err }

// Run explains a run, updates the comment on its pull request, and re-runs transient
// failures. The result is worth showing even if there is an error.
func (p *Pipeline) Run(ctx context.Context, runID string) (Result, error) {
	result := Result{Report: report.New()}
	reading, err := p.readOwnRun(ctx, runID, &result)
	if _, isReadError := errors.AsType[*readError](err); isReadError {
		err = p.explainOffline(ctx, err, &result)
	} else if err == nil && !reading.isCancelled {
		err = p.publishAndRerun(ctx, reading.status, &result)
	}
	result.Report.AddError(err)
	result.Report = report.Redact(result.Redactor, result.Report)
	if errors.Is(err, quota.ErrReserve) {
		result.DeferredErr = err
	}
	if result.DeferredErr != nil || comment.IsDenied(err) {
		err = nil // The summary substitutes for the comment.
	}
	return result, err
}

func (p *Pipeline) readOwnRun(ctx context.Context, runID string, result *Result) (runReading, error) {
	ctx, cancel := context.WithTimeout(quota.WithPriority(ctx, quota.Essential), explainTimeout)
	defer cancel()
	run, runErr := p.Provider.GetRun(ctx, runID)
	if run.ID == "" {
		return runReading{}, &readError{runErr}
	}
	result.Run = run
	reading, err := p.readRun(ctx, &run, comment.NewStatus(&run), time.Time{})
	result.Redactor = reading.redactor
	result.Report = reading.report
	result.Report.AddError(runErr)
	if err != nil {
		return reading, err
	}

	switch phase := reading.status.Phase(); {
	case reading.isCancelled:
		result.Notice = "No comment was posted: the run was cancelled."
	case phase == comment.Undecided && run.Conclusion != ci.Running:
		result.Notice = fmt.Sprintf("The run ended as %s, so there is nothing to explain.", run.Conclusion)
	case phase == comment.Undecided && !run.ContainsSelf:
		result.Notice = "The run is still running, and nothing has failed so far."
	}
	return reading, nil
}

// explainOffline reports what the provider knows without its API, which failed with cause.
// It returns cause, unless a log was explained.
func (p *Pipeline) explainOffline(ctx context.Context, cause error, result *Result) error {
	offline, isSupported := p.Provider.(ci.OfflineProvider)
	if !isSupported {
		return cause
	}
	job, hasJob := offline.GetOfflineJob(cause)
	switch {
	case job.IsUnmasked:
		var err error
		*result, err = p.ExplainJobs(ctx, p.Repository, []ci.Job{job}, nil)
		result.Report.AddWarnings("no comment was posted: " + cause.Error())
		return err
	case hasJob:
		extractor := extract.Extractor{Analyze: p.Analyze}
		result.Report.Failures = extractor.Extract(ctx, &job, nil).Failures
		result.Notice = "No comment was posted. Re-run this job later, or run `culprit github " + job.URL + "`."
	}
	return cause
}

func (p *Pipeline) getQuota() quota.Meter {
	if p.Quota == nil {
		return quota.Unlimited{}
	}
	return p.Quota
}
