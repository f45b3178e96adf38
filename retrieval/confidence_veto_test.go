package retrieval

import (
	"testing"

	"example.com/culprit/analyzer"
)

func TestVetoesConfidence(t *testing.T) {
	const genericAssertion = "org.opentest4j.AssertionFailedError: expected: <true> but was: <false>"
	for _, c := range []struct {
		headline, test, issue string
		expected              bool
	}{
		{genericAssertion, "com.acme.CartTest.testTotal", "Flaky CartTest.testEmpty\n" + genericAssertion, true},
		{
			genericAssertion, "com.acme.CartTest.testTotal(String)[2]", "Flaky CartTest#testTotal\n" + genericAssertion,
			false,
		},
		{"assert 1 == 2", "tests/test_cart.py::test_total[a.b]", "test_total fails", false},
		{"assert 1 == 2", "tests/test_cart.py::test_total", "test_empty in tests/test_cart.py fails", true},
		{"expected 1, got 2", "TestTotal/two_items", "TestTotal is flaky", false},
		{"Error: Timeout of 2000ms exceeded.", "Cart adds a second item", "Cart\n  removes an item", true},
		{"Error: Timeout of 2000ms exceeded.", "Cart adds a second item", "Cart\n  adds a second item", false},
		// An infrastructure error is the same in every test.
		{"FATAL: sorry, too many clients already", "test_total", "test_empty: too many clients already", false},
		{"error[E0609]: no field `weight` on type `Item`", "", "no field `price` on type `Item`", true},
		{"error[E0609]: no field `weight` on type `Item`", "", "no field `weight` on type `Item`", false},
		{"java.lang.ClassNotFoundException: com.acme.Cart", "", "ClassNotFoundException: com.acme.Shop", true},
		{"No such file or directory: '/tmp/a/config.yml'", "", "No such file or directory: '/tmp/b/config.yml'", false},
		{"No such file or directory: '/tmp/run-8f3a'", "", "No such file or directory: '/tmp/run-77c1'", false},
	} {
		failure := analyzer.Failure{Headline: c.headline}
		if c.test != "" {
			failure.Tests = []string{c.test}
		}
		if got := FailureQuery(failure).vetoesConfidence(Document{Text: c.issue}); got != c.expected {
			t.Errorf("headline %q, test %q, issue %q: got %v, expected %v", c.headline, c.test, c.issue, got, c.expected)
		}
	}
}
