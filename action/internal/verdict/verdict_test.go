package verdict_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/diff"
	"example.com/culprit/action/internal/extract"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/action/internal/verdict"
	"example.com/culprit/analyzer"
)

// The outputs of jobs.
const (
	passed          = ""
	unread          = "unread"
	totalFails      = "--- FAIL: TestTotal (0.00s)\n    cart_test.go:9: total is 3\n"
	totalDiffers    = "--- FAIL: TestTotal (0.00s)\n    cart_test.go:12: cart is nil\n"
	totalLacksFiles = "--- FAIL: TestTotal (0.00s)\n    cart_test.go:9: open cart.db: too many open files\n"
	taxFails        = "--- FAIL: TestTax (0.00s)\n    tax_test.go:5: tax is negative\n"
	compileError    = "cart.go:9:2: undefined: sumPrices\n"
	diskFull        = "cp: error writing 'out.bin': No space left on device\n"
)

var (
	docsChange     = diff.File{Path: "README.md", Patch: "@@ -1 +1 @@\n-Shop\n+The shop"}
	testChange     = diff.File{Path: "cart_test.go", Patch: "@@ -9 +9 @@\n-\tcheck(2)\n+\tcheck(4)"}
	codeChange     = diff.File{Path: "cart.go", Patch: "@@ -9 +9 @@\n-\tsum()\n+\tsumPrices()"}
	functionChange = diff.File{
		Path:  "cart.go",
		Patch: "@@ -90,2 +90,2 @@\n func Total() int {\n-\treturn a + b\n+\treturn a - b",
	}
	otherTestChange = diff.File{Path: "cart_test.go", Patch: "@@ -90 +90 @@\n-\tcheck(2)\n+\tcheck(4)"}
)

// An earlierRun has one job. Runs with the same tree tested the same code.
type earlierRun struct{ branch, tree, output string }

func onMain(tree, output string) earlierRun { return earlierRun{"main", tree, output} }

type ruleCase struct {
	name   string
	output string
	change diff.File
	// runs are oldest first. The last of main is the base.
	runs   []earlierRun
	modify func(*history.Comparison)
	// expected is the class of the first failure.
	expected report.Class
}

func removeSignatures(c *history.Comparison) { c.Base[0].Jobs[0].Failures[0].Signatures = nil }

var (
	flakeOnMain  = []earlierRun{onMain("a", totalFails), onMain("a", passed), onMain("b", passed)}
	passedBase   = []earlierRun{onMain("a", passed)}
	outageOnPair = []earlierRun{onMain("a", passed), {"one", "b", totalFails}, {"two", "c", totalFails}}
)

