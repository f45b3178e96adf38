package analyzer_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"example.com/culprit/analyzer"
	"example.com/culprit/analyzer/format"
)

func TestReportsAFailedStep(t *testing.T) {
	log := formatGitHubJob(formatRunStep("make deps", "error: cache is cold\n"),
		formatRunStep("set -x\ngo test ./...", readFixture(t, "gotest.log")+exitCodeLine))
	f := getFirstFailure(t, log)
	if f.Kind != format.Test || f.Headline != "Total() = 3, want 4" || f.Tests[0] != "TestTotal/two_items" ||
		f.Frames[0].Line != 11 {
		t.Errorf("got %+v, expected the failure of TestTotal/two_items on line 11", f)
	}
	line := strings.Split(log, "\n")[f.HeadlineLine-1]
	if !strings.HasSuffix(line, f.Headline) || !strings.Contains(f.Excerpt, f.Headline) {
		t.Errorf("got line %q and excerpt %q, expected both to contain %q", line, f.Excerpt, f.Headline)
	}
	if f.Command != "go test ./..." || f.Step != "Run set -x" || f.Time.Second() != 7 {
		t.Errorf("got %q, %q and %v, expected the go test command, its step and its time", f.Command, f.Step, f.Time)
	}
}

func TestEveryFixtureGivesAFailureWithOrWithoutCIMarkup(t *testing.T) {
	for _, name := range listFixtures(t, false) {
		output := readFixture(t, name)
		withMarkup := getFirstFailure(t, formatGitHubJob(formatRunStep("make", output+"\n"+exitCodeLine)))
		// The script in yarn-lifecycle.log only exits.
		if withMarkup.Headline == "" || withMarkup.Generic != (name == "yarn-lifecycle.log") {
			t.Errorf("%s: got %q (generic: %v), expected a specific headline", name, withMarkup.Headline,
				withMarkup.Generic)
		}
		if withoutMarkup := getFirstFailure(t, output); withoutMarkup.Headline == "" && withMarkup.Kind != format.Lint {
			t.Errorf("%s: got no failure without CI markup, expected %q", name, withMarkup.Headline)
		}
	}
}

func TestPassingLogsHaveNoFailure(t *testing.T) {
	logs := map[string]string{
		"empty": "",
		"logged errors": formatGitHubJob(formatRunStep("make",
			readFixture(t, "python-chained.log")+"##[error]a.ts(1,1): error TS1: flagged only\n")),
		"cancelled": formatGitHubJob(formatRunStep("make",
			readFixture(t, "python-chained.log")+"##[error]The operation was canceled.\n")),
		"Jenkins":            "Started by timer\n" + readFixture(t, "gotest.log") + "Finished: SUCCESS\n",
		"GitLab":             "Running with gitlab-runner 17.0\nERROR: no cache\nJob succeeded\n",
		"tests that log":     readFixture(t, "python-chained.log") + "=== 12 passed in 0.31s ===\n",
		"an early complaint": "sh: tput: not found\n" + strings.Repeat("Copying a file\n", 100),
	}
	for _, name := range listFixtures(t, true) {
		logs[name] = readFixture(t, name)
		logs[name+" in an action"] = formatGitHubJob(formatActionStep("octo/check@v1", readFixture(t, name)))
	}
	for name, log := range logs {
		if f := getFirstFailure(t, log); f.Headline != "" {
			t.Errorf("%s: got %q, expected no failure", name, f.Headline)
		}
	}
}

func TestHeadlines(t *testing.T) {
	const compileError = `"os" imported and not used`
	build := readFixture(t, "go-build.log")
	canceled := "##[error]The operation was canceled.\n"
	for name, c := range map[string]struct {
		log, expected string
		generic       bool
	}{
		"exit code alone": {
			formatGitHubJob(formatRunStep("./check", "Unpacking tools\n"+exitCodeLine)),
			"Process completed with exit code 1.", true,
		},
		"timeout": {
			formatGitHubJob(formatRunStep("make",
				"error: retrying\n##[error]The action 'Test' has timed out after 5 minutes.\n")),
			"The action 'Test' has timed out after 5 minutes.", false,
		},
		"an action's error": {formatGitHubJob(formatActionStep("octo/deploy@v1",
			"##[error]Input required and not supplied: token\n")), "Input required and not supplied: token", false},
		"a silent action":        {formatGitHubJob(formatActionStep("docker://lint", build)), compileError, false},
		"cancelled after errors": {formatGitHubJob(formatRunStep("make", build+canceled)), compileError, false},
		"a later step follows": {formatGitHubJob(formatRunStep("make", build+exitCodeLine),
			formatActionStep("actions/upload-artifact@v4",
				"##[error]No files were found with the provided path: bin\n")), compileError, false},
		"a step that only exits": {formatGitHubJob(formatRunStep("make || true", build),
			formatRunStep("\necho 'See above'\nexit 1", "See above\n"+exitCodeLine)), compileError, false},
		"an unknown tool": {
			formatGitHubJob(formatRunStep("./verify",
				"Checking 12 schemas\norders.avsc: field total is missing a default\n"+
					"make: *** [Makefile:3: verify] Error 1\n"+exitCodeLine)),
			"orders.avsc: field total is missing a default", false,
		},
		"a script's own words": {
			formatGitHubJob(formatRunStep("if big; then\n  echo 'Split this change in "+
				"two'\n  echo 'Thanks'\n  exit 1\nfi", "Split this change in two\nThanks\n"+exitCodeLine)),
			"Split this change in two", false,
		},
		"far from the end": {formatGitHubJob(formatRunStep("make",
			build+strings.Repeat("Stopping service\n", 50_000)+exitCodeLine)), compileError, false},
	} {
		if f := getFirstFailure(t, c.log); f.Headline != c.expected || f.Generic != c.generic {
			t.Errorf("%s: got %q (generic: %v), expected %q", name, f.Headline, f.Generic, c.expected)
		}
	}
}

