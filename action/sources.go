package action

import (
	"context"
	"errors"
	"os"
	"sync"

	"example.com/culprit/action/internal/trust"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/source"
	"example.com/culprit/retrieval/source/docs"
	githubsource "example.com/culprit/retrieval/source/github"
	"example.com/culprit/retrieval/source/jira"
	"example.com/culprit/retrieval/source/jsonl"
)

// SourceOptions say where an index's documents come from.
type SourceOptions struct {
	JSONL   []string
	Docs    []string
	GitHub  []string
	Jira    []string
	JiraURL string
	// Shareable lets these sources be quoted to the readers of any repository.
	Shareable bool
}

// openSources returns the sources that could be opened, with the errors of the others.
func (a *App) openSources(ctx context.Context, options SourceOptions, isLocalIndex bool) ([]retrieval.Source, error) {
	kinds := []struct {
		names []string
		open  func(name string) (retrieval.Source, error)
	}{
		{options.JSONL, jsonl.New},
		{options.Docs, func(directory string) (retrieval.Source, error) { return docs.New(directory, a.console.Warnf) }},
		{options.GitHub, a.openGitHubSource},
		{options.Jira, func(query string) (retrieval.Source, error) { return a.openJiraSource(options.JiraURL, query) }},
	}
	mayBeCached := isLocalIndex && trust.IsInActions()
	checkPrivate := sync.OnceValue(func() error { return trust.CheckPrivate(ctx) })

	var sources []retrieval.Source
	var errs []error
	for _, kind := range kinds {
		for _, name := range kind.names {
			opened, err := kind.open(name)
			if IsUsageError(err) {
				return nil, err
			}
			if err != nil {
				errs = append(errs, err)
				continue
			}
			opened = source.Shareable(opened, options.Shareable)
			if mayBeCached {
				opened = source.Guard(opened, os.Getenv("GITHUB_REPOSITORY"), checkPrivate)
			}
			sources = append(sources, opened)
		}
	}
	return sources, errors.Join(errs...)
}

func (a *App) openGitHubSource(name string) (retrieval.Source, error) {
	client, err := newClientFor(name)
	if err != nil {
		return nil, err
	}
	opened, err := githubsource.New(client, name, a.console.Warnf)
	if err != nil {
		return nil, usageError{err}
	}
	return opened, nil
}

func (a *App) openJiraSource(siteURL, query string) (retrieval.Source, error) {
	if siteURL == "" {
		return nil, newUsageError("--jira needs the site's URL in --jira-url or JIRA_URL")
	}
	site := jira.Site{URL: siteURL, Email: os.Getenv("JIRA_EMAIL"), Token: os.Getenv("JIRA_TOKEN")}
	opened, err := jira.New(site, query, a.console.Warnf)
	if err != nil {
		return nil, usageError{err}
	}
	return opened, nil
}
