package githubactions_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing/synctest"
	"time"

	fake "example.com/culprit/internal/githubtest"
)

// assertProcessResult checks what must hold for every process, whichever faults it met.
func (s *faultSimulation) assertProcessResult(name string, result actionResult, duration time.Duration) {
	const maxDuration = 11 * time.Minute
	if duration > maxDuration {
		s.t.Errorf("%s took %v, expected at most %v", name, duration, maxDuration)
	}
	summary := result.readSummary(s.t)
	outputs := readFile(s.t, result.variables["GITHUB_OUTPUT"])
	s.assertNoSecret(result.console, fmt.Sprint(result.err), summary, outputs, result.readReportFile(s.t))

	event := readFile(s.t, result.variables["GITHUB_EVENT_PATH"])
	if strings.Contains(event, `"failure"`) && !strings.Contains(summary, "1 failed job") {
		s.t.Errorf("the summary of %s does not report the failed job:\n%s", name, summary)
	}
}

func (s *faultSimulation) assertNoSecret(texts ...string) {
	assertNotContains(s.t, strings.Join(texts, "\n"), logPassword, fake.Token, fake.Signature)
}

// assertCommentConverges checks that the comment matches the runs. A process that is killed
// after a write cannot verify it, so in that case one more run may be needed.
func (s *faultSimulation) assertCommentConverges() {
	synctest.Wait()
	snapshot := s.takeSnapshot()
	if s.lastWriter != nil && !s.lastWriter.isIncomplete {
		s.assertNoStaleFailure(s.lastWriteSnapshot)
	}
	mismatch := s.describeMismatch(snapshot)
	if mismatch == "" {
		return
	}
	processes := slices.Collect(maps.Values(s.processes))
	if !slices.ContainsFunc(processes, func(process *simulatedProcess) bool { return process.isIncomplete }) {
		s.t.Fatalf("every process completed, but %s: %q", mismatch, s.ListPostedComments())
	}

	s.statistics.RepairedByNextRun++
	s.Update(func() {
		s.FaultInjector = nil
		s.RESTQuota = 1000
		s.GraphQLQuota = 1000
	})
	workflow := pickRandom(s.random, slices.Sorted(maps.Keys(snapshot.runs))...)
	s.runActionAfter(snapshot.runs[workflow])
	if mismatch := s.describeMismatch(snapshot); mismatch != "" {
		s.t.Errorf("after one more run, %s: %q", mismatch, s.ListPostedComments())
	}
}

func containsFailureOf(comment string, run *fake.Run) bool {
	return strings.Contains(comment, fmt.Sprintf("/job/%d#step", run.Jobs[0].ID))
}

// assertNoStaleFailure checks that the comment shows no run that was already superseded in snapshot.
func (s *faultSimulation) assertNoStaleFailure(snapshot runSnapshot) {
	comment := s.getComment()
	for _, run := range s.Runs {
		latest := snapshot.runs[run.Workflow]
		// A failure remains while the next run is in progress.
		isSuperseded := latest != nil && run.Jobs[0].ID < latest.Jobs[0].ID && !s.isInsideRun
		if containsFailureOf(comment, run) && (run.Head.SHA < snapshot.head.SHA || isSuperseded) {
			s.t.Errorf("the comment has a stale failure of workflow %s:\n%s", run.Workflow, comment)
		}
	}
}

// describeMismatch returns how the comments differ from snapshot, or "" if they do not.
func (s *faultSimulation) describeMismatch(snapshot runSnapshot) string {
	comments := s.ListPostedComments()
	if len(comments) > 1 {
		return "the comment is duplicated"
	}
	comment := strings.Join(comments, "")
	hasFailure := false
	for _, run := range s.Runs {
		expected := snapshot.runs[run.Workflow] == run && run.Conclusion == "failure"
		if containsFailureOf(comment, run) != expected {
			return fmt.Sprintf("job %d of workflow %s has shown=%t, expected %t", run.Jobs[0].ID, run.Workflow, !expected, expected)
		}
		hasFailure = hasFailure || expected
	}
	// A job inside a run cannot observe the end of a run that ends after it.
	if !hasFailure && comment != "" && !strings.Contains(comment, "Resolved") && !s.isInsideRun {
		return "the comment is not resolved"
	}
	return ""
}
