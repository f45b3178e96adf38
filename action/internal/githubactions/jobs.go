package githubactions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	gh "github.com/google/go-github/v60/github"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/internal/githubapi"
)

// uploadDelays are the waits before requesting again a log that may still be uploading.
var uploadDelays = []time.Duration{300 * time.Millisecond, 1500 * time.Millisecond}

// ListJobs returns the jobs of one attempt. If the run failed although no job did, it
// adds a job that stands for the run.
func (p *Provider) ListJobs(ctx context.Context, run ci.Run, filter ci.JobFilter) ([]ci.Job, error) {
	sources, err := p.listJobSources(ctx, &run)
	if githubapi.IsNotFound(err) {
		err = ci.MarkGone(err)
	}
	if err != nil {
		return nil, fmt.Errorf("list the run's jobs: %w", err)
	}
	jobs := make([]ci.Job, len(sources))
	for i, source := range sources {
		jobs[i] = p.convertJob(&run, source, filter.IsEvidence)
	}
	if filter.IsEvidence {
		return jobs, nil
	}

	p.markSelf(&run, jobs, sources)
	err = p.resolveStops(ctx, &run, jobs, sources)
	if run.Conclusion == ci.Failed && !slices.ContainsFunc(jobs, func(job ci.Job) bool { return job.Conclusion == ci.Failed }) {
		jobs = append(jobs, p.newRunJob(&run, len(jobs)))
	}
	return jobs, err
}

func (p *Provider) listJobSources(ctx context.Context, run *ci.Run) ([]*gh.WorkflowJob, error) {
	list := func() ([]*gh.WorkflowJob, error) { return p.api.ListJobs(ctx, run.Number, run.Attempt) }
	if run.Conclusion == ci.Running {
		return list()
	}
	return p.jobLists.Get(run.ID, list)
}

func (p *Provider) convertJob(run *ci.Run, source *gh.WorkflowJob, isEvidence bool) ci.Job {
	job := ci.Job{
		ID:         source.GetID(),
		Name:       source.GetName(),
		Workflow:   cmp.Or(source.GetWorkflowName(), run.Name),
		URL:        source.GetHTMLURL(),
		Runner:     source.GetRunnerName(),
		Conclusion: convertConclusion(source.GetStatus(), source.GetConclusion()),
		Started:    source.GetStartedAt().Time,
		Ended:      source.GetCompletedAt().Time,
	}
	var retryDelays []time.Duration
	if job.Conclusion != ci.Running && !isEvidence {
		retryDelays = uploadDelays
	}
	job.Log = p.newLogOpener(job.ID, retryDelays)
	for _, step := range source.Steps {
		switch step.GetConclusion() {
		case "skipped":
			job.SkippedSteps = append(job.SkippedSteps, step.GetName())
		case "failure", "cancelled", "timed_out":
			job.FailedSteps = append(job.FailedSteps, ci.Step{
				Name:    step.GetName(),
				URL:     fmt.Sprintf("%s#step:%d:1", job.URL, step.GetNumber()),
				Started: step.GetStartedAt().Time,
			})
		}
	}
	return job
}

func hasFailedStep(job *gh.WorkflowJob) bool {
	return slices.ContainsFunc(job.Steps, func(step *gh.TaskStep) bool { return step.GetConclusion() == "failure" })
}

func (p *Provider) newLogOpener(jobID int64, retryDelays []time.Duration) ci.Opener {
	return func(ctx context.Context) (io.ReadCloser, error) {
		log, err := p.api.OpenJobLog(ctx, jobID)
		for _, delay := range retryDelays {
			if !errors.Is(err, githubapi.ErrLogMissing) {
				break
			}
			select {
			case <-ctx.Done():
			case <-time.After(delay):
			}
			log, err = p.api.OpenJobLog(ctx, jobID)
		}
		if errors.Is(err, githubapi.ErrLogMissing) || errors.Is(err, githubapi.ErrLogExpired) {
			err = ci.MarkGone(err)
		}
		return log, err
	}
}

// newRunJob returns the job that stands for a run which failed although none of its jobs did.
func (p *Provider) newRunJob(run *ci.Run, jobCount int) ci.Job {
	message := "The run failed, though none of its jobs did"
	if jobCount == 0 {
		message = "The workflow did not start; check " + cmp.Or(p.getSource(run).Path, "its file")
	}
	return ci.Job{
		ID:         run.Number,
		Name:       run.Name,
		Workflow:   run.Name,
		URL:        run.LatestAttemptURL,
		Conclusion: ci.Failed,
		Stop:       ci.Stop{Reason: ci.OtherStop, Message: message},
	}
}
