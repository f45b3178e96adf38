// Package extract turns a job's log, test reports and stop reason into failures. The
// failed run and the earlier runs that it is compared with take the same path.
package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/config"
	"example.com/culprit/action/internal/environment"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer"
	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/redact"
	"example.com/culprit/retrieval"
)

// maxReadAttempts bounds the downloads of a log that is truncated repeatedly.
const maxReadAttempts = 3

// An AnalyzeFunc is [analyzer.Analyze], possibly with further options set.
type AnalyzeFunc func(io.Reader, analyzer.Options) ([]analyzer.Failure, error)

// An Extractor extracts failures under one repository's configuration.
type Extractor struct {
	Analyze  AnalyzeFunc
	Redactor *redact.Redactor
	Hints    []config.Hint
}

// A Baseline is the log of a passed job.
type Baseline struct {
	io.ReadCloser
	URL string
	// IsDissimilar marks another matrix job or branch, whose versions may differ by design.
	IsDissimilar bool
}

// ErrNoBaseline means that a job has never passed, which needs no warning.
var ErrNoBaseline = errors.New("the job has no passed run")

// A BaselineOpener opens the baseline of a job, or returns [ErrNoBaseline].
type BaselineOpener func(ctx context.Context, job *ci.Job) (Baseline, error)

// A Result holds one job's failures, most likely root cause first.
type Result struct {
	Job      *ci.Job
	Failures []report.Failure
	// Merge is what the job checked out, if its log shows that.
	Merge ci.Merge
	// ReadErr is the reason that the log or a test report was not read in full.
	ReadErr error
	// Warnings include ReadErr.
	Warnings []string
}

// A logScan is what one pass over a log found.
type logScan struct {
	failures     []analyzer.Failure
	merge        ci.Merge
	drift        []environment.Drift
	driftURL     string
	printedHints []config.Hint
	warnings     []string
}

// Extract returns the failures of job. openBaseline may be nil.
func (e *Extractor) Extract(ctx context.Context, job *ci.Job, openBaseline BaselineOpener) Result {
	scan, logErr := e.scanLogWithRetries(ctx, job, openBaseline)
	result := Result{Job: job, Merge: scan.merge, Warnings: scan.warnings}
	warn := func(message string) { result.Warnings = append(result.Warnings, message) }
	merged, reportErr := e.mergeTestReports(ctx, job, scan.failures, warn)
	result.ReadErr = errors.Join(logErr, reportErr)
	if result.ReadErr != nil {
		result.Warnings = append(result.Warnings, strings.Split(result.ReadErr.Error(), "\n")...)
	}

	for _, failure := range merged {
		failure.Incomplete = failure.Incomplete || result.ReadErr != nil
		result.Failures = append(result.Failures, newFailure(job, failure))
	}
	markUnmaskedText(ctx, job, result.Failures, scan.failures)
	result.Failures = e.addStatusFailure(job, result.Failures, logErr)
	assignHints(result.Failures, e.Hints, scan.printedHints)
	for i := range result.Failures {
		failure := &result.Failures[i]
		failure.IsDecisive = i == 0
		if !job.IsUnmasked {
			failure.Drift = scan.drift
			failure.DriftURL = scan.driftURL
		}
	}
	return result
}

func (e *Extractor) scanLogWithRetries(ctx context.Context, job *ci.Job, openBaseline BaselineOpener) (logScan, error) {
	if job.Log == nil {
		return logScan{}, nil
	}
	for attempt := 1; ; attempt++ {
		scan, err := e.scanLog(ctx, job, openBaseline)
		if !errors.Is(err, io.ErrUnexpectedEOF) || attempt == maxReadAttempts {
			return scan, err
		}
	}
}

func (e *Extractor) scanLog(ctx context.Context, job *ci.Job, openBaseline BaselineOpener) (logScan, error) {
	var scan logScan
	options := analyzer.Options{
		Failed:   job.Conclusion == ci.Failed,
		Since:    job.FailureTime(),
		Redactor: e.Redactor,
		Warn:     func(message string) { scan.warnings = append(scan.warnings, message) },
	}
	var baseline Baseline
	var baselineStart, logStart environment.Recorder
	// The baseline is opened first, because finding it takes requests during which a download would idle.
	if openBaseline != nil {
		var err error
		baseline, err = openBaseline(ctx, job)
		switch {
		case err == nil:
			defer baseline.Close()
			options.Baseline = io.TeeReader(baseline, &baselineStart)
		case !errors.Is(err, ErrNoBaseline):
			options.Warn(fmt.Sprintf("not compared with a passing run: %v", err))
		}
	}

	log, err := job.Log(ctx)
	if err != nil {
		return scan, err
	}
	defer log.Close()
	watched, getPrintedHints := watchForHints(e.Hints, io.TeeReader(log, &logStart))
	scan.failures, err = e.Analyze(watched, options)
	scan.printedHints = getPrintedHints()
	scan.merge = logStart.FindMerge()
	if options.Baseline != nil && !baseline.IsDissimilar {
		scan.drift = logStart.FindDrift(&baselineStart)
		scan.driftURL = baseline.URL
	}
	return scan, err
}

// mergeTestReports adds the failed tests of job's reports to the failures of its log.
func (e *Extractor) mergeTestReports(
	ctx context.Context, job *ci.Job, failures []analyzer.Failure, warn func(string),
) ([]analyzer.Failure, error) {
	if job.Reports == nil {
		return failures, nil
	}
	options := analyzer.Options{Redactor: e.Redactor, Warn: warn}
	var errs []error
	for testReport, err := range job.Reports(ctx) {
		if err != nil {
			errs = append(errs, err)
			continue
		}
		if job.ReachedTests {
			failures = slices.DeleteFunc(slices.Clone(failures), isOnlyInfrastructure)
		}
		failures, err = options.MergeJUnit(failures, testReport.Content)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", testReport.Name, err))
		}
	}
	return failures, errors.Join(errs...)
}

// isOnlyInfrastructure reports whether dropping failure loses no evidence of another kind of failure.
func isOnlyInfrastructure(failure analyzer.Failure) bool {
	isCheck := func(item analyzer.Item) bool { return item.Kind != format.Infrastructure && item.Kind != format.Other }
	return failure.Kind == format.Infrastructure && !failure.Incomplete && !slices.ContainsFunc(failure.Items, isCheck)
}

func newFailure(job *ci.Job, failure analyzer.Failure) report.Failure {
	// Lists are empty in JSON, never null.
	failure.Lines = append([][2]int{}, failure.Lines...)
	failure.Tests = append([]string{}, failure.Tests...)
	failure.Frames = append([]format.Frame{}, failure.Frames...)
	return report.Failure{
		Failure: failure,
		Jobs:    []report.JobRef{newJobRef(job, &failure)},
		Verdict: report.NewUnknownVerdict(),
		Matches: []retrieval.Match{},
	}
}

// newJobRef points to the step that was running when failure was printed, or else to
// the first that failed. The log's title for the step is used if the service gave none.
func newJobRef(job *ci.Job, failure *analyzer.Failure) report.JobRef {
	ref := report.JobRef{Name: job.Name, Workflow: job.Workflow, URL: job.URL, Step: failure.Step, Items: failure.Items}
	for i, step := range slices.Backward(job.FailedSteps) {
		hadStarted := !step.Started.IsZero() && !step.Started.After(failure.Time)
		if i == 0 || hadStarted {
			ref.Step = step.Name
			ref.URL = step.URL
			break
		}
	}
	return ref
}
