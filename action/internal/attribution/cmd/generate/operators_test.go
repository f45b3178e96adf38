package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOperators(t *testing.T) {
	file := &sourceFile{identifiers: []string{"limit", "maxSize", "minSize", "size"}}
	tests := []struct {
		name     string
		mutate   operator
		line     string
		expected []string
	}{
		{"arithmetic operator", changeOperator, "n += a * b", []string{"n -= a * b", "n = a * b", "n += a + b"}},
		{"logical operator", changeOperator, "if a and b:", []string{"if a or b:"}},
		{"type parameter", changeOperator, "List<T> items;", nil},
		{"comparison boundary", shiftBoundary, "i <= n - 1", []string{"i < n - 1", "i <= n"}},
		{"length boundary", shiftBoundary, "end = len(s)", []string{"end = len(s) - 1"}},
		{"equality", negateCondition, "a === b", []string{"a !== b"}},
		{"Go condition", negateCondition, "if s.ok() {", []string{"if !s.ok() {"}},
		{"Python condition", negateCondition, "if not ok:", []string{"if ok:"}},
		{"constants", changeConstant, "f(0, 8, True)", []string{"f(1, 8, True)", "f(0, 9, True)", "f(0, 7, True)", "f(0, 8, False)"}},
		{"digits outside numbers", changeConstant, `int64("1") // 2`, nil},
		{"word in a string", changeString, `get("name")`, []string{`get("nae")`, `get("naem")`, `get("names")`}},
		{"separator in a string", changeString, `f(a, "x,y")`, []string{`f(a, "x;y")`}},
		{"similar identifier", confuseIdentifier, "return maxSize", []string{"return minSize"}},
		{"no similar identifier", confuseIdentifier, "return limit", nil},
		{"typo", misspellIdentifier, "return items", []string{"return itms", "return itmes", "return item"}},
		{"swapped arguments", swapArguments, "f(a, g(b))", []string{"f(g(b), a)"}},
		{"equal arguments", swapArguments, "f(a, a)", nil},
		{"dropped argument", dropArgument, "f(a, b)", []string{"f(a)"}},
		{"deleted statement", deleteLine, "reset(a)", []string{""}},
		{"block opener", deleteLine, "} else {", nil},
		{"syntax", breakSyntax, `f(")")`, []string{`f(")"`, `f(")"))`}},
		{"formatting", breakFormatting, "a = b", []string{"a=b", "a = b "}},
		{"lint rule", violateLintRule, "if a is None:", []string{"if a == None:"}},
		{"setting", changeSetting, "os = 3", []string{"os = 4", "os = 2"}},
		{"version", raiseVersion, `time = "0.3"`, []string{`time = "0.39"`, `time = "10.3"`}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			actual := test.mutate(sourceLine{file: file, text: test.line})
			if diff := cmp.Diff(test.expected, actual); diff != "" {
				t.Errorf("variants of %q (-expected +actual):\n%s", test.line, diff)
			}
		})
	}
}
