package analyzer_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/culprit/analyzer"
)

// parameterizedNames maps a name, in which VALUE is a run-time value, to its static part.
var parameterizedNames = map[string]string{
	"tests/test_login.py::TestLogin::test_accepts[VALUE]": "tests/test_login.py::TestLogin::test_accepts",
	"tests.test_login.test_accepts[VALUE]":                "tests.test_login.test_accepts",
	"test_accepts[VALUE]":                                 "test_accepts",
	"test_accepts (tests.LoginTest) (password='VALUE')":   "test_accepts",
	"TestLogin/VALUE":                                     "TestLogin",
	"BenchmarkLogin/size/VALUE":                           "BenchmarkLogin",
	"FuzzLogin/VALUE":                                     "FuzzLogin",
	"Example_login/VALUE":                                 "Example_login",
	"auth.TestLogin/VALUE":                                "auth.TestLogin",
	"example.com/shop/auth.TestLogin/VALUE":               "example.com/shop/auth.TestLogin",
	"example.com/shop/auth > TestLogin/VALUE":             "example.com/shop/auth > TestLogin",
	`Shop\LoginTest::testAccepts with data set "VALUE"`:   `Shop\LoginTest::testAccepts`,
	`Shop.LoginTest.testAccepts with data set "VALUE"`:    "Shop.LoginTest",
	"shop.LoginTest.accepts(String)[1] VALUE":             "shop.LoginTest.accepts",
	"shop.LoginTest.[1] VALUE":                            "shop.LoginTest",
	"LoginTest.accepts(String) > [1] VALUE":               "LoginTest.accepts",
	"LoginTest.accepts the password VALUE":                "LoginTest",
	`Shop.Tests.Login.Accepts(password: "VALUE")`:         "Shop.Tests.Login.Accepts",
	"[1] VALUE": "",
	"src/login.test.ts > login > accepts VALUE":      "src/login.test.ts",
	"[chromium] › login.spec.ts:3:1 › accepts VALUE": "login.spec.ts",
	"login › accepts VALUE":                          "",
	"login accepts VALUE":                            "",
	"Login#accept with VALUE succeeds":               "",
	"Test login with VALUE":                          "",
}

func TestTrimTestParametersRemovesEveryValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := []string{"hunter2", "Test", "test_a", ".", "/", "::", " > ", "[", "]", "(", ")", " ", "a.py", "\n"}
		value := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Draw(t, "value"), "")
		for template, expected := range parameterizedNames {
			name := strings.Replace(template, "VALUE", value, 1)
			if got := analyzer.TrimTestParameters(name); got != expected {
				t.Errorf("%q: got %q, expected %q", name, got, expected)
			}
		}
	})
}

func TestTrimTestParametersOfWholeNames(t *testing.T) {
	for name, expected := range map[string]string{
		"TestLogin":                 "TestLogin",
		"cart::tests::adds":         "cart::tests::adds",
		"shop.CartTest.adds":        "shop.CartTest.adds",
		"CartTest#test_adds":        "CartTest#test_adds",
		"tests/test_cart.py":        "tests/test_cart.py",
		"hunter2":                   "",
		"hunter2 is accepted":       "",
		"db.internal.example.com":   "",
		"eyJhbGci.eyJzdWIi.SflKxwR": "",
	} {
		if got := analyzer.TrimTestParameters(name); got != expected {
			t.Errorf("%q: got %q, expected %q", name, got, expected)
		}
	}
}
