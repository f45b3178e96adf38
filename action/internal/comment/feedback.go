package comment

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/internal/githubapi"
	"example.com/culprit/internal/quota"
)

// maxPermissionLookups is how many unassociated users are checked one by one. The rest are
// looked up in the list of collaborators, so that a crowd costs no further requests.
const maxPermissionLookups = 10

var commandPattern = regexp.MustCompile(
	`(?im)^/culprit[ \t]+(?:wrong(?:[ \t]+(\d+))?|(?:(\d+)[ \t]+)?is[ \t]+#(\d+))\b`)

// A feedbackEvent is a command or a reaction, before its author's permission is checked.
type feedbackEvent struct {
	history.Feedback
	author User
	// causeNumber starts at 1, and is 0 for the comment's only cause.
	causeNumber int
	issueNumber int
}

// ReadFeedback returns what users with write access said about culprit's comment, oldest
// first. What was read before an error is returned with it.
func ReadFeedback(ctx context.Context, source FeedbackSource, thread *Thread) ([]history.Feedback, error) {
	if len(thread.Own) == 0 {
		return nil, nil
	}
	reactions, err := readReactions(ctx, source, thread.Own[0])
	if err != nil {
		return nil, err
	}
	revisions := decodeRevisions(thread.Own[0])
	var allFeedback []history.Feedback
	isLookedUp := map[string]bool{}
	for _, event := range append(parseCommands(thread.Others), reactions...) {
		answer, ok := event.findAnswer(revisions)
		if !ok {
			continue
		}
		event.PullNumber = thread.Pull.Number
		event.Shown = answer

		canWrite := source.IsListedWriter
		if len(isLookedUp) < maxPermissionLookups || event.author.IsAssociated || isLookedUp[event.author.Login] {
			isLookedUp[event.author.Login] = true
			canWrite = source.CanWrite
		}
		isAuthorized, err := canWrite(ctx, event.author)
		if isAuthorized && event.Kind == history.NamesIssue {
			event.Issue, err = source.GetIssue(ctx, event.issueNumber)
		}
		if err != nil && !errors.Is(err, ci.ErrGone) {
			return allFeedback, err
		}
		if isAuthorized && err == nil {
			allFeedback = append(allFeedback, event.Feedback)
		}
	}
	slices.SortStableFunc(allFeedback, func(a, b history.Feedback) int { return a.Time.Compare(b.Time) })
	return allFeedback, nil
}

// findAnswer returns the cause that the event refers to.
func (e *feedbackEvent) findAnswer(revisions []revision) (history.Answer, bool) {
	i := findRevisionAt(revisions, e.Time)
	if i < 0 {
		return history.Answer{}, false
	}
	causes := revisions[i].Causes
	if e.causeNumber > len(causes) || (e.causeNumber == 0 && len(causes) != 1) {
		return history.Answer{}, false
	}
	return causes[max(e.causeNumber, 1)-1], true
}

func parseCommands(comments []Comment) []feedbackEvent {
	var events []feedbackEvent
	for _, c := range comments {
		for i, groups := range commandPattern.FindAllStringSubmatch(c.Body, maxRevisionCauses) {
			event := feedbackEvent{ID: fmt.Sprintf("comment %d.%d", c.ID, i), URL: c.URL, Time: c.Created, author: c.Author}
			event.causeNumber, _ = strconv.Atoi(groups[1] + groups[2])
			event.issueNumber, _ = strconv.Atoi(groups[3])
			event.Kind = history.Wrong
			if event.issueNumber > 0 {
				event.Kind = history.NamesIssue
			}
			events = append(events, event)
		}
	}
	return events
}

func readReactions(ctx context.Context, source FeedbackSource, c Comment) ([]feedbackEvent, error) {
	if !c.HasVotes {
		return nil, nil
	}
	reactions, err := source.ListReactions(ctx, c.ID)
	var events []feedbackEvent
	for _, reaction := range reactions {
		feedback := history.Feedback{ID: fmt.Sprint("reaction ", reaction.ID), URL: c.URL, Time: reaction.Created}
		feedback.Kind = history.Wrong
		if reaction.IsPositive {
			feedback.Kind = history.Right
		}
		events = append(events, feedbackEvent{Feedback: feedback, author: reaction.Author})
	}
	return events, err
}

// A FeedbackHost can list the comments of all pull requests.
type FeedbackHost interface {
	Host
	FeedbackSource
	// ListRecentComments returns comments updated since a time, by pull request number.
	ListRecentComments(ctx context.Context, since time.Time) (map[int][]Comment, error)
}

// SyncFeedback reads again each pull request that has a recent command, or a recent comment
// of culprit's that has or had feedback.
func SyncFeedback(ctx context.Context, host FeedbackHost, h *history.History, since, now time.Time) error {
	ctx = quota.WithPriority(ctx, quota.Indexing)
	recent, err := host.ListRecentComments(ctx, since)
	if err != nil {
		return err
	}
	for _, pullNumber := range slices.Backward(slices.Sorted(maps.Keys(recent))) {
		hadFeedback := len(h.Feedback[pullNumber].Feedback) > 0
		mayBeFeedback := func(c Comment) bool {
			isAnswer := strings.HasPrefix(c.Body, githubapi.CommentMarker)
			return (isAnswer && (c.HasVotes || hadFeedback)) || commandPattern.MatchString(c.Body)
		}
		if !slices.ContainsFunc(recent[pullNumber], mayBeFeedback) {
			continue
		}
		thread, err := host.GetThread(ctx, ci.PullRef{Number: pullNumber})
		if err != nil {
			return err
		}
		feedback, err := ReadFeedback(ctx, host, &thread)
		if err != nil {
			return fmt.Errorf("read the feedback on pull request %d: %w", pullNumber, err)
		}
		// Deleting the comment removes what the feedback was about, not the stored feedback.
		if len(thread.Own) > 0 {
			h.Merge(&history.History{Feedback: map[int]history.Thread{pullNumber: {ReadTime: now, Feedback: feedback}}})
		}
	}
	return nil
}
