package pipeline

import (
	"context"
	"errors"
	"fmt"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/comment"
	"example.com/culprit/action/internal/verdict"
)

// MaxRerunLimit is the highest valid value of [Pipeline.MaxReruns].
const MaxRerunLimit = 5

// rerunIfTransient starts the failed jobs again if nothing suggests that the code is at
// fault. The service counts the attempts, so the limit holds whoever started them.
func (p *Pipeline) rerunIfTransient(ctx context.Context, result *Result) {
	rerunner, canRerun := p.Provider.(ci.Rerunner)
	if !canRerun || p.MaxReruns == 0 || !verdict.ShouldRerun(result.Report.Failures) {
		return
	}
	isRerun, err := p.rerunFailedJobs(ctx, rerunner, &result.Run)
	if err != nil {
		result.Report.AddWarnings(fmt.Sprintf("the failed jobs were not re-run: %v", err))
	}
	result.IsRerun = isRerun
}

// rerunFailedJobs returns false without an error if run has reached the limit or was superseded.
func (p *Pipeline) rerunFailedJobs(ctx context.Context, rerunner ci.Rerunner, run *ci.Run) (bool, error) {
	attemptCount, err := rerunner.CountAttempts(ctx, *run)
	if err != nil || attemptCount > min(p.MaxReruns, MaxRerunLimit) {
		return false, err
	}
	isSuperseded, err := p.hasNewerRun(ctx, run)
	if err != nil || isSuperseded {
		return false, err
	}
	if run.Conclusion == ci.Running {
		return false, errors.New("the run has not ended; use a `workflow_run` workflow")
	}
	err = rerunner.RerunFailedJobs(ctx, *run)
	return err == nil, err
}

// hasNewerRun guards against cancel-in-progress, under which re-running an older run cancels the newer.
func (p *Pipeline) hasNewerRun(ctx context.Context, run *ci.Run) (bool, error) {
	for other, err := range p.Provider.ListRuns(ctx, ci.RunFilter{SameWorkflowAs: run}) {
		if err != nil {
			return false, err
		}
		isNewer := comment.GetVersion(&other).Compare(comment.GetVersion(run)) > 0
		if isNewer && other.StatusKey == run.StatusKey && other.HasSameBranch(run) {
			return true, nil
		}
	}
	return false, nil
}
