package verdict

import (
	"slices"

	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/retrieval"
)

// ApplyFeedback applies maintainers' corrections, oldest first, to a report on the pull
// request pullNumber. Whose fault a failure is differs between pull requests, so from
// another one only a known issue and a rejected transient verdict carry over.
func ApplyFeedback(r *report.Report, allFeedback []history.Feedback, pullNumber int) {
	r.Failures = slices.Clone(r.Failures)
	isDemoted := map[string]bool{}
	for _, feedback := range allFeedback {
		isSamePull := feedback.PullNumber == pullNumber
		for i := range r.Failures {
			failure := &r.Failures[i]
			if failure.Fingerprint != feedback.Shown.Fingerprint || (failure.Generic && !isSamePull) {
				continue
			}
			switch feedback.Kind {
			case history.NamesIssue:
				setKnownIssue(failure, feedback.Issue)
			case history.Wrong:
				withdrawClaims(failure, feedback, isSamePull)
				// With no claim to be wrong about, the choice of failure was wrong.
				if isSamePull && feedback.Shown.Class == report.Unknown && feedback.Shown.MatchID == "" {
					isDemoted[failure.Fingerprint] = true
				}
			}
		}
	}
	r.MoveToFront(func(f report.Failure) bool { return !isDemoted[f.Fingerprint] })
}

func setKnownIssue(failure *report.Failure, issue retrieval.Match) {
	issue.Probability = 1
	issue.Confident = true
	matches := []retrieval.Match{issue}
	for _, match := range failure.Matches {
		if match.ID != issue.ID {
			match.Confident = false
			matches = append(matches, match)
		}
	}
	failure.Matches = matches
}

func withdrawClaims(failure *report.Failure, feedback history.Feedback, isSamePull bool) {
	failure.Matches = slices.Clone(failure.Matches)
	for i, match := range failure.Matches {
		if match.ID == feedback.Shown.MatchID && match.ID != "" {
			failure.Matches[i].Confident = false
		}
	}
	class := failure.Verdict.Class
	if class == feedback.Shown.Class && (isSamePull || class.IsTransient()) {
		evidence := report.NewEvidence("A maintainer %s the earlier answer.", "rejected", feedback.URL)
		failure.Verdict = report.NewUnknownVerdict(evidence)
		failure.Explanation = nil
	}
}
