package rank

import (
	"testing"

	"example.com/culprit/analyzer/internal/logscan"
)

func TestFlagsOfALine(t *testing.T) {
	for _, test := range []struct {
		line             string
		expected, absent lineFlags
	}{
		{"error: cannot open the cache", flagError | flagErrorLabel | flagProblem, flagMultipleProblems},
		{"schema is missing and cannot be built", flagProblem | flagMultipleProblems, flagErrorLabel},
		{"KeyError: 'price'", flagException, flagLocation},
		{"cart.c:12:3: unused variable", flagLocation | flagProblem, flagStackFrame},
		{"3 tests failed", flagFailureCount | flagGenericWords, flagZeroFailures},
		{"Failures: 0, Errors: 0", flagZeroFailures, flagFailureCount | flagError},
		{"** TEST FAILED **", flagGenericWords | flagErrorLabel, flagFailureCount},
		{"Error: packaging shop failed", flagFewWords, flagGenericWords},
		{"Process completed with exit code 2.", flagExitStatus, flagErrorLabel},
		{"exited with code 0", flagSuccess, flagExitStatus},
		{"Re-run Maven using the -X switch", flagBoilerplate, flagProblem},
		{"Downloading error-chain v0.12", flagProgress, flagError},
		{"✓ rejects an invalid item with an error", flagSuccess, flagError | flagProblem},
		{"test_tax XFAIL (error in rounding)", flagNonFatal, flagError},
		{"cart.py:3: UserWarning: cannot round", flagWarning | flagNonFatal, flagProblem},
		{"at Cart.total(Cart.java:6)", flagStackFrame, flagLocation},
		{"12 | throw new Error('failed')", flagStackFrame, flagFailed},
		{"@@ -1,2 +1,2 @@", flagDiff, flagError},
		{"src/cart.go", flagPath, flagLocation},
		{"^~~~~", flagNoWords, flagPath},
		{"Run make docs", flagInstruction, flagProblem},
		{"docs/api.md is out of date", flagStaleFiles, flagErrorLabel},
	} {
		got := computeFlags(test.line)
		if got&test.expected != test.expected || got.has(test.absent) {
			t.Errorf("%q: got flags %b, expected all of %b and none of %b", test.line, got, test.expected, test.absent)
		}
	}
}

func TestErrorScoreOfALine(t *testing.T) {
	for _, test := range []struct {
		line     string
		role     logscan.Role
		expected float64
	}{
		{"error: cannot open the cache", logscan.Output, 4.5},
		{"error: cannot open the cache", logscan.Warning, 1.5},
		{"error: cannot open the cache", logscan.Command, -3},
		{"the cache is cold", logscan.Output, 0},
		{"the cache is cold", logscan.Error, 2.5},
		{"Downloading the cache", logscan.Output, -1},
		{"checked orders, 2 failed", logscan.Output, 1},
		{"Process completed with exit code 2.", logscan.Failed, -0.5},
		{"The action has timed out", logscan.Failed, 6},
		{"For more information, read the manual", logscan.Output, -2.5},
	} {
		if got := computeErrorScore(computeFlags(test.line), test.role); got != test.expected {
			t.Errorf("%q with role %d: got %v, expected %v", test.line, test.role, got, test.expected)
		}
	}
}

func TestPropertiesOfASingleLine(t *testing.T) {
	type properties struct {
		reportsError, isGeneric bool
		exception               string
		class                   LineClass
	}
	for line, expected := range map[string]properties{
		"KeyError: 'price'":                   {reportsError: true, exception: "KeyError", class: ErrorLine},
		"error: cannot open the cache":        {reportsError: true, class: ErrorLine},
		"cart.c:12: invalid operand":          {reportsError: true, class: ErrorLine},
		"The build fails after an upgrade":    {class: ErrorLine},
		"No match for argument: libzapp":      {class: ErrorLine},
		"cart_test.go:12: total is 3":         {class: LocatedLine},
		"Process completed with exit code 2.": {isGeneric: true, class: SummaryLine},
		"checked orders, 2 failed":            {class: CounterLine},
		"[WARNING] Failed to read the cache":  {class: NormalLine},
		"Copying a file":                      {class: NormalLine},
	} {
		got := properties{
			ReportsError(line), IsGeneric(line), FindExceptionName(line),
			ClassifyLine(line, logscan.Output),
		}
		if got != expected {
			t.Errorf("%q: got %+v, expected %+v", line, got, expected)
		}
	}
}

func TestLocationAtTheStartOfALine(t *testing.T) {
	for line, expected := range map[string][2]string{
		"src/cart.c:12:3: unused":       {"src/cart.c", "12"},
		"[ERROR] Cart.java:[4,3] bad":   {"Cart.java", "4"},
		"cart.ts(7,1): bad":             {"cart.ts", "7"},
		"12:3 error no-undef":           {"", "12"},
		"https://example.com:8080/a":    {},
		"one two three cart.c:12: late": {},
	} {
		file, lineNumber, ok := FindLeadingLocation(line)
		if got := [2]string{file, lineNumber}; got != expected || ok != (expected[1] != "") {
			t.Errorf("%q: got %q (found: %v), expected %q", line, got, ok, expected)
		}
	}
}
