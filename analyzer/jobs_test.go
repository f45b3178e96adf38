package analyzer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/culprit/analyzer"
	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/internal/synthlog"
)

// knownMisses names the synthetic jobs whose report shows a labeled line, but not as its headline.
var knownMisses = []string{
	"golangci-lint configuration", "license-eye", "reuse", "pre-commit with an unknown hook", "R CMD check",
	"yarn dedupe", "nixpkgs-fmt", "smoke test", "bench alert", "changesets", "renovate config", "semver-checks",
	"turbo", "xcodebuild destination", "snyk",
}

func TestSyntheticJobs(t *testing.T) {
	jobs, err := synthlog.ReadJobs("testdata/jobs")
	if err != nil || len(jobs) == 0 {
		t.Fatalf("got %d jobs and error %v, expected at least one job", len(jobs), err)
	}
	for _, job := range jobs {
		log, labeledLines := job.RenderLog("")
		failure := getFirstFailure(t, log)
		isShown := false
		for _, lineRange := range failure.Lines {
			for number := lineRange[0]; number <= lineRange[1]; number++ {
				isShown = isShown || labeledLines[number]
			}
		}
		if !isShown {
			t.Errorf("%s: got lines %v, expected one of the labeled lines %v", job.Name, failure.Lines, labeledLines)
		}
		isMiss := !labeledLines[failure.HeadlineLine]
		if expected := slices.Contains(knownMisses, job.Name); isMiss != expected {
			t.Errorf("%s: got headline %q (a miss: %v), expected a miss: %v", job.Name, failure.Headline, isMiss,
				expected)
		}
	}
}

func TestIgnoresErrorsOfPassedSections(t *testing.T) {
	const cause = "orders.avsc: field total is missing a default"
	for name, log := range map[string]string{
		"passing tests": formatGitHubJob(formatRunStep("make",
			readFixture(t, "python-chained.log")+"=== 12 passed in 0.31s ===\n"+cause+"\n"+exitCodeLine)),
		"a passing name": formatGitHubJob(formatRunStep("make",
			cause+"\n✓ Error: cannot add an invalid item\n"+exitCodeLine)),
		"quoted source": formatGitHubJob(formatRunStep("make",
			cause+"\n12 | throw new Error('failed: cannot add')\n"+exitCodeLine)),
		"a diff's header": formatGitHubJob(formatRunStep("make", cause+"\n+++ b/errors/failed.txt\n"+exitCodeLine)),
		"a finished layer": formatGitHubJob(formatRunStep("docker build .",
			"#7 0.912 ERROR: cannot open the cache\n#7 DONE 2.1s\n#8 0.412 "+cause+"\n"+exitCodeLine)),
		"another service": formatGitHubJob(formatRunStep("docker compose up",
			"db-1  | FATAL: the system is starting up\napp-1  | "+cause+"\napp-1 exited with code 1\n"+exitCodeLine)),
		"an exit trap": formatGitHubJob(formatRunStep("./build",
			"+ trap report EXIT\n"+cause+"\n+ report\nERROR: cannot upload the report\n"+exitCodeLine)),
		"a later upload": formatGitHubJob(formatRunStep("make", cause+"\n"+exitCodeLine),
			formatActionStep("octo/report@v1", "##[error]Error: no reports were found\n")),
	} {
		if f := getFirstFailure(t, log); f.Headline != cause {
			t.Errorf("%s: got %q, expected %q", name, f.Headline, cause)
		}
	}
}

func TestJenkinsInfrastructureErrorsRankAboveCleanupErrors(t *testing.T) {
	const (
		stack = "\tat hudson.plugins.git.GitSCM.fetchFrom(GitSCM.java:887)\n" +
			"\tat hudson.scm.SCM.checkout(SCM.java:504)\n"
		fetch = "hudson.plugins.git.GitException: Command \"git fetch\" returned status code 128:\nstdout: \n" +
			"stderr: fatal: unable to access 'https://github.com/octo/shop.git/': The requested URL returned " +
			"error: 503\n\n" + stack
		after = "Recording test results\nERROR: Step ‘Publish JUnit test result report’ failed: No test report " +
			"files were found. Configuration error?\nFinished: FAILURE\n"
	)
	for output, expected := range map[string]string{
		fetch: "returned error: 503",
		"hudson.plugins.git.GitException: Failed to fetch\n" + stack + "Caused by: " + fetch +
			"ERROR: Error fetching remote repo 'origin'\n": "returned error: 503",
		"java.io.IOException: No space left on device\n": "No space left on device",
	} {
		f := getFirstFailure(t, "Started by timer\n"+output+after)
		if f.Kind != format.Infrastructure || !strings.HasSuffix(f.Headline, expected) {
			t.Errorf("got %s %q, expected %q", f.Kind, f.Headline, expected)
		}
	}
}

func TestHeadlineFormatting(t *testing.T) {
	for _, c := range []struct{ script, output, expected string }{
		{"gofmt -l .", "cart/cart.go\ntax/tax.go\n", "cart/cart.go is not formatted"},
		{"./check", "cart/cart.go\n", "cart/cart.go"},
		{"./check", "These files are out of date:\n  docs/api.md\n", "These files are out of date: docs/api.md"},
		{"./check", "05:06:07 ----- totals      FAILED: 3 is not 4 -----\n", "totals FAILED: 3 is not 4"},
		{"./check", "The indent is '  ', and should be '    '\n", "The indent is '  ', and should be '    '"},
		{
			"./check", "java.io.IOException:\n  Cannot run program protoc\n",
			"java.io.IOException: Cannot run program protoc",
		},
		{
			"./gradlew check", "[ant:checkstyle] [ERROR] src/Cart.java:3:8: Unused import. [UnusedImports]\n",
			"Unused import. [UnusedImports]",
		},
	} {
		f := getFirstFailure(t, formatGitHubJob(formatRunStep(c.script, c.output+exitCodeLine)))
		if f.Headline != c.expected {
			t.Errorf("got %q, expected %q", f.Headline, c.expected)
		}
	}
}

func TestCausesBeyondTheLimitShareAnOverflowEntry(t *testing.T) {
	var log strings.Builder
	for i, word := range []string{"one", "two", "three", "four", "five", "six", "seven"} {
		fmt.Fprintf(&log, "--- FAIL: Test%d (0.00s)\n    cart_test.go:%d: %s is wrong\n", i, i+1, word)
	}
	failures := analyzeLog(t, log.String(), analyzer.Options{})
	rest := failures[len(failures)-1]
	if len(failures) != 6 || len(failures[0].Tests) != 1 || !slices.Equal(rest.Tests, []string{"Test5", "Test6"}) ||
		!strings.Contains(rest.Excerpt, "seven") {
		t.Errorf("got %+v, expected five causes and an overflow entry with Test5 and Test6", failures)
	}
}
