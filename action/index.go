package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"example.com/culprit/action/internal/config"
	"example.com/culprit/action/internal/search"
	"example.com/culprit/action/internal/trust"
	"example.com/culprit/analyzer/redact"
	"example.com/culprit/retrieval"
)

// IndexOptions configure [App.UpdateIndex].
type IndexOptions struct {
	StateOptions
	Sources SourceOptions
	// RunsTarget, if not empty, is the repository or Jenkins job whose runs are saved.
	RunsTarget string
	Rebuild    bool
	Layout     Layout
}

// A Layout configures a Qdrant collection when it is created or rebuilt.
type Layout = search.Layout

// UpdateIndex creates or updates an index, and the history beside it.
func (a *App) UpdateIndex(ctx context.Context, options IndexOptions) error {
	repositoryNames := slices.DeleteFunc(append([]string{options.RunsTarget}, options.Sources.GitHub...), isJenkinsTarget)
	settings, err := loadLocalConfig(ctx, options.ConfigPath, cmp.Or(repositoryNames...))
	if err != nil {
		return err
	}
	if err := options.applyConfiguredSources(settings.Sources); err != nil {
		return err
	}
	if options.RunsTarget == "" {
		return a.updateDocuments(ctx, options, settings.Redactor())
	}
	if options.getHistoryPath() == "" {
		return newUsageError("--runs with a Qdrant index requires --history, the path of the history file")
	}
	// Either may fail without preventing the other.
	documentsErr := a.updateDocuments(ctx, options, settings.Redactor())
	return errors.Join(documentsErr, a.updateHistory(ctx, options.RunsTarget, options.StateOptions, settings))
}

// applyConfiguredSources takes the configured sources if the options name none.
func (o *IndexOptions) applyConfiguredSources(configured config.Sources) error {
	sources := &o.Sources
	if o.RunsTarget != "" || len(slices.Concat(sources.GitHub, sources.Docs, sources.Jira, sources.JSONL)) > 0 {
		return nil
	}
	o.RunsTarget = configured.Runs
	sources.GitHub = configured.GitHub
	sources.Jira = configured.Jira
	var docsErr, jsonlErr error
	sources.Docs, docsErr = trust.JoinWithinRoot(trust.GetCheckoutRoot(), configured.Docs)
	sources.JSONL, jsonlErr = trust.JoinWithinRoot(trust.GetCheckoutRoot(), configured.JSONL)
	return cmp.Or(docsErr, jsonlErr)
}

func (a *App) updateDocuments(ctx context.Context, options IndexOptions, redactor *redact.Redactor) error {
	sources, sourceErr := a.openSources(ctx, options.Sources, !search.IsQdrant(options.Index))
	if len(sources) == 0 && sourceErr != nil {
		return sourceErr
	}
	// Without a source, an existing index may still gain dense vectors, or be repaired or rebuilt.
	if len(sources) == 0 && options.RunsTarget == "" && errors.Is(checkStore(ctx, options.Index), fs.ErrNotExist) {
		return newUsageError("name a source with --jsonl, --docs, --github, --jira or --runs, or in .github/culprit.yml")
	}
	edited, err := search.EditStore(ctx, a.console, options.Index, options.Layout, redactor)
	if err != nil {
		return err
	}
	defer edited.Close()
	options.Models.Reranker = search.NoModel
	models := search.OpenModels(ctx, a.console, options.Models, options.Index)
	defer models.Close()

	if options.Rebuild {
		if models.Embedder == nil && options.Models.Embedder != search.NoModel {
			return errors.New("a rebuild with no embedder would drop any dense vectors; pass --embedder none to accept that")
		}
		if err := retrieval.Rebuild(ctx, edited, models.NewIndexOptions(a.console, redactor)); err != nil {
			return err
		}
	}
	index, err := retrieval.Open(ctx, edited, models.NewIndexOptions(a.console, redactor))
	if err != nil {
		return err
	}
	stats, err := index.Update(ctx, sources...)
	if err == nil || stats.Total > 0 {
		fmt.Fprintf(a.console.Stdout, "%d documents: %d added, %d changed, %d deleted, %d embedded\n",
			stats.Total, stats.Added, stats.Changed, stats.Deleted, stats.Embedded)
	}
	return errors.Join(sourceErr, err)
}

// checkStore returns the error of opening an existing index. Opening it for writing would create it.
func checkStore(ctx context.Context, index string) error {
	opened, err := search.OpenStore(ctx, index)
	if err == nil {
		opened.Close()
	}
	return err
}
