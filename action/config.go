package action

import (
	"context"
	"fmt"
	"net/http"
	"os"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/config"
	"example.com/culprit/action/internal/console"
	"example.com/culprit/action/internal/github"
	"example.com/culprit/action/internal/memo"
	"example.com/culprit/action/internal/trust"
	"example.com/culprit/internal/githubapi"
)

// A configLoader reads each repository's configuration once, when it is first needed.
type configLoader struct {
	console *console.Console
	client  *githubapi.Client
	// path, if not empty, replaces every repository's own file.
	path  string
	cache memo.Map[config.Config]
}

// load reads the file of a repository that the token is known to see.
func (l *configLoader) load(ctx context.Context, repository ci.Repository) (config.Config, error) {
	return l.cache.Get(repository.Name, func() (config.Config, error) {
		if l.path != "" {
			return config.Load(l.path)
		}
		return github.FetchConfig(ctx, l.client.Repository(repository.Name))
	})
}

// loadForBuild is load for a repository that a Jenkins build names. GitHub responds to a
// repository that the token cannot see as it does to a missing file, so it checks that first.
func (l *configLoader) loadForBuild(ctx context.Context, repository ci.Repository) (config.Config, error) {
	if l.path != "" {
		return l.load(ctx, repository)
	}
	if !trust.IsClientServer(l.client, repository.Server) {
		return config.Config{}, nil
	}
	return l.cache.Get("build of "+repository.Name, func() (config.Config, error) {
		_, err := l.client.Repository(repository.Name).GetMetadata(ctx)
		switch {
		case err == nil:
			return l.load(ctx, repository)
		case !l.client.HasToken() && (githubapi.IsDenied(err) || githubapi.GetStatusCode(err) == http.StatusUnauthorized):
			l.console.Warnf("with no GITHUB_TOKEN, any %s of %s is not used", config.Path, repository.Name)
			return config.Config{}, nil
		}
		const message = "the token cannot read %s for its %s; grant that, or name a file with --config: %w"
		return config.Config{}, fmt.Errorf(message, repository.Name, config.Path, err)
	})
}

// loadLocalConfig returns the configuration for a command that concerns no single run: the
// file at path, or in a workflow its repository's, or the current checkout's, or else that
// of the repository named, if any.
func loadLocalConfig(ctx context.Context, path, repositoryName string) (config.Config, error) {
	if path != "" {
		return config.Load(path)
	}
	workflowRepository := os.Getenv("GITHUB_REPOSITORY")
	if trust.IsInActions() && workflowRepository != "" && trust.FindGitHubCredentials("").Token != "" {
		repositoryName = workflowRepository
	} else {
		settings, err := config.InCheckout(trust.GetCheckoutRoot())
		if err != nil || settings.Name != "" || repositoryName == "" {
			return settings, err
		}
	}
	client, err := newClientFor(repositoryName)
	if err != nil {
		return config.Config{}, err
	}
	return github.FetchConfig(ctx, client.Repository(repositoryName))
}

// newClientFor returns a client for the repository OWNER/REPO on the configured GitHub.
func newClientFor(repositoryName string) (*githubapi.Client, error) {
	repository, err := github.ParseRepository("", repositoryName)
	if err != nil {
		return nil, usageError{err}
	}
	return trust.NewGitHubClient(repository.Server)
}
