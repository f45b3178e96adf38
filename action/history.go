package action

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/config"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/pipeline"
	"example.com/culprit/action/internal/trust"
	"example.com/culprit/internal/quota"
)

// updateHistory brings the history file up to date with a repository or a Jenkins job.
func (a *App) updateHistory(ctx context.Context, target string, options StateOptions, settings config.Config) error {
	flow, closeTarget, err := a.openTarget(ctx, target, options)
	if err != nil {
		return err
	}
	defer closeTarget()
	if own := os.Getenv("GITHUB_REPOSITORY"); trust.IsInActions() && !strings.EqualFold(own, target) {
		return newUsageError("in a workflow, --runs must name its own repository, %s, "+
			"because all readers of that repository can read the history", own)
	}
	path := options.getHistoryPath()
	saved, err := history.Load(path)
	if err != nil {
		return fmt.Errorf("%w; delete it, and it is restored from its artifacts, or from the builds that Jenkins still has", err)
	}
	flow.LoadConfig = addRedactions(flow.LoadConfig, settings, isJenkinsTarget(target))
	reportProgress := a.console.NewProgress()
	previousCount := len(saved.Runs)
	err = flow.SyncHistory(ctx, saved, pipeline.SyncOptions{
		Now:      time.Now(),
		Warn:     a.console.Warn,
		Progress: func(done, total int) { reportProgress("reading runs", done, total) },
	})
	if errors.Is(err, quota.ErrReserve) {
		a.console.Warnf("history sync is incomplete, and the next update resumes it: %v", err)
		err = nil
	}
	// What was read before an error or a signal is kept.
	if err := errors.Join(err, saved.Save(context.WithoutCancel(ctx), path)); err != nil {
		return err
	}
	const summary = "%d runs: %d added; feedback on %d pull requests\n"
	return a.console.Print(fmt.Sprintf(summary, len(saved.Runs), len(saved.Runs)-previousCount, len(saved.Feedback)))
}

type loadConfigFunc = func(context.Context, ci.Repository) (config.Config, error)

// addRedactions returns a loader of the local redactions, plus each repository's own if isPerRepository.
func addRedactions(load loadConfigFunc, local config.Config, isPerRepository bool) loadConfigFunc {
	return func(ctx context.Context, repository ci.Repository) (config.Config, error) {
		if !isPerRepository {
			return local, nil
		}
		settings, err := load(ctx, repository)
		settings.Redact = slices.Concat(local.Redact, settings.Redact)
		return settings, err
	}
}
