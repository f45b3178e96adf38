package githubactions

import (
	"errors"
	"slices"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"example.com/culprit/action/internal/ci"
)

var errOwnLog = &ci.RemedyError{
	Err: errors.New("a job's log is published only when the job ends"),
	Remedy: "pipe the failing step through `tee` and set `log-file`, " +
		"or run culprit from a later job or a `workflow_run` workflow",
}

// markSelf identifies the job that culprit is a step of. In another workflow's run, it marks
// the job of the same name, which may have looked at the comment for the last time.
func (p *Provider) markSelf(run *ci.Run, jobs []ci.Job, sources []*gh.WorkflowJob) {
	if !run.ContainsSelf {
		for i := range jobs {
			job := &jobs[i]
			if job.Conclusion == ci.Running && job.Name == p.selfJobName && hasPassedEarlierSteps(sources[i]) {
				job.IsSelf = true
				job.Conclusion = ci.Passed
				job.Log = nil
			}
		}
		return
	}
	i := p.findSelf(jobs, sources)
	if i < 0 {
		return
	}
	self := &jobs[i]
	self.IsSelf = true
	self.Conclusion = p.getSelfConclusion(sources[i])
	self.IsUnmasked = true
	self.Console = self.Log
	self.Log = p.event.LogFile
	self.Reports = p.event.TestReports
	switch {
	case self.Log != nil:
	case self.Conclusion == ci.Failed:
		self.Log = ci.NewFailingOpener(errOwnLog)
	default:
		p.selfJobName = self.Name
	}
}

// findSelf returns the index of culprit's job, or -1. The API knows jobs by display name,
// and the runner only by their key in the workflow file.
func (p *Provider) findSelf(jobs []ci.Job, sources []*gh.WorkflowJob) int {
	var running []int
	for i, job := range jobs {
		if job.Conclusion == ci.Running {
			running = append(running, i)
		}
	}
	tests := []func(i int) bool{
		func(i int) bool { return p.event.runnerName != "" && jobs[i].Runner == p.event.runnerName },
		func(i int) bool { return jobs[i].Family() == p.event.jobKey && hasFailedStep(sources[i]) },
		func(i int) bool { return jobs[i].Family() == p.event.jobKey || len(running) == 1 },
		func(i int) bool { return p.event.LogFile != nil && hasFailedStep(sources[i]) },
	}
	for _, isSelf := range tests {
		if index := slices.IndexFunc(running, isSelf); index >= 0 {
			return running[index]
		}
	}
	return -1
}

// getSelfConclusion returns how the steps before culprit's ended. The jobs API lags behind
// them, so it shows a pass only once it has caught up. The runner's job.status never lags.
func (p *Provider) getSelfConclusion(source *gh.WorkflowJob) ci.Conclusion {
	switch {
	case p.event.jobStatus == "failure" || hasFailedStep(source):
		return ci.Failed
	case p.event.jobStatus == "success":
		return ci.Passed
	case p.event.jobStatus != "":
		return ci.Running
	case p.event.LogFile == nil && hasPassedEarlierSteps(source), hasReachedCulprit(source):
		return ci.Passed
	}
	return ci.Running
}

// hasPassedEarlierSteps reports whether no step has failed, and none but culprit's can still fail.
func hasPassedEarlierSteps(source *gh.WorkflowJob) bool {
	unfinishedCount := 0
	for _, step := range source.Steps {
		isCleanup := strings.HasPrefix(step.GetName(), "Post ") || step.GetName() == "Complete job"
		if step.GetStatus() != "completed" && !isCleanup {
			unfinishedCount++
		}
	}
	return !hasFailedStep(source) && (unfinishedCount <= 1 || hasReachedCulprit(source))
}

// hasReachedCulprit reports whether the step in progress is named after the action.
func hasReachedCulprit(source *gh.WorkflowJob) bool {
	return slices.ContainsFunc(source.Steps, func(step *gh.TaskStep) bool {
		return step.GetStatus() == "in_progress" && strings.Contains(strings.ToLower(step.GetName()), "culprit")
	})
}
