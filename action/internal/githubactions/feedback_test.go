package githubactions_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/culprit/action/internal/githubactions"
	"example.com/culprit/action/internal/history"
	fake "example.com/culprit/internal/githubtest"
	"example.com/culprit/retrieval"
)

func TestFeedbackChangesNextComment(t *testing.T) {
	const (
		verdictText   = "· infrastructure"
		rejectionText = "A maintainer [rejected]"
	)
	for name, testCase := range map[string]struct {
		author, command, reaction string
		expected, unexpected      string
	}{
		"rejection": {
			author:     "maintainer",
			command:    "No.\r\n/culprit wrong 1",
			expected:   rejectionText,
			unexpected: verdictText,
		},
		"thumbs down":    {author: "maintainer", reaction: "-1", expected: rejectionText, unexpected: verdictText},
		"thumbs up":      {author: "maintainer", reaction: "+1", expected: verdictText, unexpected: "rejected"},
		"missing issue":  {author: "maintainer", command: "/culprit 1 is #99", expected: verdictText, unexpected: "Known issue"},
		"missing cause":  {author: "maintainer", command: "/culprit wrong 2", expected: verdictText, unexpected: "rejected"},
		"quoted command": {author: "maintainer", command: "> /culprit wrong 1", expected: verdictText, unexpected: "rejected"},
		"issue link": {
			author:     "maintainer",
			command:    "/culprit 1 is #3",
			expected:   "Known issue: [Mirror is down]",
			unexpected: "rejected",
		},
		"visitor's command":  {author: "visitor", command: "/culprit 1 is #3", expected: verdictText, unexpected: "Known issue"},
		"visitor's reaction": {author: "visitor", reaction: "-1", expected: verdictText, unexpected: "rejected"},
	} {
		t.Run(name, func(t *testing.T) {
			env := newTimeline(t)
			env.Writers = []string{"maintainer"}
			env.Issues = []*fake.Issue{{Number: 3, Title: "Mirror is down"}}
			firstAttempt := env.addPullRun(readmePatch, newTestJob(dnsErrorOutput))
			env.runActionAfter(firstAttempt)
			if testCase.command != "" {
				env.AddComment(7, testCase.author, testCase.command)
			} else {
				env.AddReaction(testCase.author, testCase.reaction)
			}

			result := env.runActionAfter(env.addAttempt(firstAttempt, newTestJob(dnsErrorOutput)), withMaxReruns(3))
			assertContains(t, env.getComment(), testCase.expected)
			assertNotContains(t, env.getComment(), testCase.unexpected)
			expectsRerun := testCase.expected != rejectionText
			if result.IsRerun != expectsRerun {
				t.Errorf("got IsRerun=%t, expected %t", result.IsRerun, expectsRerun)
			}
		})
	}
}

func TestFeedbackAppliesToRevisionThatWasShown(t *testing.T) {
	env := newTimeline(t)
	env.Writers = []string{"maintainer"}
	env.Issues = []*fake.Issue{{Number: 3, Title: "A cent short"}}
	run := env.addPullRun(readmePatch, newTestJob(assertionOutput))
	env.runActionAfter(run)
	env.AddComment(7, "maintainer", "/culprit 1 is #3")
	for i := range 12 {
		run = env.addAttempt(run, newTestJob([]string{otherTestOutput, fake.GoBuildOutput}[i%2]))
		env.runActionAfter(run)
		assertNotContains(t, env.getComment(), "Known issue")
	}
	env.runActionAfter(env.addAttempt(run, newBuildJob("cart"), newTestJob(assertionOutput)))
	assertContains(t, env.getComment(), "**2. `"+refundTestName, "Known issue: [A cent short]")
}

