package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/config"
	"example.com/culprit/action/internal/diff"
	"example.com/culprit/action/internal/extract"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/action/internal/verdict"
	"example.com/culprit/analyzer/redact"
	"example.com/culprit/internal/parallel"
	"example.com/culprit/internal/quota"
)

// ExplainJobs reports the causes of jobs that belong to no readable run, such as local logs.
// openBaseline may be nil.
func (p *Pipeline) ExplainJobs(
	ctx context.Context, repository ci.Repository, jobs []ci.Job, openBaseline extract.BaselineOpener,
) (Result, error) {
	r := report.New()
	settings, configured, err := p.applyConfig(ctx, repository, jobs, &r)
	if err != nil {
		return Result{Report: r}, err
	}
	extractFailures(ctx, p.newExtractor(&settings), configured, openBaseline, &r)
	r.Diff = p.LocalDiff
	verdict.Classify(&r, history.Comparison{Diff: diff.Diff{Files: p.LocalDiff}}, p.ReadFile)
	p.addMatches(ctx, repository, time.Time{}, &r)
	return Result{Report: p.finishReport(ctx, r, settings.Redactor()), Redactor: settings.Redactor()}, nil
}

// explainRun reports the causes of a run's failed jobs, from what was known at cutoff
// unless that is zero. A part that cannot be done becomes a warning.
func (p *Pipeline) explainRun(
	ctx context.Context, run *ci.Run, failedJobs []ci.Job, cutoff time.Time,
) (report.Report, *redact.Redactor, error) {
	r := report.New()
	if len(failedJobs) == 0 {
		return r, nil, nil
	}
	if p.Searcher != nil && failedJobs[0].Conclusion == ci.Failed {
		p.Searcher.Prepare()
	}
	settings, jobs, err := p.applyConfig(ctx, run.Repository, prioritizeLogs(failedJobs), &r)
	if err != nil {
		return r, nil, err
	}
	extractor := p.newExtractor(&settings)
	baselines := history.NewBaselines(ctx, p.Provider, run, failedJobs, cutoff)
	defer baselines.Close()

	tested := *run
	tested.Merge = extractFailures(ctx, extractor, jobs, baselines.Open, &r)
	if len(r.Failures) == 0 {
		return report.Redact(extractor.Redactor, r), extractor.Redactor, nil
	}
	saved := p.loadHistory()
	collector := history.Collector{
		Provider:  p.Provider,
		Extractor: extractor,
		Baselines: baselines,
		Saved:     saved.Runs,
		Cutoff:    cutoff,
	}
	comparison, err := collector.Collect(ctx, &tested, failedJobs, &r)
	r.AddError(err)
	r.Diff = comparison.Diff.Files
	verdict.Classify(&r, comparison, p.ReadFile)
	p.addMatches(ctx, run.Repository, cutoff, &r)
	if strings.EqualFold(saved.Repository, run.Repository.Name) {
		// The pull request's own feedback is read when it is published, and may have been retracted.
		verdict.ApplyFeedback(&r, saved.ListFeedback(comparison.PullNumber, cutoff), 0)
	}
	return p.finishReport(ctx, r, extractor.Redactor), extractor.Redactor, nil
}

func (p *Pipeline) newExtractor(settings *config.Config) *extract.Extractor {
	return &extract.Extractor{Analyze: p.Analyze, Redactor: settings.Redactor(), Hints: settings.Hints}
}

func (p *Pipeline) loadHistory() *history.History {
	if p.LoadHistory == nil {
		return &history.History{}
	}
	return p.LoadHistory()
}

// finishReport redacts the report before a language model sees it, and again afterwards.
func (p *Pipeline) finishReport(ctx context.Context, r report.Report, redactor *redact.Redactor) report.Report {
	r = report.Redact(redactor, r)
	if p.Explainer == nil || len(r.Failures) == 0 {
		return r
	}
	p.Explainer.ExplainReport(ctx, &r, redactor)
	return report.Redact(redactor, r)
}

// prioritizeLogs puts one job of each matrix first, and gives the others' logs a lower
// priority, in case the quota runs low.
func prioritizeLogs(jobs []ci.Job) []ci.Job {
	var first, extra []ci.Job
	isSeen := map[string]bool{}
	for _, job := range jobs {
		if open := job.Log; open != nil && isSeen[job.Family()] {
			job.Log = func(ctx context.Context) (io.ReadCloser, error) {
				return open(quota.WithPriority(ctx, quota.ExtraMatrixJobs))
			}
			extra = append(extra, job)
		} else {
			first = append(first, job)
		}
		isSeen[job.Family()] = true
	}
	return append(first, extra...)
}

// extractFailures adds the jobs' failures to r, grouped by cause. It returns the merge
// that the run checked out, if a log shows it.
func extractFailures(
	ctx context.Context, extractor *extract.Extractor, jobs []configuredJob,
	openBaseline extract.BaselineOpener, r *report.Report,
) ci.Merge {
	isIgnored := map[*ci.Job]bool{}
	var inputs []*ci.Job
	for i := range jobs {
		inputs = append(inputs, &jobs[i].Job)
		isIgnored[&jobs[i].Job] = jobs[i].isIgnored
	}
	results := parallel.Map(maxParallelLogs, inputs, func(job *ci.Job) extract.Result {
		return extractor.Extract(ctx, job, openBaseline)
	})
	r.AddWarnings(summarizeWarnings(results)...)

	// Ignored jobs are removed last, so that a gate which waits for one is removed too.
	var failuresByJob [][]report.Failure
	for _, result := range extract.DropCascadingFailures(results) {
		if !isIgnored[result.Job] {
			failuresByJob = append(failuresByJob, result.Failures)
		}
	}
	r.Failures = report.Group(failuresByJob)
	// Job and step names are compared with those of earlier runs, which are stored redacted.
	for i := range r.Failures {
		r.Failures[i].Jobs = report.Redact(extractor.Redactor, r.Failures[i].Jobs)
	}

	var merge ci.Merge
	for _, result := range results {
		merge = cmp.Or(merge, result.Merge)
	}
	return merge
}

// summarizeWarnings returns each distinct warning once, after the jobs that it concerns.
func summarizeWarnings(results []extract.Result) []string {
	var messages []string
	jobNames := map[string][]string{}
	for _, result := range results {
		for _, message := range result.Warnings {
			if jobNames[message] == nil {
				messages = append(messages, message)
			}
			jobNames[message] = append(jobNames[message], result.Job.Name)
		}
	}
	var warnings []string
	for _, message := range messages {
		subject := jobNames[message][0]
		if otherCount := len(jobNames[message]) - 1; otherCount > 0 {
			subject += fmt.Sprintf(" and %d more", otherCount)
		}
		warnings = append(warnings, subject+": "+message)
	}
	return warnings
}
