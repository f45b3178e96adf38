package analyzer_test

import (
	"strings"
	"testing"

	"example.com/culprit/analyzer"
)

func TestLimitsThatDropContentWarn(t *testing.T) {
	failedStep := formatRunStep("make", readFixture(t, "go-build.log")+exitCodeLine)
	for name, test := range map[string]struct {
		run func(opts analyzer.Options) []analyzer.Failure
		// expected is part of the warning, or "" for no warning.
		expected string
	}{
		"four failed steps": {run: func(opts analyzer.Options) []analyzer.Failure {
			return analyzeLog(t, formatGitHubJob(strings.Repeat(failedStep, 4)), opts)
		}},
		"five failed steps": {expected: "5 steps failed", run: func(opts analyzer.Options) []analyzer.Failure {
			return analyzeLog(t, formatGitHubJob(strings.Repeat(failedStep, 5)), opts)
		}},
		"a long log": {run: func(opts analyzer.Options) []analyzer.Failure {
			return analyzeStep(strings.Repeat("copied a file\n", 50_000)+readFixture(t, "go-build.log"), opts)
		}},
		"many tests in a log": {expected: "more than 1000 tests", run: func(opts analyzer.Options) []analyzer.Failure {
			return analyzeStep(repeatNumbered("--- FAIL: Test%d (0.00s)\n    a_test.go:9: got 3\n", 1100), opts)
		}},
		"many tests in a report": {
			expected: "more than 1000 tests",
			run: func(opts analyzer.Options) []analyzer.Failure {
				report := formatSuite(repeatNumbered(formatFailedCase("test%d", "too low"), 1001))
				failures, _ := opts.MergeJUnit(nil, strings.NewReader(report)) // An error would leave no warning.
				return failures
			},
		},
		"a long quoted text": {expected: "only the first 262144", run: func(opts analyzer.Options) []analyzer.Failure {
			return opts.Extract("KeyError: " + strings.Repeat("x", 300<<10))
		}},
		"many quoted errors": {expected: "more than 20", run: func(opts analyzer.Options) []analyzer.Failure {
			return opts.Extract(readFixture(t, "written-linters.log") + readFixture(t, "written-installers.log") +
				readFixture(t, "written-checks.log"))
		}},
	} {
		var warnings []string
		failures := test.run(analyzer.Options{Warn: func(message string) { warnings = append(warnings, message) }})
		got := strings.Join(warnings, "\n")
		if !strings.Contains(got, test.expected) || test.expected == "" && got != "" {
			t.Errorf("%s: got warnings %q, expected %q", name, got, test.expected)
		}
		if expected := test.expected != ""; isIncomplete(failures) != expected {
			t.Errorf("%s: got Incomplete %v, expected %v", name, isIncomplete(failures), expected)
		}
	}
}
