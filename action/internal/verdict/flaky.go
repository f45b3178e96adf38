package verdict

import (
	"slices"
	"time"

	"example.com/culprit/action/internal/attribution"
	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer/format"
)

const (
	// maxFlakeAge is how long a flake clears a change. Beyond it, it may have been fixed and reintroduced.
	maxFlakeAge = 30 * 24 * time.Hour
	// persistentFailureCount consecutive earlier failures of this change outweigh a known flake.
	persistentFailureCount = 2
)

func (c *classifier) tryFlaky() (report.Verdict, bool) {
	evidence, isKnownFlake := c.findFlake(runResult.provesFailure)
	if !isKnownFlake || c.attribution.Match.Strength == attribution.StrongMatch || c.isPersistent() ||
		c.isDiffIncomplete() {
		return report.Verdict{}, false
	}
	verdict := report.Verdict{
		Class:    report.Flaky,
		Summary:  "flaky",
		Advice:   "Re-run the job.",
		Evidence: []report.Evidence{evidence},
	}
	return verdict, true
}

func (c *classifier) isPersistent() bool {
	own := c.findInRuns(c.hasChange)
	if len(own) < persistentFailureCount {
		return false
	}
	latest := own[len(own)-persistentFailureCount:]
	return !slices.ContainsFunc(latest, func(r runResult) bool { return !r.resemblesFailure() })
}

// findFlake looks for runs without this change in which the failure came and went.
func (c *classifier) findFlake(hasFailure func(runResult) bool) (report.Evidence, bool) {
	if attribution.IsDeterministic(c.Kind) {
		return report.Evidence{}, false
	}
	results := c.findInRuns(func(run *history.Run) bool {
		return c.isUnrelated(run) &&
			c.Run.Ended.Sub(run.Ended) < maxFlakeAge
	})
	for _, failed := range slices.Backward(results) {
		isPassOfSameTree := func(r runResult) bool { return r.outcome == passed && isSameTree(r.run, failed.run) }
		if hasFailure(failed) && slices.ContainsFunc(results, isPassOfSameTree) {
			sentence := "The same failure came and went on one commit of %s, without " + c.describeChange() + "."
			return report.NewEvidence(sentence, failed.run.Branch, failed.url), true
		}
	}

	// One failed commit between passed ones may be a break and its fix. Two are a flake.
	target := slices.DeleteFunc(results, func(r runResult) bool { return !c.isOnTarget(r.run) })
	var isolated []runResult
	for i := 1; i+1 < len(target); i++ {
		if target[i-1].hasPassed() && hasFailure(target[i]) && target[i+1].outcome == passed {
			isolated = append(isolated, target[i])
		}
	}
	if len(isolated) < 2 || c.hasMatch() {
		return report.Evidence{}, false
	}
	const sentence = "The same failure has come and gone on %s more than once."
	return report.NewEvidence(sentence, c.Target, isolated[len(isolated)-1].url), true
}

// findPassOfSameTree returns a passed run of exactly the code that failed.
func (c *classifier) findPassOfSameTree() (*history.Run, bool) {
	own := c.findInRuns(func(run *history.Run) bool { return c.hasChange(run) && isSameTree(run, &c.Run) })
	if i := slices.IndexFunc(own, runResult.hasPassed); i >= 0 {
		return own[i].run, true
	}
	return nil, false
}

// MayBeNewRace reports whether a failure that passed on a retry still needs attention,
// because nothing shows that it predates the change.
func MayBeNewRace(failure *report.Failure) bool {
	return failure.Verdict.IsFirstSeen && (failure.Kind == format.Test || failure.Kind == format.Crash)
}

// ShouldRerun reports whether every failure is one that a re-run may get past.
func ShouldRerun(failures []report.Failure) bool {
	return len(failures) > 0 && !slices.ContainsFunc(failures, func(f report.Failure) bool {
		return !f.Verdict.Class.IsTransient() || f.StopReason == ci.BillingRefused
	})
}
