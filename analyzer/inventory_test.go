package analyzer_test

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"example.com/culprit/analyzer"
	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/redact"
)

func TestMain(m *testing.M) {
	// The command line can override these defaults. The checks run for each of about 200 fixtures.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "15"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// analyzeStep analyzes a job with one failed step that printed stepOutput.
func analyzeStep(stepOutput string, opts analyzer.Options) []analyzer.Failure {
	opts.Failed = true
	log := formatGitHubJob(formatRunStep("make", strings.TrimSuffix(stepOutput, "\n")+"\n"+exitCodeLine))
	failures, _ := analyzer.Analyze(strings.NewReader(log), opts) // A strings.Reader returns no error.
	return failures
}

func collectItems(failures []analyzer.Failure) []analyzer.Item {
	var items []analyzer.Item
	for _, failure := range failures {
		items = append(items, failure.Items...)
	}
	return items
}

// findUnmatchedItems returns the items of current whose signatures are not a sub-multiset of those of base.
func findUnmatchedItems(current, base []analyzer.Failure) []analyzer.Item {
	counts := map[string]int{}
	for _, item := range collectItems(base) {
		counts[item.Signature]++
	}
	var unmatched []analyzer.Item
	for _, item := range collectItems(current) {
		counts[item.Signature]--
		if item.Signature == "" || counts[item.Signature] < 0 {
			unmatched = append(unmatched, item)
		}
	}
	return unmatched
}

func isIncomplete(failures []analyzer.Failure) bool {
	return slices.ContainsFunc(failures, func(f analyzer.Failure) bool { return f.Incomplete })
}

// isCleared reports whether base proves that current has no new failure.
func isCleared(current, base []analyzer.Failure) bool {
	return len(current) > 0 && !isIncomplete(current) && len(findUnmatchedItems(current, base)) == 0
}

func splitLines(text string) []string {
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// extractReports returns the lines of each failure that the parsers find in a fixture.
func extractReports(lines []string) [][]string {
	var reports [][]string
	for _, finding := range format.Parse(lines) {
		if !finding.Warning && !finding.Summary {
			reports = append(reports, lines[finding.Start:finding.End])
		}
	}
	return reports
}

// mutateReport returns report with another word in its message, or nil if that is no longer parsed as a failure.
func mutateReport(report []string) []string {
	word := regexp.MustCompile(`(?:^|[ '"])[a-zA-Z]{3,}`)
	for _, finding := range format.Parse(report) {
		for _, original := range slices.Backward(word.FindAllString(finding.Message, -1)) {
			mutated := splitLines(strings.ReplaceAll(strings.Join(report, "\n"), original, original+"zq"))
			isMutatedFailure := func(f format.Finding) bool {
				return !f.Warning && !f.Summary && f.Format == finding.Format &&
					strings.Contains(f.Message, original+"zq")
			}
			if slices.ContainsFunc(format.Parse(mutated), isMutatedFailure) {
				return mutated
			}
		}
	}
	return nil
}

func TestANewFailureIsNeverCleared(t *testing.T) {
	unparsedErrors := [][]string{
		{"ERROR cannot migrate the orders table"},
		{"orders.avsc: field total is missing a default"},
		{"[FAIL] schema check of orders.avsc"},
		{"No match for argument: pkgconfig(libzapp) >= 3"},
	}
	names := listFixtures(t, false)
	newReports := map[string][][]string{}
	var allNewReports [][]string
	for _, name := range names {
		for _, report := range extractReports(splitLines(readFixture(t, name))) {
			if mutated := mutateReport(report); mutated != nil {
				newReports[name] = append(newReports[name], mutated)
				allNewReports = append(allNewReports, mutated)
			}
		}
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			lines := splitLines(readFixture(t, name))
			base := analyzeStep(readFixture(t, name), analyzer.Options{})
			if !isCleared(base, base) && !strings.Contains(base[0].Excerpt, redact.Mask) {
				t.Fatalf("got unmatched items %+v, expected the log to match itself", findUnmatchedItems(base, base))
			}
			generators := []*rapid.Generator[[]string]{
				rapid.SampledFrom(unparsedErrors),
				rapid.SampledFrom(allNewReports),
			}
			if sameFormat := newReports[name]; len(sameFormat) > 0 {
				generators = append(generators, rapid.SampledFrom(sameFormat))
			}
			rapid.Check(t, func(t *rapid.T) {
				inserted := rapid.OneOf(generators...).Draw(t, "inserted")
				index := rapid.IntRange(0, len(lines)).Draw(t, "index")
				current := strings.Join(slices.Concat(lines[:index], inserted, lines[index:]), "\n")
				if isCleared(analyzeStep(current, analyzer.Options{}), base) {
					t.Fatal("got a cleared job, expected an unmatched item")
				}
			})
		})
	}
}

