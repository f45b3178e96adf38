package main

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"example.com/culprit/internal/chattest"
	fake "example.com/culprit/internal/githubtest"
	"example.com/culprit/internal/jenkinstest"
)

const (
	// doctorModelAnswer is grounded in the sample failure that doctor sends to a language model.
	doctorModelAnswer = "Cause: the module yaml is not installed."
	// remedyPattern matches from a failed check to the text of its remedy.
	remedyPattern = `.*\n +Fix: .*`
)

// newDoctorCommand returns a doctor command without models, in a checkout that has files.
func newDoctorCommand(t *testing.T, env, files map[string]string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := newCommand(t, env, append([]string{"doctor", "--embedder", noModel, "--reranker", noModel}, args...)...)
	cmd.Dir = initCheckout(t, "main", map[string]string{"origin": "git@github.com:acme/shop.git"})
	writeFiles(t, cmd.Dir, files)
	return cmd
}

// assertLinesMatch checks that each pattern matches output at the start of a line.
func assertLinesMatch(t *testing.T, output string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)^" + pattern).MatchString(output) {
			t.Errorf("no line matches %q in:\n%s", pattern, output)
		}
	}
}

func startTrackerServer(t *testing.T) (serverURL string) {
	t.Helper()
	server := httptest.NewServer(trackerHandler())
	t.Cleanup(server.Close)
	return server.URL
}

func TestDoctorAcceptsValidSetupWithoutWriting(t *testing.T) {
	t.Parallel()
	server, _ := newServerWithFailedRun(t)
	server.Files = map[string]string{configPath: redactionConfig}
	jenkins := jenkinstest.New(t)
	jenkins.AddBuild(&jenkinstest.Build{Job: "job/shop/", Result: "SUCCESS"})
	env := map[string]string{
		"GITHUB_API_URL":    server.URL,
		"PATH":              newPathWithGH(t, server),
		"JENKINS_URL":       jenkins.URL,
		"JIRA_URL":          startTrackerServer(t),
		"JIRA_TOKEN":        "jira-token",
		"CULPRIT_LLM_URL":   chattest.New(t, chattest.NewAnswerHandler(doctorModelAnswer)).URL,
		"CULPRIT_LLM_MODEL": "small",
	}
	indexPath := t.TempDir()
	mustRun(t, newCommand(t, env, "index", "--index", indexPath, "--embedder", noModel, "--github", fake.Repository))
	files := map[string]string{".github/workflows/ci.yml": "name: CI\non: [push]"}
	for _, example := range []string{"workflow-run.yml", "later-job.yml", "same-job.yml", "with-index.yml", "index.yml"} {
		files[".github/workflows/"+example] = readFile(t, repositoryRoot+"examples/"+example)
	}

	stdout, stderr := mustRun(t, newDoctorCommand(t, env, files, "--index", indexPath))
	assertLinesMatch(t, stdout,
		"ok +token +from gh auth token, sees acme/shop",
		"ok +permission +checks: read",
		"ok +configuration default branch: redactions 1",
		"ok +workflow +workflow-run.yml",
		"ok +index +3 documents",
		"ok +jenkins",
		"ok +jira",
		"ok +llm",
	)
	assertNotContains(t, stdout+stderr, "warn")
	for _, request := range server.TakeRequests() {
		if !strings.HasPrefix(request, "GET") && !strings.HasSuffix(request, "/graphql") {
			t.Errorf("unexpected write request %q", request)
		}
	}
}

func TestDoctorGivesRemedyForEachFault(t *testing.T) {
	t.Parallel()
	const password = "hunter2"
	server, _ := newServerWithFailedRun(t)
	server.RESTQuota = 500
	server.AddHook(fake.Hook{PathSuffix: "/annotations", Handle: respondWithError(http.StatusForbidden)})
	trackerURL := startTrackerServer(t)
	env := map[string]string{
		"GITHUB_API_URL":    server.URL,
		"GH_TOKEN":          fake.Token,
		"SSL_CERT_FILE":     configPath,
		"HTTPS_PROXY":       strings.Replace(trackerURL, "//", "//me:"+password+"@", 1),
		"JENKINS_URL":       jenkinstest.New(t).URL,
		"JENKINS_USER_ID":   "me",
		"JENKINS_API_TOKEN": password,
		"JIRA_URL":          trackerURL,
		"JIRA_TOKEN":        password,
		"CULPRIT_LLM_URL":   chattest.New(t, chattest.NewErrorHandler(http.StatusUnauthorized, password)).URL,
		"CULPRIT_LLM_MODEL": "small",
		"CULPRIT_LLM_KEY":   password,
	}
	workflow := readFile(t, repositoryRoot+"examples/workflow-run.yml") + "        with: {indx: x}\n"
	files := map[string]string{
		configPath:                      "ignor: x",
		".github/workflows/culprit.yml": strings.Replace(workflow, "pull-requests: write", "pull-requests: read", 1),
		".github/workflows/test.yml":    "name: Tests",
	}

	output := runExpectingFailure(t, newDoctorCommand(t, env, files, "--index", "missing"))
	assertLinesMatch(t, output,
		"FAIL certificates"+remedyPattern+"SSL_CERT_FILE",
		"warn quota"+remedyPattern+"wait until",
		"FAIL permission"+remedyPattern+"`checks: read`",
		`FAIL configuration checkout.*did you mean "ignore"`,
		"FAIL workflow"+remedyPattern+`"index"`,
		"FAIL workflow"+remedyPattern+"pull-requests: write$",
		`FAIL workflow.*follows "CI"`+remedyPattern+`"Tests"`,
		"FAIL index"+remedyPattern+"culprit index",
		"FAIL jenkins"+remedyPattern+"JENKINS_API_TOKEN",
		"FAIL jira"+remedyPattern+"JIRA_TOKEN",
		"FAIL llm"+remedyPattern+"CULPRIT_LLM_KEY",
	)
	assertNotContains(t, output, password)
}

func TestDoctorReportsTokenState(t *testing.T) {
	for name, testCase := range map[string]struct {
		token    string
		args     []string
		expected string
	}{
		"low quota": {token: fake.Token, expected: "- +permission +not checked, to spare the quota"},
		"expired token": {
			token:    "expired",
			expected: "FAIL token.*refuses the token from GH_TOKEN" + remedyPattern + "gh auth login",
		},
		"other repository": {token: fake.Token, args: []string{"acme/other"}, expected: "FAIL token.*has no access to acme/other"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, _ := newServerWithFailedRun(t)
			server.RESTQuota = 310
			env := map[string]string{"GITHUB_API_URL": server.URL, "GH_TOKEN": testCase.token}
			output, _ := newDoctorCommand(t, env, nil, testCase.args...).CombinedOutput()
			assertLinesMatch(t, string(output), testCase.expected)
		})
	}
}

func TestDoctorReportsMissingTrainedDirectoryAndHidesPassword(t *testing.T) {
	t.Parallel()
	llmURL := chattest.New(t, chattest.NewAnswerHandler(doctorModelAnswer)).URL
	env := map[string]string{
		"CULPRIT_LLM_URL":   strings.Replace(llmURL, "//", "//ci:hunter2hunter2@", 1),
		"CULPRIT_LLM_MODEL": "small",
	}
	output := runExpectingFailure(t, newDoctorCommand(t, env, nil, "--trained", "absent"))
	assertLinesMatch(t, output, `warn models.*\n.*correct --trained`, "FAIL llm.*without credentials")
	assertNotContains(t, output, "hunter2")
}
