package verdict

import (
	"fmt"
	"slices"
	"time"

	"example.com/culprit/action/internal/attribution"
	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/extract"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer"
	"example.com/culprit/analyzer/format"
)

const (
	// outageWindow is how far back failures count as one outage.
	outageWindow = 12 * time.Hour
	// minOutageBranches is how many unrelated branches must share an outage.
	minOutageBranches = 2
)

// tryInfrastructure needs only the log: the error must be what ended the step.
func (c *classifier) tryInfrastructure() (report.Verdict, bool) {
	// A change can hang or exhaust memory just as a machine can.
	mayBeCode := c.ErrorType == extract.TimeoutErrorType || c.ErrorType == "out of memory"
	if c.Kind != format.Infrastructure || !c.IsDecisive || mayBeCode || c.hasFailedCheck() {
		return report.Verdict{}, false
	}
	if c.hasMatch() || c.isDiffIncomplete() {
		return report.Verdict{}, false
	}
	evidence := report.NewEvidence("That is what %s.", "ended the step", "")
	if len(c.Jobs) > 0 {
		evidence.URL = c.Jobs[0].URL
	}
	verdict := report.Verdict{
		Class:    report.Infrastructure,
		Summary:  "infrastructure",
		Advice:   "Re-run the job.",
		Evidence: []report.Evidence{evidence},
	}
	if c.StopReason == ci.BillingRefused {
		verdict.Advice = "The account's owner must correct its billing; a re-run fails until then."
	}
	return verdict, true
}

// hasFailedCheck reports whether the code may have failed beside the headline.
func (c *classifier) hasFailedCheck() bool {
	isCheck := func(item analyzer.Item) bool {
		return item.Kind == format.Test || item.Kind == format.Crash || attribution.IsDeterministic(item.Kind)
	}
	return c.Incomplete || c.onBase.isPartial || slices.ContainsFunc(c.Jobs, func(job report.JobRef) bool {
		return slices.ContainsFunc(job.Items, isCheck)
	})
}

// tryOutage clears a new failure that does not match the diff, if unrelated branches share it.
func (c *classifier) tryOutage() (report.Verdict, bool) {
	evidence, isShared := c.findOnOtherBranches(runResult.provesFailure)
	// Branches also share mistakes, such as an unformatted file or a missing changelog entry.
	mayBeMistake := attribution.IsDeterministic(c.Kind) || c.Kind == format.Other
	if !isShared || mayBeMistake || c.hasMatch() || c.isDiffIncomplete() || c.onBase.outcome != passed {
		return report.Verdict{}, false
	}
	verdict := report.Verdict{
		Class:    report.Infrastructure,
		Summary:  "failing on other branches too",
		Advice:   "Nothing to fix here.",
		Evidence: append([]report.Evidence{evidence}, c.buildDriftEvidence()...),
	}
	return verdict, true
}

// findOnOtherBranches looks for the failure on unrelated branches, with no pass since it began.
func (c *classifier) findOnOtherBranches(hasFailure func(runResult) bool) (report.Evidence, bool) {
	streak := c.findFailureStreak(hasFailure)
	branches := map[string]bool{}
	for _, result := range streak {
		branches[result.run.Branch] = true
	}
	if len(branches) < minOutageBranches {
		return report.Evidence{}, false
	}
	label := fmt.Sprintf("%d unrelated branches", len(branches))
	return report.NewEvidence("The same failure has just appeared on %s.", label, streak[0].url), true
}

// findFailureStreak returns, newest first, the unrelated runs with the failure since the last that passed.
func (c *classifier) findFailureStreak(hasFailure func(runResult) bool) []runResult {
	recent := c.findInRuns(func(run *history.Run) bool {
		return c.isUnrelated(run) &&
			c.Run.Ended.Sub(run.Ended) < outageWindow
	})
	var streak []runResult
	for _, result := range slices.Backward(recent) {
		if result.hasPassed() {
			break
		}
		if hasFailure(result) {
			streak = append(streak, result)
		}
	}
	return streak
}