func TestATimedOutJobShowsItsLastOutput(t *testing.T) {
	failures := analyzeLog(t, formatGitHubJob(formatRunStep("make",
		"error: retrying\nwaiting for the database\n##[error]The operation was canceled.\n")),
		analyzer.Options{Failed: true})
	if len(failures) != 1 || !failures[0].Generic ||
		!strings.Contains(failures[0].Excerpt, "waiting for the database") {
		t.Errorf("got %+v, expected one generic failure with the last output line", failures)
	}
}

func TestBaselineLinesRankLower(t *testing.T) {
	noise := "ERROR: cannot reach the telemetry server after 120 ms\n"
	log := formatGitHubJob(formatRunStep("make", "the orders schema is stale\n"+noise+exitCodeLine))
	passing := formatGitHubJob(formatRunStep("make", strings.Replace(noise, "120", "87", 1)))
	if f := getFirstFailure(t, log); !strings.Contains(f.Headline, "telemetry") {
		t.Fatalf("without a baseline: got %q, expected the telemetry error", f.Headline)
	}
	f := analyzeLog(t, log, analyzer.Options{Baseline: strings.NewReader(passing)})[0]
	if f.Headline != "the orders schema is stale" {
		t.Errorf("with a baseline: got %q, expected the stale schema", f.Headline)
	}
}

func TestGroupsFailuresByCause(t *testing.T) {
	var log strings.Builder
	for i := range 300 {
		fmt.Fprintf(&log, "--- FAIL: TestOrder%d (0.00s)\n    db%d_test.go:9: dial tcp 127.0.0.1:%d: connection "+
			"refused\n", i, i, 40000+i)
	}
	log.WriteString("--- FAIL: TestTotal (0.00s)\n    cart_test.go:11: Total() = 3, want 4\nFAIL\n")
	failures := analyzeLog(t, log.String(), analyzer.Options{})
	if len(failures) != 2 || failures[0].Count != 300 || len(failures[0].Tests) != 300 || failures[1].Count != 1 {
		t.Errorf("got %d failures, the first with count %d and %d tests, expected 2, 300 and 300",
			len(failures), failures[0].Count, len(failures[0].Tests))
	}
	lint := analyzeLog(t, readFixture(t, "flake8.log"), analyzer.Options{})
	if len(lint) != 1 || lint[0].Count < 2 {
		t.Errorf("got %+v, expected one failure with a count of at least 2", lint)
	}
}

func TestRemedyAndCommand(t *testing.T) {
	output := "ERROR: the API docs are out of date. Run `make docs` and commit them.\n"
	if f := getFirstFailure(t, output); f.Remedy != "make docs" {
		t.Errorf("got remedy %q, expected %q", f.Remedy, "make docs")
	}
	for script, expected := range map[string]string{
		"cd web\nnpx eslint \\\n  src":        "npx eslint src",
		"npm ci\nnpx eslint .":                "npx eslint .",
		"npm ci\nnpm run lint":                "",
		"make lint\nif dirty; then\n  x\nfi":  "make lint",
		"for d in a b; do\n  lint $d\ndone\n": "",
	} {
		f := getFirstFailure(t, formatGitHubJob(formatRunStep(script, readFixture(t, "eslint.log")+exitCodeLine)))
		if f.Command != expected || f.Frames[0].File != "lint/cart.js" {
			t.Errorf("%q: command %q, expected %q; frames %v", script, f.Command, expected, f.Frames)
		}
	}
}

func TestCommandOmitsPartOfAPipeline(t *testing.T) {
	for traced, expected := range map[string]string{
		"+ cd web\n+ npx eslint .\n":           "npx eslint .",
		"+ curl example.com/lint.sh\n+ bash\n": "",
	} {
		if f := getFirstFailure(t, traced+readFixture(t, "eslint.log")); f.Command != expected {
			t.Errorf("after %q: got command %q, expected %q", traced, f.Command, expected)
		}
	}
}

