package analyzer

import (
	"slices"
	"strings"
)

// isSameTest reports whether a and b name the same test. A runner may print a full name in one
// line and its suffix in another.
func isSameTest(a, b string) bool {
	a = strings.TrimSuffix(a, "()")
	b = strings.TrimSuffix(b, "()")
	if a == "" || b == "" || a[len(a)-1] != b[len(b)-1] || hasDifferentLastParts(a, b) {
		return false
	}
	a = canonicalizeTestName(a)
	b = canonicalizeTestName(b)
	return strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}

// hasDifferentLastParts rejects most pairs without canonicalizing them, which matters when
// many tests are compared.
func hasDifferentLastParts(a, b string) bool {
	for i, j := len(a)-1, len(b)-1; i >= 0 && j >= 0; i, j = i-1, j-1 {
		if isSeparatorEnd(a[i]) || isSeparatorEnd(b[j]) {
			return false
		}
		if a[i] != b[j] {
			return true
		}
	}
	return false
}

func isSeparatorEnd(c byte) bool { return strings.IndexByte(": #/)", c) >= 0 }

// canonicalizeTestName returns name with a dot before each of its parts.
func canonicalizeTestName(name string) string {
	return "." + testSeparators.Replace(strings.TrimSuffix(name, "()"))
}

var testSeparators = strings.NewReplacer(".py::", ".", "::", ".", " > ", ".", " › ", ".", "#", ".", "/", ".")

// getLastNamePart returns the text after the last separator, which all spellings of a name share.
func getLastNamePart(name string) string {
	key := canonicalizeTestName(name)
	return key[strings.LastIndexByte(key, '.')+1:]
}

func containsTest(tests []string, name string) bool {
	return slices.ContainsFunc(tests, func(test string) bool { return isSameTest(test, name) })
}

// listTests names each failed test once, by the fullest name that the log gives it.
// truncated is set if there are more than maxTests.
func (c *cause) listTests() (tests []string, truncated bool) {
	tests = []string{}
	// indexesByLastPart narrows the search for another spelling of a name.
	indexesByLastPart := map[string][]int{}
	for _, f := range c.listFindings() {
		for _, name := range f.Tests {
			lastPart := getLastNamePart(name)
			indexes := indexesByLastPart[lastPart]
			match := slices.IndexFunc(indexes, func(i int) bool { return isSameTest(tests[i], name) })
			switch {
			case match >= 0 && len(name) > len(tests[indexes[match]]):
				tests[indexes[match]] = name
			case match >= 0:
			case len(tests) < maxTests:
				indexesByLastPart[lastPart] = append(indexes, len(tests))
				tests = append(tests, name)
			default:
				truncated = true
			}
		}
	}
	return tests, truncated
}
