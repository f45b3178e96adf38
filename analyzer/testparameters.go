package analyzer

import (
	"regexp"
	"strings"
)

// The forms of a name whose first group is source code, and so holds no run-time value.
var (
	// goTestName matches "TestLogin/hunter2", also after a package or a JUnit class name.
	goTestName = regexp.MustCompile(`^((?:[\w.~/-]+?(?:\.| > ))??` +
		`(?:Test|Benchmark|Example|Fuzz)\w*)(?:/|$)`)
	// scopedTestName matches pytest's "tests/test_a.py::TestCart::test_adds[3]", PHPUnit's
	// `CartTest::testAdds with data set "x"` and Rust's "cart::tests::adds".
	scopedTestName = regexp.MustCompile(`^([\w./\\-]+(?:::[A-Za-z_][\w]*)+)(?:\[| with data set | \(|$)`)
	// methodName matches "shop.CartTest.adds(String)[1]", "Cart.Tests.Adds(count: 3)",
	// "test_adds (tests.CartTest) (count=3)" and "CartTest#test_adds".
	methodName = regexp.MustCompile(`^((?:[A-Za-z_$][\w$+]*(?:\.|#|::))+[A-Za-z_$][\w$]*|[Tt]est[\w]+)(?: ?[(\[{]|$)`)
	// testFileName matches the file before a free-text title, as in "src/cart.test.ts > adds 3".
	testFileName = regexp.MustCompile(`^(?:\[[\w -]+\] › )?([\w./\\@-]+\.(?:[cm]?[jt]sx?|py|rb|php|exs|dart|rs))` +
		`(?::\d+)*(?: > | › |::| - |$)`)
	// testClassName matches the class before a display name, as in "shop.CartTest.[1] hunter2".
	testClassName = regexp.MustCompile(`^((?:[a-z_][\w$]*\.)*(?:[A-Z][\w$]*\.)*?` +
		`(?:[A-Z][\w$]*(?:Tests?|Spec|Suite|IT|TestCase)|Test[A-Z][\w$]*))(?:\.| > |#|/|$)`)
	// testMarker is what tells a method's name from a host, a token or a password with the same form.
	testMarker = regexp.MustCompile(`(?:^|[._#:])test|Test|Spec|IT[.#]`)
)

// TrimTestParameters returns the part of a test's name that is in its source
// code, without the values that the test ran with. The result is safe to publish
// when name comes from text whose secrets are not masked.
//
// A free-text name, such as that of a Jest, Mocha, RSpec or Vitest test, can
// have a value anywhere. For such a name the result is its file or class, or "".
func TrimTestParameters(name string) string {
	name = strings.TrimSpace(name)
	for _, pattern := range []*regexp.Regexp{goTestName, scopedTestName, testFileName} {
		if identifier := findFirstGroup(pattern, name); identifier != "" {
			return identifier
		}
	}
	if method := findFirstGroup(methodName, name); testMarker.MatchString(method) {
		return method
	}
	return findFirstGroup(testClassName, name)
}

func findFirstGroup(pattern *regexp.Regexp, text string) string {
	if groups := pattern.FindStringSubmatch(text); groups != nil {
		return groups[1]
	}
	return ""
}