func TestPrintedMatchesAnExcerptWithoutTheCheckoutRoot(t *testing.T) {
	log := formatGitHubJob(formatRunStep("mvn verify",
		addPrefix("1954 ", readFixture(t, "maven-compile.log"))+exitCodeLine))
	excerpt := getFirstFailure(t, log).Excerpt
	lines := strings.Split(excerpt, "\n")
	output, err := analyzer.FindPrintedLines(strings.NewReader(log), lines)
	if !strings.HasPrefix(excerpt, "[ERROR] src/") || err != nil ||
		slices.ContainsFunc(lines, func(line string) bool { return !output[line] }) {
		t.Errorf("got excerpt %q, matches %v and error %v, expected relative paths that all match", excerpt, output,
			err)
	}
}

func TestReportsNoSecret(t *testing.T) {
	const body = "k9Qz3LmX7vB2nR8tY5wC1dF6gH4jP0sAeUiO"
	token := "ghp_" + body[:9] + "\x1b[1m" + body[9:]
	output := "--- FAIL: TestLogin/" + token + " (0.00s)\n    a_test.go:9: rejected " + token +
		"\n        -----BEGIN PRIVATE KEY-----\n        " + body + "\n"
	report := fmt.Sprint(analyzeLog(t, formatGitHubJob(formatRunStep("login "+token, output+exitCodeLine)),
		analyzer.Options{}))
	if strings.Contains(report, body[9:]) || !strings.Contains(report, "rejected [REDACTED]") {
		t.Errorf("got %s, expected a mask instead of the secret", report)
	}
}

func TestAReadErrorReturnsPartialResults(t *testing.T) {
	readError := errors.New("connection lost")
	failures, err := analyzer.Analyze(io.MultiReader(strings.NewReader(readFixture(t, "go-build.log")),
		iotest.ErrReader(readError)), analyzer.Options{})
	if !errors.Is(err, readError) || len(failures) != 1 {
		t.Errorf("got %d failures and error %v, expected 1 and %v", len(failures), err, readError)
	}
}

func TestMergeJUnit(t *testing.T) {
	merge := func(failures []analyzer.Failure) []analyzer.Failure {
		merged, err := analyzer.MergeJUnit(failures, strings.NewReader(readFixture(t, "pytest.xml")))
		if err != nil {
			t.Fatal(err)
		}
		return merged
	}
	merged := merge(analyzeLog(t, formatGitHubJob(formatRunStep("pytest", exitCodeLine)), analyzer.Options{}))
	if len(merged) == 0 ||
		slices.ContainsFunc(merged, func(f analyzer.Failure) bool { return f.Generic || len(f.Tests) == 0 }) {
		t.Errorf("got %+v, expected test failures instead of the exit code", merged)
	}
	logged := analyzeLog(t, readFixture(t, "pytest.log"), analyzer.Options{})
	if remerged := merge(logged); fmt.Sprint(remerged) != fmt.Sprint(logged) {
		t.Errorf("got\n%+v\nexpected the failures of the log:\n%+v", remerged, logged)
	}
}

func TestExtract(t *testing.T) {
	const prose = "The build failed with an error after I upgraded.\n" +
		"Error handling cannot be the reason: it works locally.\n"
	if failures := analyzer.Extract(prose); len(failures) != 0 {
		t.Errorf("got %+v for prose, expected no failure", failures)
	}
	output := readFixture(t, "go-panic.log")
	failures := analyzer.Extract(prose + "```\n" + addPrefix("2026-03-04T05:06:07.1234567Z ", output) + "```\n")
	if len(failures) != 1 || failures[0].Fingerprint != getFirstFailure(t, output).Fingerprint {
		t.Errorf("got %+v, expected one failure with the fingerprint that Analyze gives", failures)
	}
}

func TestPrinted(t *testing.T) {
	got, err := analyzer.FindPrintedLines(strings.NewReader(formatGitHubJob(formatRunStep("make",
		"#9 0.512   \x1b[31mtoken is ***\n"))), []string{"token is *** ", "token is abc", "token"})
	if err != nil || !got["token is *** "] || got["token is abc"] || got["token"] {
		t.Errorf("got %v and error %v, expected only the masked line to match", got, err)
	}
}

func TestReadModelRejectsInvalidFiles(t *testing.T) {
	for _, stored := range []string{"", "{}", `{"version": 99}`, `{"version": 1, "headline": "AAAA"}`} {
		if _, err := analyzer.ReadModel(strings.NewReader(stored)); err == nil {
			t.Errorf("%q: got no error, expected one", stored)
		}
	}
}

func TestOpensAModelOfVersion1(t *testing.T) {
	stored, err := os.Open("testdata/model-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	defer stored.Close()
	model, err := analyzer.ReadModel(stored)
	if err != nil {
		t.Fatal(err)
	}
	f := analyzeLog(t, readFixture(t, "gotest.log"), analyzer.Options{Model: model})[0]
	if f.Headline != "Total() = 3, want 4" {
		t.Errorf("got %q, expected %q", f.Headline, "Total() = 3, want 4")
	}
}
