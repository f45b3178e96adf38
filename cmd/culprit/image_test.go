package main

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestImage starts the image as the runner does. `make test-image` builds it and
// sets CULPRIT_TEST_IMAGE to the engine's run command, ending in the image's name.
func TestImage(t *testing.T) {
	command := strings.Fields(os.Getenv("CULPRIT_TEST_IMAGE"))
	if len(command) < 3 {
		t.Skip("run make test-image")
	}
	server, run := newServerWithFailedRun(t)
	env := server.NewWorkflowRunEnv(run)
	mounts := map[string]string{
		"/github/workspace":     env["GITHUB_WORKSPACE"],
		"/github/home":          t.TempDir(),
		"/github/workflow":      filepath.Dir(env["GITHUB_EVENT_PATH"]),
		"/github/file_commands": filepath.Dir(env["GITHUB_OUTPUT"]),
	}
	maps.Copy(env, map[string]string{
		"GITHUB_WORKSPACE":    "/github/workspace",
		"HOME":                "/github/home",
		"GITHUB_EVENT_PATH":   "/github/workflow/event.json",
		"GITHUB_STEP_SUMMARY": "/github/file_commands/summary",
		"GITHUB_OUTPUT":       "/github/file_commands/output",
		"INPUT_INDEX":         "",
		"INPUT_LOG-FILE":      "",
		"INPUT_POST":          "",
	})
	env["HTTPS_PROXY"] = getRecordingProxyURL(server)

	image := command[len(command)-1]
	args := slices.Clone(command[1 : len(command)-1])
	args = append(args, "--rm", "--network", "host", "--workdir", "/github/workspace")
	for containerPath, hostPath := range mounts {
		args = append(args, "-v", hostPath+":"+containerPath)
	}
	for name, value := range env {
		args = append(args, "-e", name+"="+value)
	}
	stdout, stderr := mustRun(t, exec.CommandContext(t.Context(), command[0], append(args, image)...))

	assertCommentContains(t, server, knownIssueText)
	assertContains(t, stderr, quantizedRerankerName)
	assertNotContains(t, stdout, "::warning")
	assertNoDownload(t, server, mounts["/github/home"])
	if _, err := os.Stat(filepath.Join(mounts["/github/workspace"], "culprit-report.json")); err != nil {
		t.Error(err)
	}
}
