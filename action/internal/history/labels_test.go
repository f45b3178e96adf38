package history_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/retrieval"
)

func TestLabelsFromHistory(t *testing.T) {
	getDay := func(n int) time.Time { return time.Date(2025, 1, n, 0, 0, 0, 0, time.UTC) }
	failure := history.Failure{Fingerprint: "f", Headline: "KeyError: 'sku'", Tests: []string{"test_add"}}
	newFailedRun := func(branch, commit string) history.Run {
		jobs := []history.Job{{Name: "unit", Failures: []history.Failure{failure, {Fingerprint: "g", Generic: true}}}}
		return history.Run{Branch: branch, Tree: commit, Jobs: jobs}
	}
	newPassedRun := func(branch, commit, origin string) history.Run {
		return history.Run{Branch: branch, Tree: commit, Passed: true, Origin: ci.Link{URL: origin}}
	}
	fork := newFailedRun("other", "d")
	fork.Fork = "fork/shop"
	newFeedback := func(pull, day int, kind history.FeedbackKind, shown, named string) history.Feedback {
		answer := history.Answer{Fingerprint: "f", Headline: failure.Headline, MatchID: shown}
		return history.Feedback{
			PullNumber: pull,
			Time:       getDay(day),
			Kind:       kind,
			Shown:      answer,
			Issue:      retrieval.Match{ID: named},
		}
	}
	saved := &history.History{
		Runs: []history.Run{
			newFailedRun("main", "a"), newPassedRun("main", "a", "/pull/1"), // a re-run
			newFailedRun("main", "b"), newPassedRun("main", "c", "/pull/2"),
			newFailedRun("main", "f"), newPassedRun("main", "g", ""),
			fork, newPassedRun("other", "e", "/pull/3"),
		},
		Feedback: map[int]history.Thread{
			7: {
				Feedback: []history.Feedback{newFeedback(7, 1, history.Wrong, "#1", ""), newFeedback(7, 2, history.NamesIssue, "#1", "#2")},
			},
			8:  {Feedback: []history.Feedback{newFeedback(8, 3, history.Right, "#3", "")}},
			9:  {Feedback: []history.Feedback{newFeedback(9, 4, history.Wrong, "#4", "")}},
			10: {Feedback: []history.Feedback{newFeedback(10, 5, history.Right, "", "")}},
		},
	}
	pulls := map[string]retrieval.Document{
		"/pull/1": {ID: "PR1"},
		"/pull/2": {ID: "PR2", Created: getDay(9)},
		"/pull/3": {ID: "PR3"},
		"":        {ID: "no link"},
	}
	var got []string
	for _, l := range saved.ListLabels(pulls) {
		got = append(got, fmt.Sprintf("%q %v day %d: %v not %q, %v",
			l.Query.Text, l.Query.Tags, l.Query.Before.Day(), l.Relevant, l.Rejected, l.Hindsight))
	}
	const query = `"KeyError: 'sku'\ntest_add" [unit] `
	expected := []string{
		query + `day 9: map[PR2:1] not "", true`,
		query + `day 2: map[#2:1] not "", false`,
		query + `day 3: map[#3:1] not "", false`,
		query + `day 4: map[] not "#4", false`,
	}
	if diff := cmp.Diff(expected, got); diff != "" {
		t.Error(diff)
	}
}