var ruleCases = []ruleCase{
	{name: "no evidence", output: totalFails, expected: report.Unknown},

	{
		name:     "same test on the base",
		output:   totalFails,
		runs:     []earlierRun{onMain("a", totalFails)},
		expected: report.Base,
	},
	{
		name:     "more failures on the base",
		output:   totalFails,
		runs:     []earlierRun{onMain("a", taxFails+totalFails)},
		expected: report.Base,
	},
	{
		name:     "new test beside the base's",
		output:   totalFails + taxFails,
		runs:     []earlierRun{onMain("a", totalFails)},
		expected: report.Unknown,
	},
	{
		name:     "same test with another error",
		output:   totalDiffers,
		runs:     []earlierRun{onMain("a", totalFails)},
		expected: report.Unknown,
	},
	{
		name:     "same assertion with another duration",
		output:   strings.Replace(totalFails, "total is 3", "timeout = 5s, want 10s", 1),
		runs:     []earlierRun{onMain("a", strings.Replace(totalFails, "total is 3", "timeout = 7s, want 10s", 1))},
		expected: report.Unknown,
	},
	{
		name: "fixed before the base", output: totalFails,
		runs: []earlierRun{onMain("a", totalFails), onMain("b", passed)}, expected: report.Unknown,
	},
	{
		name: "base's diagnostic on an added line", output: compileError, change: codeChange,
		runs: []earlierRun{onMain("a", compileError)}, expected: report.Unknown,
	},
	{
		name: "stored test without signatures", output: totalFails,
		runs: []earlierRun{onMain("a", totalFails)}, modify: removeSignatures, expected: report.Base,
	},
	{
		name: "stored diagnostic without signatures", output: compileError,
		runs: []earlierRun{onMain("a", compileError)}, modify: removeSignatures, expected: report.Unknown,
	},

	{name: "failed and passed on one commit", output: totalFails, runs: flakeOnMain, expected: report.Flaky},
	{name: "flaky test fails in a new way", output: totalDiffers, runs: flakeOnMain, expected: report.Unknown},
	{name: "new test beside a flake", output: totalFails + taxFails, runs: flakeOnMain, expected: report.Unknown},
	{
		name:     "flaky test at a changed line",
		output:   totalFails,
		change:   testChange,
		runs:     flakeOnMain,
		expected: report.Unknown,
	},
	{
		name: "flaky test with the diff unread", output: totalFails, runs: flakeOnMain,
		modify: func(c *history.Comparison) { c.Diff.IsIncomplete = true }, expected: report.Unknown,
	},
	{
		name: "flaky test keeps failing on the change", output: totalFails,
		runs: append(slices.Clone(flakeOnMain), earlierRun{"feature", "c", totalFails},
			earlierRun{"feature", "d", totalFails}),
		expected: report.Unknown,
	},
	{
		name: "compile errors are never flaky", output: compileError,
		runs: []earlierRun{onMain("a", compileError), onMain("a", passed)}, expected: report.Unknown,
	},
	{
		name: "two isolated failures on the target", output: totalFails,
		runs: []earlierRun{
			onMain("a", passed), onMain("b", totalFails), onMain("c", passed), onMain("d", totalFails),
			onMain("e", passed),
		},
		expected: report.Flaky,
	},

	{name: "full disk", output: diskFull, expected: report.Infrastructure},
	{name: "failed test and a full disk", output: totalFails + diskFull, expected: report.Unknown},
	{name: "outage on two branches", output: totalFails, runs: outageOnPair, expected: report.Infrastructure},
	{name: "outage on one branch", output: totalFails, runs: outageOnPair[:2], expected: report.Unknown},
	{name: "new test beside an outage", output: totalFails + taxFails, runs: outageOnPair, expected: report.Unknown},

	{name: "error at a changed line", output: compileError, change: codeChange, expected: report.Change},
	{
		name:     "changed function and a passed base",
		output:   totalFails,
		change:   functionChange,
		runs:     passedBase,
		expected: report.Change,
	},
	{
		name:     "another test in the file",
		output:   totalFails,
		change:   otherTestChange,
		runs:     passedBase,
		expected: report.Unknown,
	},
	{
		name:     "compile error elsewhere in a changed file",
		output:   compileError,
		change:   functionChange,
		runs:     passedBase,
		expected: report.Change,
	},
	{
		name:     "system error at a changed line",
		output:   totalLacksFiles,
		change:   testChange,
		runs:     passedBase,
		expected: report.Unknown,
	},
	{name: "compile error and only documentation", output: compileError, runs: passedBase, expected: report.Unknown},
	{name: "changed function and no base", output: totalFails, change: functionChange, expected: report.Unknown},
	{
		name: "changed function and untested commits", output: totalFails, change: functionChange, runs: passedBase,
		modify: func(c *history.Comparison) { c.IsBaseBehind = true }, expected: report.Unknown,
	},
	{
		name: "changed line and an unread base", output: compileError, change: codeChange,
		runs: []earlierRun{onMain("a", unread)}, expected: report.Unknown,
	},
	{
		name: "changed line and incomplete history", output: compileError, change: codeChange,
		modify: func(c *history.Comparison) { c.IsIncomplete = true }, expected: report.Unknown,
	},
	{
		name: "repeats while the target passes", output: totalFails,
		runs: []earlierRun{{"feature", "a", totalFails}, onMain("b", passed)}, expected: report.Change,
	},
}

