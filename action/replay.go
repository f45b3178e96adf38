package action

import (
	"context"

	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/pipeline"
	"example.com/culprit/action/internal/render"
)

// ReplayOptions configure [App.Replay].
type ReplayOptions struct {
	// Target is OWNER/REPO on GitHub, or the URL of a Jenkins job.
	Target   string
	RunCount int
	Format   string
	StateOptions
}

// Replay prints the reports that earlier failed runs would have had. It posts nothing.
func (a *App) Replay(ctx context.Context, options ReplayOptions) error {
	if options.RunCount < 1 {
		return newUsageError("--last is %d, expected at least 1", options.RunCount)
	}
	flow, closeTarget, err := a.openTarget(ctx, options.Target, options.StateOptions)
	if err != nil {
		return err
	}
	runs, err := a.replayRuns(ctx, flow, options)
	a.console.WarnAll(closeTarget())
	if err != nil && len(runs) == 0 {
		return err
	}
	if err != nil {
		a.console.Warnf("stopped early: %v", err)
	}

	costs := history.RankCosts(runs)
	if options.Format == "text" {
		return a.console.Print(render.Costs(runs, costs))
	}
	return a.console.PrintJSON(struct {
		Runs  []history.Replayed `json:"runs"`
		Costs []history.Cost     `json:"costliest"`
	}{runs, costs})
}

// replayRuns prints each run as soon as it is ready, if the format is text.
func (a *App) replayRuns(ctx context.Context, flow *pipeline.Pipeline, options ReplayOptions) ([]history.Replayed, error) {
	runs := []history.Replayed{}
	for replayed, err := range flow.Replay(ctx) {
		if err != nil {
			return runs, err
		}
		runs = append(runs, replayed)
		if options.Format == "text" {
			err = a.console.Print(a.console.Palette().Replayed(&replayed))
		}
		a.console.WarnAll(replayed.Report.Warnings)
		if err != nil || len(runs) == options.RunCount {
			return runs, err
		}
	}
	return runs, nil
}
