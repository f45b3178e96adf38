package githubactions

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"

	gh "github.com/google/go-github/v60/github"
	toolkit "github.com/sethvargo/go-githubactions"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/internal/githubapi"
)

// An Event says which run triggered the action, and where the action itself is running.
type Event struct {
	Repository ci.Repository
	// RunID names the run to explain, for [Provider.GetRun].
	RunID string
	// SummaryURL is the page of culprit's own run, which has its summary.
	SummaryURL string
	// LogFile and TestReports, which may be nil, belong to the job that culprit is a step of.
	LogFile     ci.Opener
	TestReports ci.ReportSource

	// completedRun is the run as a workflow_run event gave it.
	completedRun  *githubapi.Run
	defaultBranch string
	pullNumber    int

	// isInsideRun is true if culprit is a step of the run that it explains.
	isInsideRun bool
	jobKey      string
	runnerName  string
	// jobStatus is the runner's job.status, or empty if it was not passed.
	jobStatus string
}

// ReadEvent reads the runner's variables and event file.
func ReadEvent(runner *toolkit.Action) (Event, error) {
	environment, err := runner.Context()
	if err != nil {
		return Event{}, fmt.Errorf("read the event: %w", err)
	}
	// The context has the payload too, but with its IDs as floating-point numbers.
	var payload struct {
		WorkflowRun *githubapi.Run  `json:"workflow_run"`
		PullRequest *gh.PullRequest `json:"pull_request"`
		Repository  struct {
			DefaultBranch string `json:"default_branch"`
		}
	}
	content, err := os.ReadFile(environment.EventPath)
	if err == nil {
		err = githubapi.Unmarshal(content, &payload)
	}
	if err != nil {
		return Event{}, fmt.Errorf("read the event: %w", err)
	}

	owner, name := environment.Repo()
	repository := ci.Repository{Server: strings.TrimSuffix(environment.ServerURL, "/"), Name: owner + "/" + name}
	event := Event{
		Repository:    repository,
		SummaryURL:    fmt.Sprintf("%s/%s/actions/runs/%d", repository.Server, repository.Name, environment.RunID),
		defaultBranch: payload.Repository.DefaultBranch,
	}
	runID := environment.RunID
	if payload.WorkflowRun != nil {
		// GITHUB_RUN_ID and GITHUB_SHA are culprit's own here, not the failed run's.
		event.completedRun = payload.WorkflowRun
		runID = payload.WorkflowRun.GetID()
	} else {
		event.isInsideRun = true
		event.jobKey = environment.Job
		event.runnerName = runner.Getenv("RUNNER_NAME")
		event.jobStatus = runner.GetInput("job-status")
		event.pullNumber = payload.PullRequest.GetNumber()
	}
	if name == "" || runID == 0 {
		return Event{}, fmt.Errorf("GITHUB_REPOSITORY=%q and run ID %d do not name a run", environment.Repository, runID)
	}
	event.RunID = fmt.Sprint(runID)
	return event, nil
}

// IsInsideRun reports whether culprit is a step of the run that it explains.
func (e *Event) IsInsideRun() bool { return e.isInsideRun }

// GetOfflineJob returns what can be reported if the API is unavailable with cause: the log
// file, or the fact that the completed run failed.
func (p *Provider) GetOfflineJob(cause error) (ci.Job, bool) {
	e := &p.event
	run := e.completedRun
	switch {
	case e.LogFile != nil:
		return ci.Job{Name: cmp.Or(e.jobKey, "log-file"), Log: e.LogFile, Reports: e.TestReports, IsUnmasked: true}, true
	case run != nil && convertConclusion(run.GetStatus(), run.GetConclusion()) == ci.Failed:
		return ci.Job{Name: run.GetName(), URL: run.GetHTMLURL(), Conclusion: ci.Failed, Log: ci.NewFailingOpener(cause)}, true
	}
	return ci.Job{}, false
}

var runPathPattern = regexp.MustCompile(`^/([\w.-]+/[\w.-]+)/actions/runs/(\d{1,18})(?:/attempts/(\d{1,6}))?(?:/|$)`)

// ParseRunURL returns the event for the URL of a run, of an attempt or of one of its jobs.
func ParseRunURL(rawURL string) (Event, error) {
	parsed, err := url.Parse(strings.TrimSpace(rawURL))
	var groups []string
	if err == nil && parsed.Host != "" {
		groups = runPathPattern.FindStringSubmatch(parsed.Path)
	}
	if groups == nil {
		return Event{}, fmt.Errorf("%q is not a run's URL, such as https://github.com/OWNER/REPO/actions/runs/123", rawURL)
	}
	server := parsed.Scheme + "://" + strings.TrimPrefix(parsed.Host, "www.")
	runID := strings.TrimSuffix(groups[2]+"/"+groups[3], "/")
	return Event{Repository: ci.Repository{Server: server, Name: groups[1]}, RunID: runID}, nil
}
