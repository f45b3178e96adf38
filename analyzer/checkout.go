package analyzer

import (
	"regexp"
	"strings"
)

var hostedRunnerRoot = regexp.MustCompile(`(?:file://)?(?:/home/runner/work|/Users/runner/work|` +
	`/__w)/[A-Za-z0-9][\w.-]*/[\w.-]+/(\w)`)

// stripCheckoutRoot shortens the paths in text that lie in a GitHub runner's checkout.
func stripCheckoutRoot(text string) string {
	if !strings.Contains(text, "/runner/work/") && !strings.Contains(text, "/__w/") {
		return text
	}
	return hostedRunnerRoot.ReplaceAllString(text, "$1")
}
