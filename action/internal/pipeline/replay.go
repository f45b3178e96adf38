package pipeline

import (
	"context"
	"iter"
	"slices"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/comment"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/internal/quota"
)

// Replay explains the provider's failed runs, newest first, each from what was known
// when it ended. It posts nothing. An error ends the sequence.
func (p *Pipeline) Replay(ctx context.Context) iter.Seq2[history.Replayed, error] {
	ctx = quota.WithPriority(ctx, quota.History)
	return func(yield func(history.Replayed, error) bool) {
		// A run that passed in the end may have failed first, and such runs cost the most.
		for listed, err := range p.Provider.ListRuns(ctx, ci.RunFilter{FirstAttemptsOnly: true}) {
			if err == nil && (listed.Conclusion != ci.Failed || listed.Ended.IsZero()) {
				continue
			}
			var replayed history.Replayed
			if err == nil {
				replayed, err = p.replayRun(ctx, listed.ID)
			}
			if err != nil {
				yield(replayed, err)
				return
			}
			if len(replayed.Report.Failures) > 0 && !yield(replayed, nil) {
				return
			}
		}
	}
}

func (p *Pipeline) replayRun(ctx context.Context, runID string) (history.Replayed, error) {
	ctx, cancel := context.WithTimeout(ctx, explainTimeout)
	defer cancel()
	run, runErr := p.Provider.GetRun(ctx, runID)
	if run.ID == "" {
		return history.Replayed{}, runErr
	}
	reading, err := p.readRun(ctx, &run, comment.NewStatus(&run), run.Ended)
	reading.report.AddError(runErr)

	stored := history.NewRun(&run)
	for _, job := range reading.jobs {
		if job.Conclusion != ci.Passed && job.Conclusion != ci.Failed {
			continue
		}
		failures := slices.DeleteFunc(slices.Clone(reading.report.Failures), func(f report.Failure) bool {
			return !slices.ContainsFunc(f.Jobs, func(ref report.JobRef) bool { return ref.Name == job.Name })
		})
		stored.Jobs = append(stored.Jobs, history.NewJob(&job, failures))
	}
	return report.Redact(reading.redactor, history.Replayed{Run: stored, Report: reading.report}), err
}