const (
	tracebackTemplate = "Traceback (most recent call last):\n  File \"app/pay.py\", line %d, in %s\n    run()\n%s\n"
	goTestTemplate    = "--- FAIL: %s (%s)\n    cart_test.go:%d: %s\n"
	pytestTemplate    = "____ %s ____\n\n    def %s():\n>       run()\nE       %s\n\n" +
		"tests/test_cart.py:8: AssertionError\n"
)

func TestTheSameFailureIsCleared(t *testing.T) {
	add := fmt.Sprintf(goTestTemplate, "TestAdd", "0.01s", 9, "got 3, want 4")
	remove := fmt.Sprintf(goTestTemplate, "TestRemove", "0.01s", 19, "cart is not empty")
	section := fmt.Sprintf(pytestTemplate, "test_total", "test_total", "assert 5 == 4")
	const summary = "=== short test summary info ===\nFAILED tests/test_cart.py::test_total - assert 5 == 4\n"
	const unknownTool = "gen: the target lacks warp size 64\n"
	for name, test := range map[string]struct{ current, base string }{
		"test order":  {add + remove, remove + add},
		"fewer tests": {add, remove + add},
		"duration and line number": {
			add, fmt.Sprintf(goTestTemplate, "TestAdd", "2.50s", 31, "got 3, want 4"),
		},
		"pass count and summary": {
			section + summary + "=== 1 failed, 9 passed in 0.1s ===\n",
			section + "=== 1 failed, 7 passed, 1 skipped in 2.3s ===\n",
		},
		"checkout root": {
			"/home/runner/work/shop/shop/a.c:3:1: error: no member 'x'\n",
			"/__w/shop/shop/a.c:7:1: error: no member 'x'\n",
		},
		"a new warning": {"b.c:1:1: warning: unused 'y'\na.c:3:1: error: no 'x'\n", "a.c:3:1: error: no 'x'\n"},
		"retry count":   {strings.Repeat("cannot reach the cache\n", 3) + add, "cannot reach the cache\n" + add},
		"unparsed output in another order": {
			"step a took 3s\nstep b took 1s\n" + unknownTool, "step b took 2s\nstep a took 4s\n" + unknownTool,
		},
	} {
		current := analyzeStep(test.current, analyzer.Options{})
		base := analyzeStep(test.base, analyzer.Options{})
		if !isCleared(current, base) {
			t.Errorf("%s: got unmatched items %+v, expected none", name, findUnmatchedItems(current, base))
		}
	}
}

