package analyzer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/culprit/analyzer"
)

var jobStart = time.Date(2026, 3, 4, 5, 6, 0, 0, time.UTC)

// formatTimedJob gives each step ten seconds. A step ends in the second in which the next begins.
func formatTimedJob(failedSteps ...string) string {
	var log strings.Builder
	for i, text := range failedSteps {
		formatTimestamp := func(after time.Duration) string {
			return jobStart.Add(time.Duration(i)*10*time.Second + after).Format("2006-01-02T15:04:05.0000000Z ")
		}
		header, output, _ := strings.Cut(text, "##[endgroup]\n")
		log.WriteString(addPrefix(formatTimestamp(500*time.Millisecond), header+"##[endgroup]\n") +
			addPrefix(formatTimestamp(10200*time.Millisecond), output))
	}
	return log.String()
}

func TestAStepThatIsAllowedToFail(t *testing.T) {
	const stale, networkError, unused = "schema.sql is out of date", "ETIMEDOUT", `"os" imported and not used`
	allowed := formatRunStep("npm audit", "npm error network request to https://registry.npmjs.org/a failed, "+
		"reason: connect ETIMEDOUT\n"+exitCodeLine)
	passedStep := formatRunStep("make", "Built\n")
	failedStep := formatRunStep("./check-schema", stale+"\n"+exitCodeLine)
	var lint strings.Builder
	for i := range 200 {
		fmt.Fprintf(&lint, "app.py:%d:1: F401 'os' imported but unused\n", i+1)
	}
	for name, c := range map[string]struct {
		steps []string
		// since is the index of the step that the CI service reports as failed, or 0 if unknown.
		since    int
		expected []string
	}{
		"is ignored":  {[]string{allowed, passedStep, failedStep}, 2, []string{stale}},
		"just before": {[]string{allowed, failedStep}, 1, []string{stale}},
		"many times": {[]string{
			allowed, allowed, allowed, failedStep,
			formatRunStep("exit 1", exitCodeLine), formatRunStep("exit 1", exitCodeLine),
		}, 3, []string{stale}},
		"before a silent action": {[]string{
			allowed,
			formatActionStep("docker://lint", readFixture(t, "go-build.log")),
		}, 1, []string{unused}},
		"before a timeout": {[]string{
			allowed,
			formatRunStep("make", "##[error]The operation was canceled.\n"),
		}, 1, []string{"canceled"}},
		"counts when it is alone": {[]string{allowed, passedStep}, 5, []string{networkError}},
		"counts when passed on": {
			[]string{allowed, passedStep, formatRunStep("exit 1", exitCodeLine)},
			2,
			[]string{networkError},
		},
		"hides no later step": {[]string{allowed, passedStep, failedStep}, 0, []string{networkError, stale}},
		"nor the next":        {[]string{allowed, failedStep}, 0, []string{networkError, stale}},
		"nor does one of many errors": {[]string{
			formatRunStep("flake8", lint.String()+exitCodeLine), passedStep,
			failedStep,
		}, 0, []string{"F401", stale}},
		"is not repeated by an exit": {
			[]string{allowed, passedStep, formatRunStep("exit 1", exitCodeLine)},
			0,
			[]string{networkError},
		},
	} {
		opts := analyzer.Options{Failed: true}
		if c.since > 0 {
			opts.Since = jobStart.Add(time.Duration(c.since) * 10 * time.Second)
		}
		var got []string
		for _, f := range analyzeLog(t, formatTimedJob(c.steps...), opts) {
			got = append(got, f.Headline)
		}
		if !slices.EqualFunc(got, c.expected, strings.Contains) {
			t.Errorf("%s: got %q, expected %q", name, got, c.expected)
		}
	}
}
