package attribution_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/culprit/action/internal/attribution"
	"example.com/culprit/action/internal/diff"
	"example.com/culprit/analyzer"
)

const (
	moneySource = `"""Amounts of money."""


def refund(total):
    return quantize(total)


def quantize(total):
    """Rounds to cents.

    A refund uses it.
    """
    return total.quantize(CENT, ROUND_HALF_UP)


def format_price(total):
    return f"{total} EUR"
`
	refundFails = "____ test_pays_back ____\n\ntests/test_shop.py:2: in test_pays_back\n    assert " +
		"quantize(20) == 10\n" +
		"E   AssertionError: assert 11 == 10\n"
	testSource = "def test_pays_back():\n    assert quantize(20) == 10\n"
)

var (
	docstringChange = "@@ -10,3 +10,3 @@\n \n-    A refund uses it.\n+    test_pays_back and refund use it.\n  " +
		"   \"\"\"\n"
	roundingChange = "@@ -13 +13 @@\n-    return total.quantize(CENT, ROUND_HALF_UP)\n+    return " +
		"total.quantize(CENT, ROUND_DOWN)\n"
	priceChange   = "@@ -17 +17 @@\n-    return f\"{total} EUR\"\n+    return f\"EUR {total}\"\n"
	unrelatedFile = diff.File{
		Path:  "src/tax.py",
		Patch: "@@ -2,2 +2,3 @@\n def compute_tax(net):\n+    print(net)\n     return net\n",
	}
)

func readCheckout(path string) string {
	return map[string]string{"src/money.py": moneySource, "tests/test_shop.py": testSource}[path]
}

func analyze(tb testing.TB, output string) []*analyzer.Failure {
	tb.Helper()
	failures, err := analyzer.Analyze(strings.NewReader(output), analyzer.Options{Failed: true})
	if err != nil || len(failures) == 0 {
		tb.Fatalf("got %d failures and error %v for %q", len(failures), err, output)
	}
	return []*analyzer.Failure{&failures[0]}
}

func TestFirstSuspect(t *testing.T) {
	tests := []struct {
		name, output string
		file         diff.File
		// expected is the location and the function.
		expected string
	}{
		{
			name: "function that the test calls", output: refundFails,
			file:     diff.File{Path: "src/money.py", Patch: roundingChange + priceChange},
			expected: "src/money.py:13 quantize",
		},
		{
			name: "line of a diagnostic", output: "src/money.py:17:5: F821 undefined name 'total'\n",
			file:     diff.File{Path: "src/money.py", Patch: roundingChange + priceChange},
			expected: "src/money.py:17 format_price",
		},
		{
			name: "renamed definition", output: "cart.go:9:2: undefined: sumPrices\n",
			file: diff.File{
				Path:  "sum.go",
				Patch: "@@ -3 +3 @@\n-func sumPrices() int {\n+func addPrices() int {\n",
			},
			expected: "sum.go:3 addPrices",
		},
		{
			name: "deleted file", output: "ModuleNotFoundError: No module named 'ledger'\n",
			file:     diff.File{Path: "src/ledger.py", Removed: true, Patch: "@@ -1 +0,0 @@\n-RATE = 1\n"},
			expected: "src/ledger.py ",
		},
		{
			name: "dependency entry", output: "ERROR: No matching distribution found for reqeusts==2.0\n",
			file:     diff.File{Path: "requirements.txt", Patch: "@@ -2,0 +3 @@\n+reqeusts==2.0\n"},
			expected: "requirements.txt:3 ",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			change := attribution.NewChange([]diff.File{unrelatedFile, test.file}, readCheckout)
			suspects := change.Rank(analyze(t, test.output))[0].Suspects
			if len(suspects) == 0 || suspects[0].FormatLocation()+" "+suspects[0].Function != test.expected {
				t.Errorf("suspects are %+v, expected %s first", suspects, test.expected)
			}
		})
	}
}

