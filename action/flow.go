package action

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/comment"
	"example.com/culprit/action/internal/github"
	"example.com/culprit/action/internal/githubactions"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/jenkins"
	"example.com/culprit/action/internal/pipeline"
	"example.com/culprit/action/internal/search"
	"example.com/culprit/action/internal/trust"
	"example.com/culprit/analyzer"
	"example.com/culprit/analyzer/redact"
	"example.com/culprit/internal/githubapi"
	"example.com/culprit/retrieval"
)

// A flow is a pipeline with the resources that it loads on demand.
type flow struct {
	pipeline.Pipeline
	index *search.LazyIndex
	// historyWarning is the reason that the saved history was not used.
	historyWarning string
}

// close frees the index, and returns the warnings of what was loaded.
func (f *flow) close() (warnings []string) {
	warnings = f.index.Close()
	if f.historyWarning != "" {
		warnings = append(warnings, f.historyWarning)
	}
	return warnings
}

// setHistory makes the pipeline load the saved history on first use. One that is unreadable,
// or is of another repository than a non-empty repositoryName, counts as empty.
func (f *flow) setHistory(options StateOptions, repositoryName string) {
	path := options.getHistoryPath()
	if path == "" {
		return
	}
	f.LoadHistory = sync.OnceValue(func() *history.History {
		saved, err := history.Load(path)
		if err == nil && repositoryName != "" {
			err = saved.CheckRepository(repositoryName)
		}
		if err != nil {
			f.historyWarning = fmt.Sprintf("history file %s was not used: %v", path, err)
			return &history.History{}
		}
		return saved
	})
}

// getHistoryPath returns "" if there is nowhere to keep a history.
func (o StateOptions) getHistoryPath() string {
	return search.ResolveIndexFile(o.HistoryPath, o.Index, history.FileName)
}

// newGitHubFlow wires a pipeline to the event's repository. Without a saved index it
// searches the repository's issues, and the docs in workspace unless that is empty.
func (a *App) newGitHubFlow(ctx context.Context, event githubactions.Event, workspace string, options StateOptions) (*flow, error) {
	client, err := trust.NewGitHubClient(event.Repository.Server)
	if err != nil {
		return nil, err
	}
	host := github.NewRepository(client, event.Repository)
	configs := &configLoader{console: a.console, client: client, path: options.ConfigPath}
	f := &flow{
		Provider:      githubactions.NewProvider(client, event.Repository, host, event),
		Repository:    event.Repository,
		Analyze:       analyzer.Analyze,
		Quota:         client,
		LoadConfig:    configs.load,
		OpenHost:      func(ci.Repository) (comment.Host, error) { return host, nil },
		ReadFile:      trust.ReadCheckoutFile,
		MaskedTextURL: event.SummaryURL,
		SettleDelay:   settleDelay,
	}
	f.setHistory(options, event.Repository.Name)

	listSources := func(ctx context.Context, warn func(string)) ([]retrieval.Source, *redact.Redactor) {
		settings, err := configs.load(ctx, event.Repository)
		if err != nil {
			return nil, nil // The pipeline reports it.
		}
		return search.ListEphemeralSources(client, event.Repository.Name, workspace, settings.Sources, warn), settings.Redactor()
	}
	f.index = search.NewLazyIndex(ctx, a.console, options.Index, options.Models, listSources)
	filter := search.MatchFilter{Index: f.index}
	if options.Index != "" {
		filter.ReadIssueState = func(ctx context.Context, _ ci.Repository, number int) (string, bool) {
			return host.GetIssueState(ctx, number)
		}
	}
	f.Searcher = filter
	return f, nil
}

// A jenkinsFlow is a flow whose provider and code hosts are replaced for each build.
type jenkinsFlow struct {
	flow
	client       *jenkins.Client
	githubClient *githubapi.Client
}

// newJenkinsFlow reads the credentials for Jenkins and GitHub from the environment.
func (a *App) newJenkinsFlow(ctx context.Context, target jenkins.URL, options StateOptions) (*jenkinsFlow, error) {
	client, err := jenkins.NewClientFromEnvironment(target.Root)
	if err != nil {
		return nil, usageError{err}
	}
	githubClient, err := trust.NewGitHubClient("")
	if err != nil {
		return nil, err
	}
	configs := &configLoader{console: a.console, client: githubClient, path: options.ConfigPath}
	f := &jenkinsFlow{client: client, githubClient: githubClient}
	f.Pipeline = pipeline.Pipeline{
		Analyze:        analyzer.Analyze,
		Quota:          githubClient,
		LoadConfig:     configs.loadForBuild,
		RequiresConfig: true,
		ReadFile:       trust.ReadCheckoutFile,
	}
	f.setHistory(options, "")
	f.index = search.NewLazyIndex(ctx, a.console, options.Index, options.Models, nil)
	if f.index != nil {
		f.Searcher = search.MatchFilter{Index: f.index, ReadIssueState: f.readIssueState}
	}
	return f, nil
}

// openProvider sets a new provider for the builds beneath scope. The caller must close it.
func (f *jenkinsFlow) openProvider(scope jenkins.URL) *jenkins.Provider {
	provider := jenkins.NewProvider(f.client, scope, func(repository ci.Repository) (ci.CodeHost, error) {
		return f.openRepository(repository)
	})
	f.Provider = provider
	return provider
}

func (f *jenkinsFlow) openRepository(repository ci.Repository) (*github.Repository, error) {
	if !trust.IsClientServer(f.githubClient, repository.Server) {
		return nil, fmt.Errorf("the pull request is on %s; set GITHUB_API_URL to that server's API", repository.Server)
	}
	return github.NewRepository(f.githubClient, repository), nil
}

func (f *jenkinsFlow) readIssueState(ctx context.Context, repository ci.Repository, number int) (state string, isDeleted bool) {
	host, err := f.openRepository(repository)
	if err != nil {
		return "", false
	}
	return host.GetIssueState(ctx, number)
}

// openTarget returns the flow for a target: OWNER/REPO on GitHub, or the URL of a Jenkins
// job or folder. The caller must call the returned function, which returns the warnings.
func (a *App) openTarget(ctx context.Context, target string, options StateOptions) (*pipeline.Pipeline, func() []string, error) {
	if !isJenkinsTarget(target) {
		repository, err := github.ParseRepository("", target)
		if err != nil {
			return nil, nil, usageError{err}
		}
		// The docs are not searched, since today's may already describe a past failure.
		f, err := a.newGitHubFlow(ctx, githubactions.Event{Repository: repository}, "", options)
		if err != nil {
			return nil, nil, err
		}
		f.RequiresConfig = true
		return &f.Pipeline, f.close, nil
	}
	scope, err := jenkins.ParseURL(target)
	if err != nil {
		return nil, nil, usageError{err}
	}
	f, err := a.newJenkinsFlow(ctx, scope, options)
	if err != nil {
		return nil, nil, err
	}
	provider := f.openProvider(scope)
	closeTarget := func() []string {
		provider.Close()
		return f.close()
	}
	return &f.Pipeline, closeTarget, nil
}

func isJenkinsTarget(target string) bool { return strings.Contains(target, "://") }
