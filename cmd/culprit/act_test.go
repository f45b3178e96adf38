package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	fake "example.com/culprit/internal/githubtest"
)

// TestAct runs the released actions with act, a workflow runner, against the fake GitHub.
// `make test-act` builds an image and names it in CULPRIT_TEST_ACT.
func TestAct(t *testing.T) {
	image := os.Getenv("CULPRIT_TEST_ACT")
	if image == "" {
		t.Skip("run make test-act")
	}
	actionDirectory := publishAction(t, image, image)
	// A job runs in a container, for which any image with a shell suffices, or on the host.
	containerPlatform := image
	const hostPlatform = "-self-hosted"

	t.Run("README workflow", func(t *testing.T) {
		server, run := newServerWithFailedRun(t)
		workflow := readFile(t, repositoryRoot+"examples/workflow-run.yml")
		output := runAct(t, server.NewWorkflowRunEnv(run), actionDirectory, containerPlatform, workflow)
		assertCommentContains(t, server, knownIssueText)
		assertContains(t, output, quantizedRerankerName)
		assertNotContains(t, output, "::warning")
	})
	for action, platform := range map[string]string{"OWNER/culprit@main": containerPlatform, "OWNER/culprit/gpu@main": hostPlatform} {
		t.Run("inputs and outputs of "+action, func(t *testing.T) {
			server, run := newServerWithFailedRun(t)
			workflow := strings.ReplaceAll(indexAndExplainWorkflow, "ACTION", action)
			output := runAct(t, server.NewWorkflowRunEnv(run), actionDirectory, platform, workflow)
			assertCommentContains(t, server, knownIssueText)
			assertContains(t, output, "got 1 for AssertionError")
			assertNotContains(t, output, "::warning")
		})
	}
}

const indexAndExplainWorkflow = `
on:
  workflow_run: { workflows: [CI], types: [completed] }
jobs:
  explain:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ACTION
        with:
          args: index --index "my $(index)" --github ${{ github.repository }}
      - uses: ACTION
        id: culprit
        with:
          index: my $(index)
      - run: test -s "$REPORT" && test -d 'my $(index)' && echo "got $FAILURES for $HEADLINE"
        env:
          FAILURES: ${{ steps.culprit.outputs.failures }}
          HEADLINE: ${{ steps.culprit.outputs.headline }}
          REPORT: ${{ steps.culprit.outputs.report }}
`

// runAct runs a workflow for the event in env, with actionDirectory as OWNER/culprit@main.
func runAct(t *testing.T, env map[string]string, actionDirectory, platform, workflow string) string {
	t.Helper()
	project := t.TempDir()
	home := t.TempDir()
	writeFiles(t, project, map[string]string{"workflow.yml": workflow})
	commitAll(t, project)
	runInDirectory(t, project, "git", "remote", "add", "origin", originURL)

	cmd := exec.CommandContext(t.Context(), "act", env["GITHUB_EVENT_NAME"],
		"--workflows", "workflow.yml", "--eventpath", env["GITHUB_EVENT_PATH"],
		"--local-repository", "OWNER/culprit@main="+actionDirectory, "--platform", "ubuntu-latest="+platform,
		"--secret", "GITHUB_TOKEN="+fake.Token, "--env", "GITHUB_API_URL="+env["GITHUB_API_URL"],
		"--network", "host", "--container-daemon-socket", "-", "--rm",
		"--pull=false", "--action-offline-mode", "--no-cache-server")
	cmd.Dir = project
	cmd.Env = append(os.Environ(), "HOME="+home, "XDG_CACHE_HOME="+home, "XDG_CONFIG_HOME="+home, "ACT_DISABLE_VERSION_CHECK=1")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("act: %v\n%s", err, output)
	}
	return string(output)
}