func TestRules(t *testing.T) {
	for _, test := range ruleCases {
		t.Run(test.name, func(t *testing.T) {
			r := classify(t, test)
			if first := r.Failures[0]; first.Verdict.Class != test.expected {
				t.Errorf("verdict of %q is %+v, expected %s", first.Headline, first.Verdict, test.expected)
			}
			if isRerun := verdict.ShouldRerun(r.Failures); isRerun != test.expected.IsTransient() {
				t.Errorf("ShouldRerun is %t for %s", isRerun, test.expected)
			}
		})
	}
}

func TestNewFailureComesFirst(t *testing.T) {
	r := classify(t, ruleCase{output: totalFails + taxFails, runs: []earlierRun{onMain("a", totalFails)}})
	if tests := r.Failures[0].Tests; len(tests) == 0 || tests[0] != "TestTax" {
		t.Errorf("tests of the first failure are %q, expected TestTax first", tests)
	}
}

func classify(t *testing.T, test ruleCase) report.Report {
	t.Helper()
	comparison := history.Comparison{
		Target: "main",
		Diff:   diff.Diff{Files: []diff.File{cmp.Or(test.change, docsChange)}},
	}
	for i, earlier := range test.runs {
		run := newRun(t, i, earlier)
		comparison.Others = append(comparison.Others, run)
		if earlier.branch == "main" {
			comparison.Base = []history.Run{run}
		}
	}
	comparison.Run = newRun(t, len(test.runs), earlierRun{"feature", "head", unread})
	if test.modify != nil {
		test.modify(&comparison)
	}
	r := report.Report{Failures: extractFailures(t, test.output)}
	verdict.Classify(&r, comparison, nil)
	return r
}

// newRun returns a run that starts at an hour of a fixed day.
func newRun(t *testing.T, hour int, earlier earlierRun) history.Run {
	t.Helper()
	started := time.Date(2026, 9, 1, hour, 0, 0, 0, time.UTC)
	job := ci.Job{Name: "test", Conclusion: ci.Failed}
	var failures []report.Failure
	if earlier.output == passed {
		job.Conclusion = ci.Passed
	} else if earlier.output != unread {
		failures = extractFailures(t, earlier.output)
	}
	return history.Run{
		ID:         fmt.Sprint(hour),
		Started:    started,
		Ended:      started.Add(time.Minute),
		Branch:     earlier.branch,
		Tree:       earlier.tree,
		IsProposed: earlier.branch != "main",
		Passed:     earlier.output == passed,
		Jobs:       []history.Job{history.NewJob(&job, failures)},
	}
}

func extractFailures(t *testing.T, output string) []report.Failure {
	t.Helper()
	log := "##[group]Run make\nmake\n##[endgroup]\n" + output + "##[error]Process completed with exit code 1.\n"
	open := func(context.Context) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(log)), nil }
	extractor := extract.Extractor{Analyze: analyzer.Analyze}
	return extractor.Extract(t.Context(), &ci.Job{Name: "test", Conclusion: ci.Failed, Log: open}, nil).Failures
}

func TestFailuresAreMergedOnlyIfTheyShareASuspect(t *testing.T) {
	change := diff.File{
		Path:  "sum.go",
		Patch: "@@ -3 +3 @@\n-func sumPrices() {\n+func addPrices() {\n@@ -30 +30 @@\n-func sumTaxes() {\n+func addTaxes() {",
	}
	for otherOutput, expectedCount := range map[string]int{
		"tax.go:4:9: undefined: shop.sumPrices\n": 1,
		"tax.go:4:9: undefined: sumTaxes\n":       2,
	} {
		r := report.Report{Failures: slices.Concat(extractFailures(t, compileError), extractFailures(t, otherOutput))}
		verdict.Classify(&r, history.Comparison{Diff: diff.Diff{Files: []diff.File{change}}}, nil)
		if len(r.Failures) != expectedCount {
			t.Errorf("got %d failures beside %q, expected %d", len(r.Failures), otherOutput, expectedCount)
		}
	}
}
