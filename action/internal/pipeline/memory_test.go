package pipeline_test

import (
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/comment"
	"example.com/culprit/action/internal/diff"
	"example.com/culprit/action/internal/pipeline"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer"
)

// A memoryService is a complete CI provider and comment host, with one job in each run.
type memoryService struct {
	runs     []ci.Run // Newest first.
	jobs     map[string]ci.Job
	change   diff.Diff
	comments []comment.Comment
}

func (s *memoryService) GetRun(_ context.Context, id string) (ci.Run, error) {
	return s.runs[slices.IndexFunc(s.runs, func(run ci.Run) bool { return run.ID == id })], nil
}

func (s *memoryService) ListRuns(context.Context, ci.RunFilter) iter.Seq2[ci.Run, error] {
	return func(yield func(ci.Run, error) bool) {
		for _, run := range s.runs {
			if !yield(run, nil) {
				return
			}
		}
	}
}

func (s *memoryService) ListJobs(_ context.Context, run ci.Run, _ ci.JobFilter) ([]ci.Job, error) {
	return []ci.Job{s.jobs[run.ID]}, nil
}

func (s *memoryService) FindBase(_ context.Context, run ci.Run) (ci.Base, error) {
	readDiff := func(context.Context, *ci.Run) (diff.Diff, error) { return s.change, nil }
	return ci.Base{Branch: "main", PullNumber: run.Pull.Number, IsTip: true, ReadDiff: readDiff}, nil
}

func (s *memoryService) GetPullRequest(_ context.Context, number int) (ci.PullRequest, error) {
	return ci.PullRequest{Number: number, Head: s.runs[0].Head}, nil
}

func (s *memoryService) GetThread(ctx context.Context, ref ci.PullRef) (comment.Thread, error) {
	pull, err := s.GetPullRequest(ctx, ref.Number)
	return comment.Thread{Pull: pull, Own: slices.Clone(s.comments)}, err
}

func (s *memoryService) UpsertComment(_ context.Context, _ int, _ int64, body string) (comment.Comment, error) {
	s.comments = []comment.Comment{{ID: 1, URL: "https://example.com/comment", Body: body}}
	return s.comments[0], nil
}

func (s *memoryService) DeleteComment(context.Context, int64) error { return nil }

// addRun adds a run of main, or of pull request 7 for another branch. It passed if log is empty.
func (s *memoryService) addRun(branch, log string) string {
	number := int64(len(s.runs) + 1)
	id := fmt.Sprint(number)
	started := time.Date(2026, 9, 1, int(number), 0, 0, 0, time.UTC)
	run := ci.Run{
		ID: id, Number: number, Workflow: "ci", StatusKey: branch, URL: "https://example.com/runs/" + id,
		Branch: branch, Head: "commit" + id, Tree: "commit" + id, Conclusion: ci.Failed,
		Created: started, Started: started, Ended: started.Add(time.Minute),
	}
	if branch != "main" {
		run.IsProposed = true
		run.Pull = ci.PullRef{Number: 7}
	}
	if log == "" {
		run.Conclusion = ci.Passed
	}
	s.runs = slices.Insert(s.runs, 0, run)
	s.jobs[id] = ci.Job{ID: number, Name: "test", URL: run.URL, Conclusion: run.Conclusion, Log: newOpener(log)}
	return id
}

func newOpener(log string) ci.Opener {
	return func(context.Context) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(log)), nil }
}

func newMemoryPipeline() (*memoryService, *pipeline.Pipeline) {
	service := &memoryService{jobs: map[string]ci.Job{}}
	openHost := func(ci.Repository) (comment.Host, error) { return service, nil }
	return service, &pipeline.Pipeline{Provider: service, Analyze: analyzer.Analyze, OpenHost: openHost}
}

func TestMinimalProviderGetsVerdictsCommentAndReplay(t *testing.T) {
	const oldError = "tax.go:3:1: undefined: rate\n"
	const newError = "cart.go:9:2: undefined: sumPrices\n"
	service, flow := newMemoryPipeline()
	service.change.Files = []diff.File{{Path: "cart.go", Patch: "@@ -9 +9 @@\n-\tsum()\n+\tsumPrices()"}}
	for _, step := range []struct{ branch, log, expectedComment string }{
		{branch: "main", log: oldError},
		{branch: "feature", log: oldError, expectedComment: "already failing on main"},
		{branch: "main"},
		{branch: "feature", log: newError, expectedComment: "likely from this PR"},
		{branch: "feature", expectedComment: "Resolved"},
	} {
		if _, err := flow.Run(t.Context(), service.addRun(step.branch, step.log)); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(fmt.Sprint(service.comments), step.expectedComment) {
			t.Errorf("comments are %v, expected %q", service.comments, step.expectedComment)
		}
	}

	var classes []report.Class
	for replayed, err := range flow.Replay(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		classes = append(classes, replayed.Report.Failures[0].Verdict.Class)
	}
	if len(classes) != 3 || classes[0] != report.Change || classes[1] != report.Base {
		t.Errorf("replayed verdicts are %v, expected change, base and that of main's run", classes)
	}
}