func TestFeedbackReachesOtherPullRequestsThroughHistory(t *testing.T) {
	env := newTimeline(t)
	env.Writers = []string{"maintainer"}
	env.Issues = []*fake.Issue{{Number: 3, Title: "A cent short"}}
	env.runActionAfter(env.addPullRun(readmePatch, newTestJob(assertionOutput)))
	env.AddComment(7, "maintainer", "/culprit is #3")

	run := env.addBranchRun(fake.Head{Branch: "taxes"}, newTestJob(assertionOutput))
	env.AddPull(8, run.Head)
	failure := env.runActionAfter(run).Report.Failures[0]
	if match, isKnown := failure.GetKnownIssue(); isKnown {
		t.Errorf("got known issue %q before the history was synced, expected none", match.ID)
	}
	failure = env.runActionAfter(run, env.withSyncedHistory()).Report.Failures[0]
	if match, _ := failure.GetKnownIssue(); match.ID != "acme/shop#3" {
		t.Errorf("got known issue %q, expected acme/shop#3", match.ID)
	}
}

func TestMaintainerFeedbackIsFoundAmongManyVisitors(t *testing.T) {
	env := newTestEnv(t)
	env.Writers = []string{"maintainer", "owner"}
	env.runActionAfter(env.addFailedRun("CI", newPytestJob("test")))
	for i := range 120 {
		env.AddComment(7, fmt.Sprint("visitor", i), "/culprit wrong 1")
		env.AddReaction(fmt.Sprint("visitor", i), "-1")
	}
	env.AddComment(7, "reader", "/culprit wrong 1")
	env.AddComment(7, "maintainer", "/culprit wrong 1")
	env.AddReaction("owner", "+1")
	env.AddPull(8, forkHead)
	env.runActionAfter(env.addRunAt(forkHead, "CI", "failure", newPytestJob("test")))
	env.AddComment(8, "maintainer", "/culprit wrong 1")

	assertFeedbackCount := func(expected int) {
		t.Helper()
		env.TakeRequests()
		var saved history.History
		if err := env.syncHistory(&saved); err != nil {
			t.Fatal(err)
		}
		if len(saved.Feedback[7].Feedback) != expected || len(saved.Feedback[8].Feedback) != 1 {
			t.Errorf("got feedback %+v, expected %d on pull request 7 and 1 on pull request 8", saved.Feedback, expected)
		}
		if requestCount := strings.Count(fmt.Sprint(env.TakeRequests()), "GET collaborators"); requestCount != 12 {
			t.Errorf("got %d requests for collaborators, expected 12", requestCount)
		}
	}
	assertFeedbackCount(2)
	env.failRequests(http.MethodGet, "/collaborators", http.StatusForbidden)
	assertFeedbackCount(1)
}

func TestReplayAppliesFeedbackToKnownIssue(t *testing.T) {
	env := newTimeline(t)
	env.Writers = []string{"maintainer"}
	var cutoffs []time.Time
	withKnownIssue := func(setup *pipelineSetup) {
		setup.search = func(_ context.Context, query retrieval.Query) ([]retrieval.Match, error) {
			cutoffs = append(cutoffs, query.Before)
			return []retrieval.Match{{ID: "OPS-1", Title: "Private words", Confident: true}}, nil
		}
	}
	env.runActionAfter(env.addPullRun(readmePatch, newTestJob(assertionOutput)), withKnownIssue)
	env.AddComment(7, "maintainer", "/culprit wrong 1")
	env.elapsed += time.Hour
	env.addBranchRun(fake.Head{Branch: "taxes"}, newTestJob(assertionOutput))

	flow := env.newPipeline(githubactions.Event{}, env.withSyncedHistory(), withKnownIssue)
	for replayed, err := range flow.Replay(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		match := replayed.Report.Failures[0].Matches[0]
		if match.Confident || match.Title != "OPS-1" {
			t.Errorf("got match %+v, expected it to be rejected and its title withheld", match)
		}
		if !cutoffs[1].Equal(replayed.Run.Ended) {
			t.Errorf("got search cutoff %v, expected the run's end %v", cutoffs[1], replayed.Run.Ended)
		}
		break
	}
}
