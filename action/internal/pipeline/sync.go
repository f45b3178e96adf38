package pipeline

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/comment"
	"example.com/culprit/action/internal/extract"
	"example.com/culprit/action/internal/history"
)

// historyArtifact is the name under which the scheduled workflow uploads the history.
const historyArtifact = "culprit-history"

// SyncOptions configure [Pipeline.SyncHistory].
type SyncOptions struct {
	Now time.Time
	// Warn is told of each run that is left for the next update.
	Warn     func(message string)
	Progress func(done, total int)
}

// A repositoryHost is a host that has feedback, and can name what a range of commits merged.
type repositoryHost interface {
	comment.FeedbackHost
	FindOrigin(ctx context.Context, from, to string, isAdjacent bool) (ci.Link, error)
}

// SyncHistory adds the provider's new runs to saved, analyzed as the failed run's logs are.
// For one repository it first adds what earlier updates uploaded and the feedback, since
// the runs may use up the quota. After an error, saved holds what was read.
func (p *Pipeline) SyncHistory(ctx context.Context, saved *history.History, options SyncOptions) error {
	syncer := history.Syncer{Provider: p.Provider, Warn: options.Warn, Progress: options.Progress}
	syncer.NewExtractor = func(ctx context.Context, run *ci.Run) (*extract.Extractor, error) {
		settings, err := p.loadConfig(ctx, run.Repository)
		return &extract.Extractor{Analyze: p.Analyze, Redactor: settings.Redactor()}, err
	}
	if p.Repository.Name == "" {
		_, err := syncer.Sync(ctx, saved, time.Time{})
		return err
	}

	if err := saved.CheckRepository(p.Repository.Name); err != nil {
		return err
	}
	saved.Repository = p.Repository.Name
	if err := p.restoreHistory(ctx, saved); err != nil {
		return fmt.Errorf("restore the history from its artifacts: %w", err)
	}
	since := saved.GetSyncStart(options.Now)
	host, err := p.OpenHost(p.Repository)
	if repository, hasFeedback := host.(repositoryHost); hasFeedback && err == nil {
		syncer.FindOrigin = repository.FindOrigin
		err = comment.SyncFeedback(ctx, repository, saved, since, options.Now)
	}
	if err != nil {
		return err
	}
	isComplete, err := syncer.Sync(ctx, saved, since)
	if isComplete {
		saved.Updated = options.Now
	}
	return err
}

func (p *Pipeline) restoreHistory(ctx context.Context, saved *history.History) error {
	reader, hasArtifacts := p.Provider.(ci.ArtifactReader)
	if !hasArtifacts {
		return nil
	}
	for content, err := range reader.ListArtifactFiles(ctx, historyArtifact, history.FileName) {
		if err != nil {
			return err
		}
		uploaded, err := history.Read(bytes.NewReader(content))
		if err != nil {
			return err
		}
		if strings.EqualFold(uploaded.Repository, saved.Repository) {
			saved.Merge(uploaded)
		}
	}
	return nil
}
