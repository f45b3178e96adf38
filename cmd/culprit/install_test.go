package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	fake "example.com/culprit/internal/githubtest"
)

// quantizedRerankerName is what the action prints when it has ONNX Runtime and its model.
const quantizedRerankerName = "ms-marco-MiniLM-L6-v2 (int8)"

// TestInstall installs with each documented method, and runs the action with no
// checkout or cache. `make test-install` sets CULPRIT_TEST_ARCHIVE.
func TestInstall(t *testing.T) {
	archive := os.Getenv("CULPRIT_TEST_ARCHIVE")
	if archive == "" {
		t.Skip("run make test-install")
	}
	archivePrefix := t.TempDir()
	runInDirectory(t, archivePrefix, "tar", "-xzf", archive, "--strip-components", "1")
	makePrefix, goPrefix := installFromSource(t)

	for name, method := range map[string]struct{ prefix, expected string }{
		"archive":      {prefix: archivePrefix, expected: quantizedRerankerName},
		"make install": {prefix: makePrefix, expected: quantizedRerankerName},
		"go install":   {prefix: goPrefix, expected: "this build has no ONNX Runtime"},
	} {
		t.Run(name, func(t *testing.T) {
			server, run := newServerWithFailedRun(t)
			home := t.TempDir()
			env := server.NewWorkflowRunEnv(run)
			env["HOME"] = home
			env["CULPRIT_CACHE"] = home
			env["HTTPS_PROXY"] = getRecordingProxyURL(server)
			cmd := newCommand(t, env, "github")
			cmd.Path = filepath.Join(method.prefix, "bin", "culprit")
			_, stderr := mustRun(t, cmd)
			assertContains(t, stderr, method.expected)
			assertCommentContains(t, server, knownIssueText)
			assertNoDownload(t, server, home)
		})
	}
	for fileName, expected := range map[string]string{
		"go-licenses.txt":   "===== github.com/alecthomas/kong",
		"rust-licenses.txt": "/oniguruma: COPYING",
	} {
		if !strings.Contains(readFile(t, filepath.Join(archivePrefix, "lib", "culprit", fileName)), expected) {
			t.Errorf("missing %q in the archive's %s", expected, fileName)
		}
	}
	assertContains(t, runInDirectory(t, archivePrefix, "bin/culprit", "--version"), os.Getenv("VERSION"))
}

// installFromSource runs `make install` and `go install` in a clone, which it then deletes.
func installFromSource(t *testing.T) (makePrefix, goPrefix string) {
	t.Helper()
	sourceDirectory, err := filepath.Abs(repositoryRoot)
	if err != nil {
		t.Fatal(err)
	}
	cloneDirectory := t.TempDir()
	makePrefix = t.TempDir()
	goPrefix = t.TempDir()
	runInDirectory(t, cloneDirectory, "git", "clone", "--quiet", "file://"+sourceDirectory, ".")
	runInDirectory(t, cloneDirectory, "make", "install", "PREFIX="+makePrefix)
	runInDirectory(t, cloneDirectory, "env", "GOBIN="+filepath.Join(goPrefix, "bin"), "go", "install", "./cmd/culprit")
	if err := os.RemoveAll(cloneDirectory); err != nil {
		t.Fatal(err)
	}
	return makePrefix, goPrefix
}

// getRecordingProxyURL returns server as a proxy, which records each request and forwards none.
func getRecordingProxyURL(server *fake.Server) string {
	return strings.TrimSuffix(server.URL, "/api/v3")
}

func assertNoDownload(t *testing.T, server *fake.Server, home string) {
	t.Helper()
	assertNotContains(t, strings.Join(server.TakeRequests(), ", "), "CONNECT")
	if entries, _ := os.ReadDir(home); len(entries) > 0 {
		t.Errorf("got files %v in the home directory, expected none", entries)
	}
}
