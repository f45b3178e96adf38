package jenkins_test

import (
	"compress/flate"
	"encoding/base64"
	"io"
	"math"
	"strings"

	"example.com/culprit/action/internal/pipeline"
	"example.com/culprit/action/internal/render"
	"example.com/culprit/action/internal/report"
)

func renderMarkdown(result pipeline.Result) string {
	return render.Markdown(&result.Report, math.MaxInt)
}

// assertCauses checks that there is no warning, and takes for each cause in order a substring
// of its headline and then its jobs: "KeyError in Test, Lint".
func (env *testEnv) assertCauses(result pipeline.Result, expected ...string) {
	env.Helper()
	failures := result.Report.Failures
	isMatch := len(failures) == len(expected) && len(result.Report.Warnings) == 0
	for i := 0; isMatch && i < len(expected); i++ {
		var jobNames []string
		for _, job := range failures[i].Jobs {
			jobNames = append(jobNames, job.Name)
		}
		headline, jobs, _ := strings.Cut(expected[i], " in ")
		isMatch = strings.Contains(failures[i].Headline, headline) && jobs == strings.Join(jobNames, ", ")
	}
	if !isMatch {
		env.Errorf("expected causes %q and no warning, got:\n%s", expected, renderMarkdown(result))
	}
}

// assertVerdict checks the first failure's class, and that there is no warning.
func (env *testEnv) assertVerdict(result pipeline.Result, expected report.Class) {
	env.Helper()
	failures := result.Report.Failures
	if len(failures) == 0 || failures[0].Verdict.Class != expected || len(result.Report.Warnings) > 0 {
		env.Errorf("expected verdict %s and no warning, got:\n%s", expected, renderMarkdown(result))
	}
}

func (env *testEnv) assertUnknownVerdictWithWarning(result pipeline.Result) {
	env.Helper()
	if result.Report.Failures[0].Verdict.Class != report.Unknown || len(result.Report.Warnings) == 0 {
		env.Errorf("expected an unknown verdict and a warning, got:\n%s", renderMarkdown(result))
	}
}

// getComment returns the body of the only comment, with its hidden marker decoded.
func (env *testEnv) getComment() string {
	env.Helper()
	markerLine, visibleText, _ := strings.Cut(env.getRawComment(), " -->\n")
	encoded := markerLine[strings.LastIndexByte(markerLine, ' ')+1:]
	decoded, err := io.ReadAll(flate.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded))))
	if err != nil {
		env.Fatalf("decode marker %q: %v", markerLine, err)
	}
	return string(decoded) + visibleText
}

// getVisibleComment returns the body of the only comment, without its hidden marker.
func (env *testEnv) getVisibleComment() string {
	env.Helper()
	_, visibleText, _ := strings.Cut(env.getRawComment(), " -->\n")
	return visibleText
}

func (env *testEnv) getRawComment() string {
	env.Helper()
	comments := env.github.ListPostedComments()
	if len(comments) != 1 {
		env.Fatalf("got comments %q, expected one", comments)
	}
	return comments[0]
}

func (env *testEnv) assertNoComment() {
	env.Helper()
	if comments := env.github.ListPostedComments(); len(comments) > 0 {
		env.Errorf("got comments %q, expected none", comments)
	}
}

func (env *testEnv) assertContains(text string, substrings ...string) {
	env.Helper()
	for _, substring := range substrings {
		if !strings.Contains(text, substring) {
			env.Errorf("missing %q in:\n%s", substring, text)
		}
	}
}

func (env *testEnv) assertNotContains(text string, substrings ...string) {
	env.Helper()
	for _, substring := range substrings {
		if strings.Contains(text, substring) {
			env.Errorf("unexpected %q in:\n%s", substring, text)
		}
	}
}
