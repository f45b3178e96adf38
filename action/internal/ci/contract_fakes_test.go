package ci_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/github"
	"example.com/culprit/action/internal/githubactions"
	"example.com/culprit/action/internal/jenkins"
	"example.com/culprit/internal/githubapi"
	"example.com/culprit/internal/githubtest"
	"example.com/culprit/internal/jenkinstest"
)

// A fakeCodeHost is the fake GitHub that both services' repository is on.
type fakeCodeHost struct {
	t          *testing.T
	server     *githubtest.Server
	client     *githubapi.Client
	repository ci.Repository
}

func newFakeCodeHost(t *testing.T) fakeCodeHost {
	t.Helper()
	server := githubtest.New(t)
	server.AddPull(pullNumber, githubtest.Head{SHA: makeSHA("head"), Branch: "refunds"})
	server.MainCommits = []string{makeSHA("root"), makeSHA("a"), makeSHA("b")}
	server.Patches[makeSHA("head")] = map[string]string{changedPath: "@@ -4 +4 @@\n-sum()\n+sumPrices()"}
	client, err := githubapi.New(server.URL, githubtest.Token)
	if err != nil {
		t.Fatal(err)
	}
	repository := ci.Repository{Server: strings.TrimSuffix(server.URL, "/api/v3"), Name: githubtest.Repository}
	return fakeCodeHost{t: t, server: server, client: client, repository: repository}
}

type fakeActions struct{ fakeCodeHost }

func newFakeActions(t *testing.T) fakeService {
	t.Helper()
	return fakeActions{newFakeCodeHost(t)}
}

func (f fakeActions) newProvider() ci.Provider {
	return githubactions.NewProvider(f.client, f.repository, github.NewRepository(f.client, f.repository), githubactions.Event{})
}

func (f fakeActions) addRun(spec runSpec) string {
	testJob := &githubtest.Job{Name: testJobName, Conclusion: "success", Log: githubtest.FormatLog("make", "ok", 0)}
	if spec.hasFailed {
		testJob.Conclusion = "failure"
		testJob.Log = githubtest.FormatLog("make", failedLog, 1)
	}
	run := &githubtest.Run{
		Workflow:    cmp.Or(spec.workflow, "ci"),
		Event:       "push",
		Conclusion:  testJob.Conclusion,
		Head:        githubtest.Head{SHA: makeSHA(spec.commit), Branch: "main"},
		StartOffset: time.Duration(len(f.server.Runs)) * time.Hour,
		Jobs:        []*githubtest.Job{{Name: lintJobName, Conclusion: "success"}, testJob},
	}
	if spec.base != "" {
		run.Event = "pull_request"
		run.Head.Branch = "refunds"
	}
	if spec.isFork {
		run.Head.Fork = "visitor"
	}
	return fmt.Sprint(f.server.AddRun(run).ID)
}

func (f fakeActions) deleteAllRuns() {
	f.server.Update(func() { f.server.Runs = nil })
}

func (f fakeActions) denyAllRequests() {
	f.server.AddHook(githubtest.Hook{Handle: func(w http.ResponseWriter, _ *http.Request) bool {
		githubtest.WriteError(w, http.StatusUnauthorized, "Bad credentials")
		return true
	}})
}

type fakeJenkins struct {
	host   fakeCodeHost
	server *jenkinstest.Server
}

func newFakeJenkins(t *testing.T) fakeService {
	t.Helper()
	return fakeJenkins{host: newFakeCodeHost(t), server: jenkinstest.New(t)}
}

func (f fakeJenkins) newProvider() ci.Provider {
	client := jenkins.NewClient(http.DefaultTransport.(*http.Transport), f.server.URL, jenkins.Credentials{})
	provider := jenkins.NewProvider(client, jenkins.URL{Root: f.server.URL}, func(repository ci.Repository) (ci.CodeHost, error) {
		return github.NewRepository(f.host.client, repository), nil
	})
	f.host.t.Cleanup(provider.Close)
	return provider
}

func (f fakeJenkins) addRun(spec runSpec) string {
	testStep := jenkinstest.Step{Output: "ok\n", Result: jenkinstest.Success}
	if spec.hasFailed {
		testStep = jenkinstest.Step{Output: failedLog + "\n", Result: jenkinstest.Failure}
	}
	revision := jenkinstest.Revision{Branch: "main", Commit: makeSHA(spec.commit)}
	if spec.base != "" {
		number := pullNumber
		if spec.isFork {
			number++
			revision.Fork = "visitor"
		}
		revision.Branch = fmt.Sprint("PR-", number)
		revision.Target = "main"
		revision.Base = makeSHA(spec.base)
		revision.PullURL = fmt.Sprintf("%s/%s/pull/%d", f.host.repository.Server, f.host.repository.Name, number)
	}
	build := f.server.AddBuild(&jenkinstest.Build{
		Job:          fmt.Sprintf("job/%s/job/%s/", cmp.Or(spec.workflow, "ci"), revision.Branch),
		Result:       testStep.Result,
		Revision:     revision,
		ChangedPaths: []string{changedPath},
		Stages: []jenkinstest.Stage{
			{Name: lintJobName, Steps: []jenkinstest.Step{{Output: "ok\n"}}},
			{Name: testJobName, Steps: []jenkinstest.Step{testStep}, Result: testStep.Result},
		},
	})
	return strings.TrimPrefix(build.URL, f.server.URL)
}

func (f fakeJenkins) deleteAllRuns() { f.server.DeleteAllBuilds() }

func (f fakeJenkins) denyAllRequests() { f.server.InjectStatus("", http.StatusUnauthorized) }
