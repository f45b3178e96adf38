package main

import (
	"fmt"
	"html"
	"strings"
	"testing"

	fake "example.com/culprit/internal/githubtest"
	"example.com/culprit/internal/sourcetest"
)

// Every secret in these tests starts with secretPrefix and ends with secretSuffix. No redaction rule detects them.
const (
	secretPrefix = "Zebra"
	secretSuffix = "Quokka"
)

// formatJUnit returns a report of one failed test.
func formatJUnit(className, testName, message string) string {
	const template = `<testsuite><testcase classname="%s" name="%s"><failure message="%s">%[3]s</failure></testcase></testsuite>`
	return fmt.Sprintf(template, html.EscapeString(className), html.EscapeString(testName), html.EscapeString(message))
}

// formatUnmaskedSources returns the inputs through which the action can receive a failure with message.
func formatUnmaskedSources(message string) map[string]struct{ input, content string } {
	return map[string]struct{ input, content string }{
		"test output": {input: "log-file", content: "--- FAIL: TestLogin (0.00s)\n    login_test.go:9: " + message + "\nFAIL\n"},
		"error line":  {input: "log-file", content: "fatal: " + message + "\n"},
		"test report": {input: "junit", content: formatJUnit("shop.LoginTest", "accepts", message)},
	}
}

// The runner masks only a secret's exact text, so escaping, reflowing or cutting it would expose it.
func TestUnmaskedSecretStaysMaskable(t *testing.T) {
	const markupSecret = secretPrefix + "*_<b>&`[x]|\\\"$#1@a  " + secretSuffix
	// Each limit on a title, a line, an output or an annotation falls inside one repetition of this secret.
	longSecret := secretPrefix + strings.Repeat(" lorem", 12) + " " + secretSuffix
	for name, testCase := range map[string]struct {
		secret      string
		repetitions int
		isShown     bool
	}{
		"markup":                   {secret: markupSecret, repetitions: 1, isShown: true},
		"workflow command":         {secret: secretPrefix + "##[" + secretSuffix, repetitions: 1},
		"partly redacted":          {secret: "https://" + secretPrefix + ":s3cr3t-Pa55w0rd@" + secretSuffix, repetitions: 1},
		"across the title's limit": {secret: longSecret, repetitions: 2, isShown: true},
		"across the line's limit":  {secret: longSecret, repetitions: 4},
		"across every limit":       {secret: longSecret, repetitions: 100},
	} {
		message := "login refused for " + strings.Repeat(testCase.secret, testCase.repetitions)
		for sourceName, source := range formatUnmaskedSources(message) {
			t.Run(name+" in "+sourceName, func(t *testing.T) {
				server := newServerWithPull(t)
				env := newSameJobEnv(server, "failure")
				env["GITHUB_WORKSPACE"] = sourcetest.CreateCheckout(t, originURL, map[string]string{"login_test.go": ""})
				setFileInput(t, env, source.input, source.content)

				output := runAction(t, env)
				masked := strings.ReplaceAll(output.console+output.summary+output.outputs, testCase.secret, "***")
				assertNotContains(t, masked+getCommentWithMarker(t, server), secretPrefix, secretSuffix, "lorem")
				if testCase.isShown {
					assertContains(t, output.summary, testCase.secret)
					assertContains(t, output.console, testCase.secret)
				}
			})
		}
	}
}

func TestJSONOnConsoleOmitsUnmaskedText(t *testing.T) {
	env := newSameJobEnv(newServerWithPull(t), "failure")
	env["INPUT_FORMAT"] = "json"
	setFileInput(t, env, "log-file", "fatal: login refused for "+secretPrefix+`"<\`+secretSuffix+"\n")
	output := runAction(t, env)
	assertContains(t, output.console, `"failures"`)
	assertNotContains(t, output.console, secretPrefix, secretSuffix)
	assertContains(t, output.report, secretPrefix)
}

func TestUnmaskedTestParametersAreNotPosted(t *testing.T) {
	const secret = secretPrefix + secretSuffix
	const (
		goOutput = "--- FAIL: TestLogin (0.00s)\n    --- FAIL: TestLogin/" + secret + " (0.00s)\n" +
			"        login_test.go:9: refused\nFAIL\nFAIL\tshop/auth\t0.1s\n"
		phpunitOutput = "There was 1 failure:\n\n" +
			"1) Shop\\LoginTest::testAccepts with data set \"" + secret + "\" ('" + secret + "')\n" +
			"Failed asserting that false is true.\n\n/app/tests/LoginTest.php:9\n\nFAILURES!\nTests: 1, Assertions: 1, Failures: 1.\n"
		jestOutput = "FAIL src/login.test.js\n  ● login › accepts " + secret + "\n\n    expect(received).toBe(expected)\n\n" +
			"      at Object.<anonymous> (src/login.test.js:9:5)\n\nTests:       1 failed, 1 total\n"
	)
	for name, testCase := range map[string]struct{ input, content, expected string }{
		"Go subtest in a log":       {input: "log-file", content: goOutput, expected: "TestLogin"},
		"PHPUnit data set in a log": {input: "log-file", content: phpunitOutput, expected: "testAccepts"},
		"test.each in a log":        {input: "log-file", content: jestOutput, expected: "src/login.test.js:9"},
		"Go subtest in a report": {
			input:    "junit",
			content:  formatJUnit("shop/auth", "TestLogin/"+secret, "refused"),
			expected: "TestLogin",
		},
		"PHPUnit data set in a report": {
			input:    "junit",
			content:  formatJUnit("Shop.LoginTest", `testAccepts with data set "`+secret+`"`, "refused"),
			expected: "LoginTest",
		},
		"test.each in a report": {
			input:    "junit",
			content:  formatJUnit("login accepts "+secret, "login accepts "+secret, "refused"),
			expected: "1 failed job",
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := newServerWithPull(t)
			env := newSameJobEnv(server, "failure")
			setFileInput(t, env, testCase.input, testCase.content)
			assertContains(t, runAction(t, env).report, secret)
			assertCommentContains(t, server, testCase.expected)
			assertNotContains(t, getCommentWithMarker(t, server), secretPrefix, secretSuffix)
		})
	}
}

// getCommentWithMarker returns the only comment, followed by the decoded state in its marker.
func getCommentWithMarker(t *testing.T, server *fake.Server) string {
	t.Helper()
	comment := getComment(t, server)
	return comment + fake.DecodeMarker(t, comment)
}
