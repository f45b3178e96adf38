package environment_test

import (
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/environment"
)

func recordLog(log string) *environment.Recorder {
	var r environment.Recorder
	for line := range strings.Lines(log) {
		_, _ = io.WriteString(&r, "2026-09-01T12:00:00.0000000Z "+line)
	}
	return &r
}

func TestFindDriftParsesVersionLines(t *testing.T) {
	tests := []struct {
		// line has an X that is 1 in the baseline and 2 in the log.
		line     string
		expected environment.Drift
	}{
		{
			line:     "Successfully installed pytest-cov-1.X.0 six-1.16.0",
			expected: environment.Drift{Name: "pytest-cov", From: "1.1.0", To: "1.2.0"},
		},
		{
			line:     " + numpy==2.X.0\r",
			expected: environment.Drift{Name: "numpy", From: "2.1.0", To: "2.2.0"},
		},
		{
			line:     "+ @types/node 20.X.0",
			expected: environment.Drift{Name: "@types/node", From: "20.1.0", To: "20.2.0"},
		},
		{
			line:     "  - Installing requests (2.X.0)",
			expected: environment.Drift{Name: "requests", From: "2.1.0", To: "2.2.0"},
		},
		{
			line:     "\x1b[1m\x1b[32m   Compiling\x1b[0m serde v1.0.X",
			expected: environment.Drift{Name: "serde", From: "1.0.1", To: "1.0.2"},
		},
		{
			line:     "go: downloading golang.org/x/text v0.X.0",
			expected: environment.Drift{Name: "golang.org/x/text", From: "0.1.0", To: "0.2.0"},
		},
		{
			line:     "Downloaded from central: https://example.com/junit/junit/4.X/junit-4.X.jar (1 B)",
			expected: environment.Drift{Name: "junit", From: "4.1", To: "4.2"},
		},
		{
			line:     "Setting up libssl3:amd64 (3.0.X-1) ...",
			expected: environment.Drift{Name: "libssl3", From: "3.0.1-1", To: "3.0.2-1"},
		},
		{
			line:     "Download action repository 'actions/cache@v4' (SHA:abcdefX0123)",
			expected: environment.Drift{Name: "actions/cache@v4", From: "abcdef1", To: "abcdef2"},
		},
		{
			line:     "Successfully set up CPython (3.12.X)",
			expected: environment.Drift{Name: "Python", From: "3.12.1", To: "3.12.2", IsPlatform: true},
		},
		{
			line:     "go version go1.27.X linux/amd64",
			expected: environment.Drift{Name: "Go", From: "1.27.1", To: "1.27.2", IsPlatform: true},
		},
		{
			line:     "Image Release: https://github.com/actions/runner-images/releases/tag/ubuntu24%2F2026090X.1",
			expected: environment.Drift{Name: environment.RunnerImage, From: "20260901.1", To: "20260902.1", IsPlatform: true},
		},
	}
	for _, test := range tests {
		baseline := recordLog(strings.ReplaceAll(test.line, "X", "1") + "\n")
		log := recordLog(strings.ReplaceAll(test.line, "X", "2") + "\n")
		if diff := cmp.Diff([]environment.Drift{test.expected}, log.FindDrift(baseline)); diff != "" {
			t.Errorf("%q: (-expected +actual)\n%s", test.line, diff)
		}
	}
}

func TestFindDriftIgnoresCachedPackages(t *testing.T) {
	baseline := recordLog("Compiling syn v1.0.1\nCompiling syn v2.0.1\nCompiling log v0.4.1\n")
	log := recordLog("Compiling syn v2.0.1\nCompiling libc v0.2.1\n")
	if drift := log.FindDrift(baseline); drift != nil {
		t.Errorf("got drift %v, expected none", drift)
	}
}

func TestFindMerge(t *testing.T) {
	expected := ci.Merge{Head: strings.Repeat("a", 40), Base: strings.Repeat("b", 40)}
	log := recordLog("HEAD is now at 1234567 Merge " + expected.Head + " into " + expected.Base + "\r\n")
	if actual := log.FindMerge(); actual != expected {
		t.Errorf("got merge %v, expected %v", actual, expected)
	}
}
