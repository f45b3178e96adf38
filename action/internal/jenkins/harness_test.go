package jenkins_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/comment"
	"example.com/culprit/action/internal/github"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/jenkins"
	"example.com/culprit/action/internal/pipeline"
	"example.com/culprit/action/internal/trust"
	"example.com/culprit/analyzer"
	"example.com/culprit/internal/githubapi"
	"example.com/culprit/internal/githubtest"
	fake "example.com/culprit/internal/jenkinstest"
)

const (
	pullNumber  = 7
	pullJobPath = "job/shop/job/PR-7/"
	mainJobPath = "job/shop/job/main/"
)

// A testEnv is a fake Jenkins and a fake GitHub, with a pull request whose head is the commit named "head".
type testEnv struct {
	*testing.T
	jenkins       *fake.Server
	github        *githubtest.Server
	jenkinsClient *jenkins.Client
	githubClient  *githubapi.Client
	// pipeline has no provider. Each run uses a copy with a new one.
	pipeline pipeline.Pipeline
}

func newTestEnv(t *testing.T) *testEnv {
	t.Helper()
	t.Parallel()
	env := &testEnv{T: t, jenkins: fake.New(t), github: githubtest.New(t)}
	env.github.AddPull(pullNumber, githubtest.Head{SHA: makeSHA("head"), Branch: "refunds"})
	client, err := githubapi.New(env.github.URL, githubtest.Token)
	if err != nil {
		t.Fatal(err)
	}
	env.githubClient = client
	env.pipeline = pipeline.Pipeline{Analyze: analyzer.Analyze, Quota: client}
	env.pipeline.OpenHost = func(repository ci.Repository) (comment.Host, error) { return env.openRepository(repository) }
	env.setJenkinsClient(env.jenkins.URL, fake.Token)
	return env
}

// setJenkinsClient makes later runs read rootURL, with a token that is configured for the fake Jenkins.
func (env *testEnv) setJenkinsClient(rootURL, token string) {
	credentials := jenkins.Credentials{ServerURL: env.jenkins.URL, User: fake.User, Token: token}
	env.jenkinsClient = jenkins.NewClient(http.DefaultTransport.(*http.Transport), rootURL, credentials)
}

func (env *testEnv) openRepository(repository ci.Repository) (*github.Repository, error) {
	if !trust.IsClientServer(env.githubClient, repository.Server) {
		return nil, errors.New("set GITHUB_API_URL")
	}
	return github.NewRepository(env.githubClient, repository), nil
}

// newPipeline wires a pipeline as the jenkins command does.
func (env *testEnv) newPipeline(scope jenkins.URL) *pipeline.Pipeline {
	provider := jenkins.NewProvider(env.jenkinsClient, scope, func(repository ci.Repository) (ci.CodeHost, error) {
		return env.openRepository(repository)
	})
	env.Cleanup(provider.Close)
	wired := env.pipeline
	wired.Provider = provider
	return &wired
}

func (env *testEnv) parseURL(rawURL string) jenkins.URL {
	env.Helper()
	parsed, err := jenkins.ParseURL(rawURL)
	if err != nil {
		env.Fatal(err)
	}
	return parsed
}

func (env *testEnv) explainURL(buildURL string) (pipeline.Result, error) {
	build := env.parseURL(buildURL)
	return env.newPipeline(build).Run(env.Context(), build.Path())
}

// explainBuild fails the test on an error.
func (env *testEnv) explainBuild(build *fake.Build) pipeline.Result {
	env.Helper()
	result, err := env.explainURL(build.URL)
	if err != nil {
		env.Fatal(err)
	}
	return result
}

// syncHistory updates saved, makes later runs load it, and returns the update's warnings.
func (env *testEnv) syncHistory(saved *history.History) []string {
	env.Helper()
	env.pipeline.LoadHistory = func() *history.History { return saved }
	var warnings []string
	options := pipeline.SyncOptions{
		Warn:     func(warning string) { warnings = append(warnings, warning) },
		Progress: func(int, int) {},
	}
	if err := env.newPipeline(env.parseURL(env.jenkins.URL)).SyncHistory(env.Context(), saved, options); err != nil {
		env.Fatal(err)
	}
	return warnings
}

func (env *testEnv) getRepositoryURL() string {
	return strings.TrimSuffix(env.github.URL, "api/v3") + githubtest.Repository
}

func (env *testEnv) getPullURL(number int) string {
	return fmt.Sprintf("%s/pull/%d", env.getRepositoryURL(), number)
}

// setPatch sets the pull request's diff.
func (env *testEnv) setPatch(path, patch string) {
	env.github.Patches[makeSHA("head")] = map[string]string{path: patch}
}
