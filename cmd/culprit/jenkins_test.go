package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/culprit/internal/githubtest"
	"example.com/culprit/internal/jenkinstest"
)

// jenkinsScriptGitHubKey is the key of a Jenkins script's *githubtest.Server in its values.
type jenkinsScriptGitHubKey struct{}

// TestJenkinsScripts gives each script a Jenkins that requires credentials, with a failed build of a pull request.
func TestJenkinsScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/jenkins",
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":  assertExitStatus,
			"comment": printPostedComments,
		},
		Setup: func(env *testscript.Env) error {
			github := githubtest.New(t)
			jenkins := jenkinstest.New(t)
			jenkins.Private = true
			addFailedJenkinsPullBuild(github, jenkins)
			env.Values[jenkinsScriptGitHubKey{}] = github
			env.Setenv("GITHUB_API_URL", github.URL)
			env.Setenv("GITHUB_TOKEN", githubtest.Token)
			env.Setenv("JENKINS_URL", jenkins.URL)
			env.Setenv("JENKINS_USER_ID", jenkinstest.User)
			env.Setenv("JENKINS_API_TOKEN", jenkinstest.Token)
			return nil
		},
	})
}

func addFailedJenkinsPullBuild(github *githubtest.Server, jenkins *jenkinstest.Server) {
	const headSHA = "a1b2c3d4e5f60718293a4b5c6d7e8f9012345678"
	github.AddPull(7, githubtest.Head{SHA: headSHA, Branch: "refunds", Fork: "visitor"})
	pullURL := strings.TrimSuffix(github.URL, "api/v3") + githubtest.Repository + "/pull/7"
	failedStep := jenkinstest.Step{Output: githubtest.PytestOutput, Result: jenkinstest.Failure}
	jenkins.AddBuild(&jenkinstest.Build{
		Job:      "job/shop/job/PR-7/",
		Result:   jenkinstest.Failure,
		Revision: jenkinstest.Revision{Branch: "PR-7", Commit: headSHA, Target: "main", PullURL: pullURL},
		Stages:   []jenkinstest.Stage{{Name: "Test", Result: jenkinstest.Failure, Steps: []jenkinstest.Step{failedStep}}},
	})
}

// printPostedComments is the script command "comment". It writes the comments' bodies to stdout.
func printPostedComments(ts *testscript.TestScript, _ bool, _ []string) {
	github := ts.Value(jenkinsScriptGitHubKey{}).(*githubtest.Server)
	fmt.Fprintln(ts.Stdout(), strings.Join(github.ListPostedComments(), "\n"))
}
