package analyzer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/culprit/analyzer"
)

// readFixture returns what a real tool printed, from the parsers' fixtures.
func readFixture(tb testing.TB, name string) string {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join("format", "testdata", name))
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// listFixtures returns the names of the fixtures of tools that passed, or that failed.
func listFixtures(tb testing.TB, passing bool) (names []string) {
	tb.Helper()
	paths, err := filepath.Glob("format/testdata/*.log")
	if err != nil || len(paths) == 0 {
		tb.Fatalf("got no fixture and error %v, expected at least one fixture", err)
	}
	for _, path := range paths {
		if name := filepath.Base(path); strings.HasPrefix(name, "green-") == passing {
			names = append(names, name)
		}
	}
	return names
}

const exitCodeLine = "##[error]Process completed with exit code 1.\n"

func formatRunStep(script, output string) string {
	title, _, _ := strings.Cut(strings.TrimSpace(script), "\n")
	return "##[group]Run " + title + "\n" + script +
		"\nshell: /usr/bin/bash -e {0}\nenv:\n  ON_ERROR: fail\n##[endgroup]\n" + output
}

func formatActionStep(name, output string) string {
	return "##[group]Run " + name + "\nwith:\n  fail-on-error: true\n##[endgroup]\n" + output
}

// formatGitHubJob adds the markup and timestamps of GitHub's runner to steps.
func formatGitHubJob(failedSteps ...string) string {
	log := "Current runner version: '2.333.1'\n" +
		formatActionStep("actions/checkout@v4", "[command]/usr/bin/git fetch\n") + strings.Join(failedSteps, "") +
		"Post job cleanup.\nfatal: not a git repository: .git\nCleaning up orphan processes\n"
	return "\ufeff" + addPrefix("2026-03-04T05:06:07.1234567Z ", log)
}

func addPrefix(prefix, text string) string {
	var all strings.Builder
	for line := range strings.Lines(text) {
		all.WriteString(prefix + line)
	}
	return all.String()
}

func analyzeLog(tb testing.TB, log string, opts analyzer.Options) []analyzer.Failure {
	tb.Helper()
	failures, err := analyzer.Analyze(strings.NewReader(log), opts)
	if err != nil {
		tb.Fatal(err)
	}
	return failures
}

// getFirstFailure returns a log's first failure, or the zero Failure.
func getFirstFailure(tb testing.TB, log string) analyzer.Failure {
	tb.Helper()
	return append(analyzeLog(tb, log, analyzer.Options{}), analyzer.Failure{})[0]
}