func TestADifferentFailureIsNotCleared(t *testing.T) {
	const unusedImport = "a.py:1:1: F401 'os' imported but unused\n"
	const statistics = "Cache read errors   0\nCompilation failures   0\n"
	teardown := fmt.Sprintf(pytestTemplate, "ERROR at teardown of test_total", "session", "RuntimeError: no button")
	noise := strings.Repeat("copied a file\n", 5000)
	for name, test := range map[string]struct{ current, base string }{
		"another diagnostic": {
			unusedImport + "b.py:5:1: F821 undefined name 'x'\n",
			unusedImport + "b.py:5:1: E302 x\n",
		},
		"another file":      {"b/" + unusedImport, "a/" + unusedImport},
		"one more instance": {unusedImport + strings.Replace(unusedImport, ":1:", ":9:", 1), unusedImport},
		"another function": {
			fmt.Sprintf(tracebackTemplate, 7, "refund", "KeyError: 'id'"),
			fmt.Sprintf(tracebackTemplate, 7, "charge", "KeyError: 'id'"),
		},
		"another function in pytest": {
			fmt.Sprintf(pytestTemplate, "test_total", "refund", "KeyError: 'id'"),
			fmt.Sprintf(pytestTemplate, "test_total", "charge", "KeyError: 'id'"),
		},
		"an assertion beside a teardown error": {
			teardown + fmt.Sprintf(pytestTemplate, "test_total", "test_total", "assert 5 == 4"), teardown,
		},
		"another image tag": {
			"docker: Error response from daemon: manifest for acme/api:f4e5d6c not found\n",
			"docker: Error response from daemon: manifest for acme/api:a1b2c3d not found\n",
		},
		"a redacted message": {
			fmt.Sprintf(tracebackTemplate, 7, "login", "KeyError: "+redact.Mask),
			fmt.Sprintf(tracebackTemplate, 7, "login", "KeyError: "+redact.Mask),
		},
		"output before a counter": {
			"pack.cu uses warp size 64\n" + statistics,
			"pack.cu uses warp size 32\n" + statistics,
		},
		"output before a wrapper": {
			"wants libzapp\nERROR: Command failed:\n",
			"wants libold\nERROR: Command failed:\n",
		},
		"output that was dropped":   {"wants libzapp\n" + noise, "wants libold\n" + noise},
		"output after a lone error": {"sh: tput: not found\nwants libzapp\n", "sh: tput: not found\nwants libold\n"},
		"the end of a long line": {
			"a.c:1:1: error: " + strings.Repeat("word ", 300) + "x\n",
			"a.c:1:1: error: " + strings.Repeat("word ", 300) + "y\n",
		},
	} {
		if isCleared(analyzeStep(test.current, analyzer.Options{}), analyzeStep(test.base, analyzer.Options{})) {
			t.Errorf("%s: got a cleared job, expected an unmatched item", name)
		}
	}
}

func repeatNumbered(template string, count int) string {
	var text strings.Builder
	for number := range count {
		fmt.Fprintf(&text, template, number)
	}
	return text.String()
}

func TestIncompleteIsSetOnlyIfAFailureMayBeMissing(t *testing.T) {
	failedTest := fmt.Sprintf(goTestTemplate, "TestAdd", "0.01s", 9, "got 3, want 4")
	diff := "--- a/a.txt\n+++ b/a.txt\n@@ -0,0 +1,900 @@\n" + repeatNumbered("+row %d\n", 900)
	for name, test := range map[string]struct {
		stepOutput string
		expected   bool
	}{
		"many failed tests": {repeatNumbered("--- FAIL: Test%d (0.00s)\n    a_test.go:9: got 3\n", 6000), true},
		"many diagnostics":  {repeatNumbered("a.c:%d:1: error: no member 'x'\n", 6000), true},
		"a long diff":       {failedTest + "diff --git a/a.txt b/a.txt\n" + diff, true},
		"long output":       {repeatNumbered("copied file %d\n", 50_000) + failedTest, false},
		"many passed tests": {
			repeatNumbered("tests/test_a.py::test_error[%d] PASSED\n", 6000) + failedTest,
			false,
		},
		"a repeated noise error": {repeatNumbered("cannot reach the cache after %d ms\n", 6000) + failedTest, false},
	} {
		if got := isIncomplete(analyzeStep(test.stepOutput, analyzer.Options{})); got != test.expected {
			t.Errorf("%s: got Incomplete %v, expected %v", name, got, test.expected)
		}
	}
}