func TestInertChanges(t *testing.T) {
	for patch, expected := range map[diff.File]bool{
		{Path: "src/money.py", Patch: docstringChange}:                              true,
		{Path: "README.md", Patch: "@@ -1 +1 @@\n-Shop\n+The shop\n"}:               true,
		{Path: "cart.go", Patch: "@@ -1 +1,2 @@\n-// Sums.\n+/* Adds\n+prices. */"}: true,
		{Path: "src/money.py", Patch: roundingChange}:                               false,
		{Path: "cart.go", Patch: "@@ -1 +1 @@\n-\tcheck()\n+\t// check()\n"}:        false,
		{Path: "cart.go", Patch: "@@ -0,0 +1 @@\n+\t\"https://example.com\"\n"}:     false,
		{Path: "cart.go", Patch: "@@ -0,0 +1 @@\n+//go:build integration\n"}:        false,
		{Path: "cart.ts", Patch: "@@ -1 +0,0 @@\n-// @ts-ignore\n"}:                 false,
		{Path: "cart.c", Patch: "@@ -1 +0,0 @@\n-#include <stdio.h>\n"}:             false,
		{Path: "logo.png"}: false,
	} {
		if actual := attribution.NewChange([]diff.File{patch}, readCheckout).IsInert(); actual != expected {
			t.Errorf("IsInert is %t for %+v, expected %t", actual, patch, expected)
		}
	}
}

func TestCheckoutOfOtherContentIsIgnored(t *testing.T) {
	readStale := func(string) string { return strings.Repeat("def stale():\n    pass\n", 20) }
	change := attribution.NewChange([]diff.File{{Path: "src/money.py", Patch: roundingChange}}, readStale)
	suspects := change.Rank(analyze(t, "src/money.py:13:5: F821 undefined name 'ROUND_DOWN'\n"))[0].Suspects
	if len(suspects) != 1 || suspects[0].Line != 13 || suspects[0].Function != "" {
		t.Errorf("suspects are %+v, expected line 13 without a function", suspects)
	}
}

func TestMalformedPatchGivesOnlySuspectsInItsFile(t *testing.T) {
	failures := analyze(t, refundFails)
	header := rapid.Custom(func(t *rapid.T) string {
		number := rapid.OneOf(rapid.IntRange(0, 20), rapid.Just(2_000_000_000))
		return fmt.Sprintf("@@ -%d,3 +%d,%d @@ def refund():",
			number.Draw(t, "old"), number.Draw(t, "new"), number.Draw(t, "count"))
	})
	line := rapid.SampledFrom([]string{
		"+", "-", " ", "", "+\xff\xfe", `+    """`, "-def refund(total):", " {", `\ No newline at end of file`, "+x = 1\r",
	})
	rapid.Check(t, func(t *rapid.T) {
		lines := append([]string{header.Draw(t, "header")},
			rapid.SliceOf(rapid.OneOf(line, line, header)).Draw(t, "lines")...)
		file := diff.File{Path: "src/money.py", Patch: strings.Join(lines, "\n")}
		total := 0.0
		for _, suspect := range attribution.NewChange([]diff.File{file}, readCheckout).Rank(failures)[0].Suspects {
			total += suspect.Probability
			if suspect.File != file.Path || suspect.Line < 0 || total > 1.02 {
				t.Fatalf("got suspect %+v and total probability %f", suspect, total)
			}
		}
	})
}

func BenchmarkRank(b *testing.B) {
	for _, size := range []struct{ fileCount, lineCount int }{{10, 30}, {100, 30}, {3000, 30}, {290, 3000}} {
		b.Run(fmt.Sprintf("%d files of %d lines", size.fileCount, size.lineCount), func(b *testing.B) {
			var files []diff.File
			for i := range size.fileCount {
				var content strings.Builder
				for j := range size.lineCount / 2 {
					fmt.Fprintf(&content, "def compute_%d_%d(total):\n    return quantize(total) * rate_%d\n", i, j, j)
				}
				files = append(files, diff.NewAddedFile(fmt.Sprintf("src/module%d.py", i), content.String()))
			}
			failures := analyze(b, refundFails)
			for b.Loop() {
				attribution.NewChange(files, readCheckout).Rank(failures)
			}
		})
	}
}
