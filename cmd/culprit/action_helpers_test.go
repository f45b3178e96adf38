package main

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	fake "example.com/culprit/internal/githubtest"
)

const (
	noModel    = "none"
	configPath = ".github/culprit.yml"
	originURL  = "https://github.com/" + fake.Repository
	// knownIssueText is how a comment links to the issue that matches the failure of newServerWithFailedRun.
	knownIssueText = "Known issue: [Refunds are a cent short](https://redirect.github.com/acme/shop/issues/3) (open)"
)

// forkHead is the head of pull request 7.
var forkHead = fake.Head{SHA: "a1b2c3d4e5f60718293a4b5c6d7e8f9012345678", Branch: "refunds", Fork: "visitor"}

// newServerWithFailedRun returns a repository in which a run of pull request 7 has failed as issue 3 describes.
func newServerWithFailedRun(tb testing.TB) (*fake.Server, *fake.Run) {
	tb.Helper()
	server := fake.New(tb)
	server.AddPull(7, forkHead)
	server.Issues = []*fake.Issue{
		{Number: 1, Title: "Registry mirror times out", Body: "npm error code ETIMEDOUT"},
		{Number: 2, Title: "Add a dark theme", Body: "The shop is too bright at night."},
		{Number: 3, Title: "Refunds are a cent short", Body: "```\n" + fake.PytestOutput + "```"},
	}
	return server, addFailedRun(server, newFailedJob("test", "pytest", fake.PytestOutput))
}

// newServerWithPull marks the test as parallel, and returns a repository with pull request 7 open for forkHead.
func newServerWithPull(t *testing.T) *fake.Server {
	t.Helper()
	t.Parallel()
	server := fake.New(t)
	server.AddPull(7, forkHead)
	return server
}

func newFailedJob(name, command, output string) *fake.Job {
	return &fake.Job{Name: name, Conclusion: "failure", Log: fake.FormatLog(command, output, 1)}
}

func addFailedRun(server *fake.Server, jobs ...*fake.Job) *fake.Run {
	return server.AddRun(&fake.Run{Workflow: "CI", Head: forkHead, Conclusion: "failure", Jobs: jobs})
}

// addMainRun adds a run of a push of commit to main, an hour before the pull request's runs.
func addMainRun(server *fake.Server, commit, conclusion string, jobs ...*fake.Job) *fake.Run {
	return server.AddRun(&fake.Run{
		Workflow:    "CI",
		Event:       "push",
		Head:        fake.Head{SHA: commit, Branch: "main"},
		StartOffset: -time.Hour,
		Conclusion:  conclusion,
		Jobs:        jobs,
	})
}

func respondWithError(status int) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, _ *http.Request) bool {
		fake.WriteError(w, status, "Resource not accessible by integration")
		return true
	}
}

// newSameJobEnv adds a run whose only job is in progress, and returns the environment of culprit's
// step in that job. The jobs API lags behind jobStatus, and shows no failed step.
func newSameJobEnv(server *fake.Server, jobStatus string) map[string]string {
	job := &fake.Job{Name: "test", Runner: "runner 1"}
	run := server.AddRun(&fake.Run{Workflow: "CI", Head: forkHead, Jobs: []*fake.Job{job}})
	env := server.NewJobEnv(run, job)
	env["INPUT_JOB-STATUS"] = jobStatus
	return env
}

// setFileInput writes content to a temporary file, and passes its path as the action's input.
func setFileInput(t *testing.T, env map[string]string, input, content string) {
	t.Helper()
	directory := t.TempDir()
	writeFiles(t, directory, map[string]string{input: content})
	env["INPUT_"+strings.ToUpper(input)] = filepath.Join(directory, input)
}

// newTokenEnv returns the variables with which a command outside a workflow reaches server.
func newTokenEnv(server *fake.Server) map[string]string {
	return map[string]string{"GITHUB_API_URL": server.URL, "GITHUB_TOKEN": fake.Token}
}

// getWebURL returns the URL of the repository's page, as if server were an Enterprise Server.
func getWebURL(server *fake.Server) string {
	return strings.TrimSuffix(server.URL, "api/v3") + fake.Repository
}

// An actionOutput is all that one run of the action printed or wrote for the runner.
type actionOutput struct {
	console string
	summary string
	outputs string
	report  string
}

// runAction runs the github command with the runner's variables env, and without a reranker.
func runAction(t *testing.T, env map[string]string) actionOutput {
	t.Helper()
	stdout, stderr := mustRun(t, newCommand(t, env, "github", "--reranker", noModel))
	return actionOutput{
		console: stdout + stderr,
		summary: readFile(t, env["GITHUB_STEP_SUMMARY"]),
		outputs: readFile(t, env["GITHUB_OUTPUT"]),
		report:  readFile(t, filepath.Join(env["GITHUB_WORKSPACE"], "culprit-report.json")),
	}
}

// getComment returns the body of the only comment that was posted.
func getComment(tb testing.TB, server *fake.Server) string {
	tb.Helper()
	comments := server.ListPostedComments()
	if len(comments) != 1 {
		tb.Fatalf("got %d comments, expected 1: %q", len(comments), comments)
	}
	return comments[0]
}

func assertCommentContains(tb testing.TB, server *fake.Server, parts ...string) {
	tb.Helper()
	assertContains(tb, getComment(tb, server), parts...)
}

func assertNoComment(tb testing.TB, server *fake.Server) {
	tb.Helper()
	if comments := server.ListPostedComments(); len(comments) > 0 {
		tb.Errorf("unexpected comments: %q", comments)
	}
}
