package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// ciVariablePrefixes select the variables that would make a test depend on the CI service that runs it.
var ciVariablePrefixes = []string{"GITHUB_", "GH_", "CULPRIT_LLM_", "JENKINS_", "BUILD_URL", "CI=", "JIRA_"}

// newCommand returns a culprit command that runs in a temporary directory, with env in place of any CI variables.
func newCommand(tb testing.TB, env map[string]string, args ...string) *exec.Cmd {
	tb.Helper()
	cmd := exec.CommandContext(tb.Context(), "culprit", args...)
	cmd.Dir = tb.TempDir()
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return slices.ContainsFunc(ciVariablePrefixes, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// mustRun ends the test unless cmd succeeds.
func mustRun(tb testing.TB, cmd *exec.Cmd) (stdout, stderr string) {
	tb.Helper()
	var stdoutBuffer, stderrBuffer bytes.Buffer
	cmd.Stdout = &stdoutBuffer
	cmd.Stderr = &stderrBuffer
	if err := cmd.Run(); err != nil {
		tb.Fatalf("%s: %v\n%s", cmd, err, &stderrBuffer)
	}
	return stdoutBuffer.String(), stderrBuffer.String()
}

// runExpectingFailure fails the test if cmd succeeds, and returns its combined output.
func runExpectingFailure(tb testing.TB, cmd *exec.Cmd) string {
	tb.Helper()
	output, err := cmd.CombinedOutput()
	if err == nil {
		tb.Errorf("%s succeeded, expected an error:\n%s", cmd, output)
	}
	return string(output)
}

// runInDirectory runs any program, and returns its standard output.
func runInDirectory(t *testing.T, directory, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = directory
	stdout, _ := mustRun(t, cmd)
	return stdout
}

func writeFiles(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// readHistory returns the decompressed history file of an index.
func readHistory(t *testing.T, indexPath string) string {
	t.Helper()
	compressed := readFile(t, filepath.Join(indexPath, "history.json.gz"))
	reader, err := gzip.NewReader(strings.NewReader(compressed))
	if err != nil {
		t.Fatal(err)
	}
	content, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func assertContains(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Errorf("missing %q in:\n%s", part, text)
		}
	}
}

func assertNotContains(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			tb.Errorf("unexpected %q in:\n%s", part, text)
		}
	}
}
