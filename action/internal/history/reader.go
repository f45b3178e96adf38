package history

import (
	"cmp"
	"context"
	"slices"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/extract"
	"example.com/culprit/analyzer/redact"
	"example.com/culprit/internal/parallel"
)

// maxParallelLogs bounds the concurrent downloads for one earlier run.
const maxParallelLogs = 4

// A runReader converts an earlier run to its stored form.
type runReader struct {
	provider  ci.Provider
	extractor *extract.Extractor
	// counterparts are the failed jobs that the run is compared with, if any.
	counterparts []ci.Job
}

// A logSelector chooses which failed jobs' logs to read, and how to open their baselines.
type logSelector func(failedJobs []ci.Job) ([]ci.Job, extract.BaselineOpener)

// readRun lists a run's jobs and analyzes the selected logs. What could be read is
// returned with any error.
func (r *runReader) readRun(ctx context.Context, run *ci.Run, selectLogs logSelector) (Run, error) {
	stored := NewRun(run)
	jobs, err := r.provider.ListJobs(ctx, *run, ci.JobFilter{IsEvidence: true, Counterparts: r.counterparts})
	if err != nil {
		// In a partial list, a job that failed would appear not to have run.
		return stored, err
	}
	var failedJobs []ci.Job
	for _, job := range jobs {
		if job.Conclusion == ci.Failed && !job.IsContainer {
			failedJobs = append(failedJobs, job)
		}
	}
	selected, openBaseline := selectLogs(failedJobs)
	results := parallel.Map(maxParallelLogs, selected, func(job ci.Job) extract.Result {
		job.Console = nil // Nothing of an earlier run is quoted.
		return r.extractor.Extract(ctx, &job, openBaseline)
	})

	stored.Jobs = []Job{}
	for _, job := range jobs {
		if job.Conclusion != ci.Passed && job.Conclusion != ci.Failed {
			continue
		}
		if job.Ended.After(stored.Ended) {
			stored.Ended = job.Ended
		}
		stored.Jobs = append(stored.Jobs, newAnalyzedJob(&job, results))
	}
	var errs []error
	for _, result := range results {
		errs = append(errs, result.ReadErr)
	}
	return stored, cmp.Or(errs...)
}

func newAnalyzedJob(job *ci.Job, results []extract.Result) Job {
	for _, result := range results {
		if result.Job.URL == job.URL && result.Job.Name == job.Name && result.ReadErr == nil {
			stored := NewJob(job, result.Failures)
			stored.BaseCommit = cmp.Or(stored.BaseCommit, result.Merge.Base)
			return stored
		}
	}
	return NewJob(job, nil)
}

// A nameRedactor redacts the names in runs, with a cache, since a history repeats few
// names many times. Stored and listed runs both pass through it, so they stay comparable.
type nameRedactor struct {
	redactor *redact.Redactor
	cache    map[string]string
}

func newNameRedactor(redactor *redact.Redactor) *nameRedactor {
	return &nameRedactor{redactor: redactor, cache: map[string]string{}}
}

func (n *nameRedactor) redactName(name string) string {
	redacted, isCached := n.cache[name]
	if !isCached {
		redacted = n.redactor.Redact(name)
		n.cache[name] = redacted
	}
	return redacted
}

func (n *nameRedactor) redactRun(run Run) Run {
	run.Branch = n.redactName(run.Branch)
	run.Jobs = slices.Clone(run.Jobs)
	for i := range run.Jobs {
		job := &run.Jobs[i]
		job.Name = n.redactName(job.Name)
		job.Runner = n.redactName(job.Runner)
		job.SkippedSteps = slices.Clone(job.SkippedSteps)
		for j, step := range job.SkippedSteps {
			job.SkippedSteps[j] = n.redactName(step)
		}
	}
	return run
}
