package jenkins_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"example.com/culprit/action/internal/render"
	"example.com/culprit/internal/githubtest"
	fake "example.com/culprit/internal/jenkinstest"
)

func TestCredentialsAreSentOnlyToTheirOrigin(t *testing.T) {
	env := newTestEnv(t)
	var authenticatedCount, anonymousCount atomic.Int32
	otherServer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" {
			anonymousCount.Add(1)
		} else {
			authenticatedCount.Add(1)
		}
		fmt.Fprint(w, assertionOutput)
	}))
	t.Cleanup(otherServer.Close)

	// A redirect and a build parameter name the other server.
	env.jenkins.Private = true
	redirect := http.RedirectHandler(otherServer.URL+"/stored.log", http.StatusFound)
	env.jenkins.AddHook(fake.Hook{PathSuffix: "/consoleText", Handler: redirect})
	build := env.addFreestyleBuild("job/shop/", fake.Failure, "")
	build.Parameters = map[string]string{
		"ghprbPullLink":     otherServer.URL + "/" + githubtest.Repository + "/pull/7",
		"ghprbActualCommit": makeSHA("head"),
	}
	result := env.explainBuild(build)
	env.assertContains(result.Notice, "GITHUB_API_URL")
	env.assertContains(render.Text(&result.Report), "Decimal")

	// The build's URL names the other server.
	env.setJenkinsClient(otherServer.URL+"/", fake.Token)
	_, err := env.explainURL(otherServer.URL + "/job/shop/1/")
	env.assertContains(fmt.Sprint(err), "not Jenkins' JSON")

	if authenticatedCount.Load() != 0 || anonymousCount.Load() != 2 {
		t.Errorf("other server got %d authenticated and %d anonymous requests, expected 0 and 2",
			authenticatedCount.Load(), anonymousCount.Load())
	}
	if requests := env.github.TakeRequests(); len(requests) > 0 {
		t.Errorf("got GitHub requests %q, expected none", requests)
	}
}

func TestAccessErrorsNameTheirCause(t *testing.T) {
	env := newTestEnv(t)
	build := env.addMainBuild("a", failedStage)
	getErrorMessage := func(buildURL string) string {
		_, err := env.explainURL(buildURL)
		return fmt.Sprint(err)
	}
	env.assertContains(getErrorMessage(env.jenkins.URL+mainJobPath+"2/"), "does not exist")

	env.setJenkinsClient(env.jenkins.URL, "expired")
	message := getErrorMessage(build.URL)
	env.assertContains(message, "401", "JENKINS_API_TOKEN")
	env.assertNotContains(message, "expired")

	writeLoginPage := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html><body>Sign in</body></html>") }
	env.jenkins.AddHook(fake.Hook{Handler: http.HandlerFunc(writeLoginPage)})
	env.assertContains(getErrorMessage(build.URL), "login page")
}
