package pipeline_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/pipeline"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer"
	"example.com/culprit/retrieval"
)

var failureTime = time.Date(2026, 9, 1, 12, 0, 0, 0, time.UTC)

// analyzeWords returns a failure for each word of a log. That of "exit" is generic.
func analyzeWords(log io.Reader, _ analyzer.Options) ([]analyzer.Failure, error) {
	text, err := io.ReadAll(log)
	var failures []analyzer.Failure
	for word := range strings.FieldsSeq(string(text)) {
		failures = append(failures, analyzer.Failure{
			Headline:    word,
			Fingerprint: word,
			Generic:     word == "exit",
			Time:        failureTime,
		})
	}
	return failures, err
}

func newFailedJob(name, log string) ci.Job {
	return ci.Job{Name: name, Conclusion: ci.Failed, Log: newOpener(log)}
}

func explainJobs(t *testing.T, searcher pipeline.Searcher, jobs ...ci.Job) report.Report {
	t.Helper()
	flow := pipeline.Pipeline{Analyze: analyzeWords, Searcher: searcher}
	result, err := flow.ExplainJobs(t.Context(), ci.Repository{}, jobs, nil)
	if err != nil {
		t.Fatal(err)
	}
	return result.Report
}

func TestCausesAreGroupedAndOrdered(t *testing.T) {
	r := explainJobs(t, nil,
		newFailedJob("lint (a)", "exit"),
		newFailedJob("lint (b)", "exit"),
		newFailedJob("docs", "exit"),
		newFailedJob("test (a)", "first second"),
		newFailedJob("test (b)", "other first"),
	)
	var causes []string
	for _, failure := range r.Failures {
		var jobNames []string
		for _, job := range failure.Jobs {
			jobNames = append(jobNames, job.Name)
		}
		causes = append(causes, failure.Headline+": "+strings.Join(jobNames, ", "))
	}
	expected := []string{
		"first: test (a), test (b)", "other: test (b)", "second: test (a)", "exit: lint (a), lint (b)", "exit: docs",
	}
	if difference := cmp.Diff(expected, causes); difference != "" {
		t.Errorf("(-expected +got):\n%s", difference)
	}
}

func TestFailureBelongsToTheStepThatWasRunning(t *testing.T) {
	job := newFailedJob("test", "broken")
	job.FailedSteps = []ci.Step{
		{Name: "lint", Started: failureTime.Add(-time.Hour)},
		{Name: "unit", Started: failureTime},
		{Name: "e2e", Started: failureTime.Add(time.Second)},
	}
	if step := explainJobs(t, nil, job).Failures[0].Jobs[0].Step; step != "unit" {
		t.Errorf("step is %q, expected unit", step)
	}
}

// A failingSearcher records its queries.
type failingSearcher struct{ queries []retrieval.Query }

func (*failingSearcher) Prepare() {}

func (s *failingSearcher) Search(_ context.Context, _ ci.Repository, query retrieval.Query) ([]retrieval.Match, error) {
	s.queries = append(s.queries, query)
	return nil, errors.New("the index is corrupt")
}

func TestSearchSkipsGenericFailuresAndItsErrorIsAWarning(t *testing.T) {
	var searcher failingSearcher
	r := explainJobs(t, &searcher, newFailedJob("test", "exit broken"))
	if len(searcher.queries) != 1 || searcher.queries[0].Failures[0].Headline != "broken" ||
		searcher.queries[0].Tags[0] != "test" {
		t.Errorf("queries are %+v, expected one for broken in test", searcher.queries)
	}
	if len(r.Failures) != 2 || len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "corrupt") {
		t.Errorf("report is %+v, expected two failures and the warning", r)
	}
}
