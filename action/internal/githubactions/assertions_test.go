package githubactions_test

import (
	"os"
	"strings"
	"testing"
)

// getComment returns the visible text of the only comment that was posted.
func (e *testEnv) getComment() string {
	e.t.Helper()
	comments := e.ListPostedComments()
	if len(comments) != 1 {
		e.t.Fatalf("got %d comments, expected 1: %q", len(comments), comments)
	}
	_, visibleText, _ := strings.Cut(comments[0], "-->\n")
	return visibleText
}

func (e *testEnv) assertNoComment() {
	e.t.Helper()
	if posted := e.ListPostedComments(); len(posted) > 0 {
		e.t.Errorf("unexpected comment: %s", posted[0])
	}
}

// takeRequestCount counts the requests since the last TakeRequests whose path has pathSuffix.
func (e *testEnv) takeRequestCount(pathSuffix string) int {
	requestCount := 0
	for _, request := range e.TakeRequests() {
		if strings.HasSuffix(request, pathSuffix) {
			requestCount++
		}
	}
	return requestCount
}

func (e *testEnv) assertRequestCount(pathSuffix string, expected int) {
	e.t.Helper()
	if actual := e.takeRequestCount(pathSuffix); actual != expected {
		e.t.Errorf("got %d requests for %s, expected %d", actual, pathSuffix, expected)
	}
}

func assertContains(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Errorf("missing %q in:\n%s", part, text)
		}
	}
}

func assertNotContains(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			tb.Errorf("unexpected %q in:\n%s", part, text)
		}
	}
}

func readFile(tb testing.TB, name string) string {
	tb.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		tb.Error(err)
	}
	return string(content)
}
