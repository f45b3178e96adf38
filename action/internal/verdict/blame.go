package verdict

import (
	"slices"

	"example.com/culprit/action/internal/attribution"
	"example.com/culprit/action/internal/environment"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer/format"
)

const (
	clearedProbability  = 0.05
	unlikelyProbability = 0.2
	evenProbability     = 0.5
	// minSuspectsProbability is what the suspects of a blamed change must have together.
	minSuspectsProbability = 0.3
)

func (c *classifier) tryChange() (report.Verdict, bool) {
	// Each of these could be the real cause, and has not been ruled out.
	_, isKnownFlake := c.findFlake(runResult.resemblesFailure)
	mayBeOnBase := c.onBase.outcome == unread || c.onBase.resemblesFailure()
	if c.IsIncomplete || mayBeOnBase || isKnownFlake || slices.ContainsFunc(c.findDrift(), c.isImplicated) {
		return report.Verdict{}, false
	}
	evidence, isRepeated := c.findRepeatedFailure()
	switch {
	case isRepeated:
	case c.attribution.IsEnvironmentError && !c.attribution.Match.IsByName():
		return report.Verdict{}, false
	case c.hasDirectEvidence(), c.isOnlyDifference() && c.isExplainedByDiff():
		evidence = c.buildBaseEvidence()
	default:
		return report.Verdict{}, false
	}
	verdict := report.Verdict{
		Class:    report.Change,
		Summary:  "likely from " + c.describeChange(),
		Evidence: append([]report.Evidence{}, evidence...),
	}
	return verdict, true
}

// hasDirectEvidence reports whether the failure points so clearly at the diff that no base is needed.
// A local log never has one.
func (c *classifier) hasDirectEvidence() bool {
	_, hasLikelyCause := c.GetLikelyCause()
	isStrongMatch := c.attribution.Match.Strength == attribution.StrongMatch
	isLocal := c.Run.ID == ""
	return (hasLikelyCause && isLocal) || (isStrongMatch && c.attribution.Probability >= evenProbability)
}

// isExplainedByDiff reports whether the diff is a likelier cause than chance or the machine.
func (c *classifier) isExplainedByDiff() bool {
	if attribution.IsDeterministic(c.Kind) {
		hasPlausibleSuspect := len(c.Suspects) > 0 && c.Suspects[0].Probability >= unlikelyProbability
		return !c.change.IsInert() && (hasPlausibleSuspect || c.attribution.Match.Strength >= attribution.WeakMatch)
	}
	// In a large diff, many lines with no real evidence add up to a high probability.
	total := 0.0
	for _, suspect := range c.Suspects {
		total += suspect.Probability
	}
	return c.attribution.Probability >= attribution.LikelyProbability && total >= minSuspectsProbability
}

// isUnlikelyFromChange reports whether the diff has nothing that the job could have read or run.
func (c *classifier) isUnlikelyFromChange() bool {
	return c.change.IsInert() && !c.isDiffIncomplete() && !c.hasMatch() && !c.Generic &&
		c.Kind != format.Lint && c.attribution.Probability < unlikelyProbability
}

// estimateProbability bounds the model's estimate, which sees only the failure and the diff,
// by what the other runs have shown.
func (c *classifier) estimateProbability(class report.Class) float64 {
	switch {
	case class.ClearsChange():
		return min(c.attribution.Probability, clearedProbability)
	case class == report.Change:
		return max(c.attribution.Probability, attribution.LikelyProbability)
	}
	return min(c.attribution.Probability, evenProbability)
}

// hasPassedOnBase reports whether the job passed on the base, or failed there only in other tests.
func (c *classifier) hasPassedOnBase() bool {
	if c.onBase.outcome != otherFailure || len(c.Tests) == 0 {
		return c.onBase.outcome == passed
	}
	for _, job := range c.onBase.failedJobs {
		for _, other := range job.Failures {
			if len(other.Tests) == 0 || slices.Contains(other.Tests, c.Tests[0]) {
				return false
			}
		}
	}
	return true
}

// isOnlyDifference reports whether nothing but the change separates this run from a passed one.
func (c *classifier) isOnlyDifference() bool {
	_, hasPassed := c.findPassOfSameTree()
	hasDrift := slices.ContainsFunc(c.findDrift(), func(d environment.Drift) bool {
		return d.Name != environment.RunnerImage
	})
	isFailingElsewhere := len(c.findFailureStreak(runResult.resemblesFailure)) > 0
	return c.hasPassedOnBase() && !c.IsBaseBehind && c.Kind != format.Infrastructure &&
		!hasPassed && !hasDrift && !isFailingElsewhere
}

// findRepeatedFailure reports whether the latest runs of this change had this failure
// while every later run of the target passed, which excludes an external cause.
func (c *classifier) findRepeatedFailure() ([]report.Evidence, bool) {
	own := c.findInRuns(c.hasChange)
	first := len(own)
	for first > 0 && own[first-1].resemblesFailure() {
		first--
	}
	if first == len(own) || c.Kind == format.Infrastructure || c.isOnTarget(&c.Run) || c.onBase.outcome != passed {
		return nil, false
	}
	target := c.findInRuns(func(run *history.Run) bool {
		return c.isOnTarget(run) &&
			run.Started.After(own[first].run.Started)
	})
	target = slices.DeleteFunc(target, func(r runResult) bool { return r.outcome == passedUnlisted })
	if len(target) == 0 || slices.ContainsFunc(target, func(r runResult) bool { return r.outcome != passed }) {
		return nil, false
	}
	return []report.Evidence{
		report.NewEvidence("It %s on "+c.describeChange()+".", "failed the same way before", own[first].url),
		report.NewEvidence("The job has passed on %s since.", c.Target, target[len(target)-1].url),
	}, true
}
