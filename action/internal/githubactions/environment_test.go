package githubactions_test

import (
	"net/http"
	"testing"

	fake "example.com/culprit/internal/githubtest"
)

// lowGraphQLQuota is so near the reserve that pull requests are read through REST.
const lowGraphQLQuota = 330

// A testEnv is a repository on a fake GitHub.
type testEnv struct {
	*fake.Server
	t testing.TB
	// pull is pull request 7.
	pull *fake.Pull
}

// newTestEnv marks the test as parallel, and returns a repository with pull request 7 open for branchHead.
func newTestEnv(t *testing.T) *testEnv {
	t.Helper()
	t.Parallel()
	return newTestEnvOn(t, fake.New(t))
}

func newTestEnvOn(tb testing.TB, server *fake.Server) *testEnv {
	tb.Helper()
	return &testEnv{Server: server, t: tb, pull: server.AddPull(7, branchHead)}
}

// addRunAt adds a run of head. An empty conclusion means that it is in progress.
func (e *testEnv) addRunAt(head fake.Head, workflow, conclusion string, jobs ...*fake.Job) *fake.Run {
	return e.AddRun(&fake.Run{Workflow: workflow, Head: head, Conclusion: conclusion, Jobs: jobs})
}

func (e *testEnv) addFailedRun(workflow string, jobs ...*fake.Job) *fake.Run {
	return e.addRunAt(branchHead, workflow, "failure", jobs...)
}

func (e *testEnv) addPassedRun(workflow string, head fake.Head) *fake.Run {
	return e.addRunAt(head, workflow, "success")
}

func (e *testEnv) addRunInProgress(workflow string, jobs ...*fake.Job) *fake.Run {
	return e.addRunAt(branchHead, workflow, "", jobs...)
}

// addSecondAttempt adds attempt 2 of first. An empty conclusion means that it is in progress.
func (e *testEnv) addSecondAttempt(first *fake.Run, conclusion string, jobs ...*fake.Job) *fake.Run {
	return e.AddRun(&fake.Run{
		ID:         first.ID,
		Attempt:    2,
		Workflow:   first.Workflow,
		Head:       first.Head,
		Conclusion: conclusion,
		Jobs:       jobs,
	})
}

// pushCommit makes pushedHead the head of the pull request.
func (e *testEnv) pushCommit() {
	e.Update(func() { e.pull.Head = pushedHead })
}

// failRequests responds with status to every request that has method and pathSuffix.
func (e *testEnv) failRequests(method, pathSuffix string, status int) {
	e.AddHook(fake.Hook{Method: method, PathSuffix: pathSuffix, Handle: respondWithError(status)})
}

// runBeforeRequest calls callback before the server handles the next request that has method and pathSuffix.
func (e *testEnv) runBeforeRequest(method, pathSuffix string, callback func()) {
	e.AddHook(fake.Hook{Method: method, PathSuffix: pathSuffix, MaxCalls: 1, Handle: runAndContinue(callback)})
}

// A hookHandler reports whether it has written the response.
type hookHandler = func(http.ResponseWriter, *http.Request) bool

func respondWithError(status int) hookHandler {
	return func(w http.ResponseWriter, _ *http.Request) bool {
		fake.WriteError(w, status, http.StatusText(status))
		return true
	}
}

// runAndContinue returns a handler that calls callback, and leaves the response to the server.
func runAndContinue(callback func()) hookHandler {
	return func(http.ResponseWriter, *http.Request) bool {
		callback()
		return false
	}
}