func TestAReadErrorSetsIncomplete(t *testing.T) {
	log := io.MultiReader(strings.NewReader(readFixture(t, "go-build.log")),
		iotest.ErrReader(errors.New("connection lost")))
	failures, err := analyzer.Analyze(log, analyzer.Options{})
	if err == nil || !isIncomplete(failures) {
		t.Errorf("got Incomplete %v and error %v, expected true and an error", isIncomplete(failures), err)
	}
}

func TestItemsCoverEveryFailedStep(t *testing.T) {
	build := formatRunStep("make", readFixture(t, "go-build.log")+exitCodeLine)
	base := analyzeLog(t, formatGitHubJob(build), analyzer.Options{})
	current := analyzeLog(t, formatGitHubJob(build,
		formatActionStep("octo/check@v1", "##[error]no reports were found\n")), analyzer.Options{})
	if isCleared(current, base) {
		t.Error("got a cleared job, expected an unmatched item of the second step")
	}
}

func TestItemsOfParsedFailuresDoNotDependOnTheBaseline(t *testing.T) {
	const noise = "ERROR: cannot reach the telemetry server\n"
	stepOutput := noise + readFixture(t, "pytest.log")
	plain := analyzeStep(stepOutput, analyzer.Options{})
	compared := analyzeStep(stepOutput, analyzer.Options{Baseline: strings.NewReader(noise)})
	unmatched := append(findUnmatchedItems(plain, compared), findUnmatchedItems(compared, plain)...)
	if len(unmatched) > 0 {
		t.Errorf("got unmatched items %+v, expected none", unmatched)
	}
}

func TestLeadWithShowsTheNewItem(t *testing.T) {
	old := fmt.Sprintf(goTestTemplate, "TestAdd", "0.01s", 9, "order 1 was rejected")
	added := fmt.Sprintf(goTestTemplate, "TestRemove", "0.01s", 19, "order acme42 was rejected")
	opts := analyzer.Options{Redactor: redact.New(regexp.MustCompile(`acme\d+`))}
	current := analyzeStep(old+strings.Replace(added, ":19:", ":9:", 1), opts)
	unmatched := findUnmatchedItems(current, analyzeStep(old, opts))
	if len(current) != 1 || len(unmatched) != 1 {
		t.Fatalf("got %d failures and unmatched items %+v, expected one of each", len(current), unmatched)
	}
	original := current[0]
	got := original.LeadWith(unmatched)
	const expectedHeadline = "order " + redact.Mask + " was rejected"
	if got.Headline != expectedHeadline || got.HeadlineLine != original.HeadlineLine+2 {
		t.Errorf("got %q on line %d, expected %q on line %d", got.Headline, got.HeadlineLine, expectedHeadline,
			original.HeadlineLine+2)
	}
	if expected := []string{"TestRemove", "TestAdd"}; !slices.Equal(got.Tests, expected) {
		t.Errorf("got tests %q, expected %q", got.Tests, expected)
	}
	if got.Fingerprint != original.Fingerprint || got.Count != original.Count || original.Tests[0] != "TestAdd" {
		t.Errorf("got %+v, expected the fingerprint and count of the unchanged %+v", got, original)
	}
}

func TestLeadWithRedactsTheNewItem(t *testing.T) {
	const secret = "k9Qz3LmX7vB2nR8tY5wC1dF6gH4jP0sAeUiO"
	failure := analyzeStep("a.c:1:1: error: no 'x'\nb.c:1:1: error: bad token ghp_"+secret+"\n", analyzer.Options{})[0]
	got := fmt.Sprintf("%+v", failure.LeadWith(failure.Items[1:]))
	if strings.Contains(got, secret) || !strings.Contains(got, "Headline:bad token "+redact.Mask) {
		t.Errorf("got %s, expected the second diagnostic without its secret", got)
	}
}
