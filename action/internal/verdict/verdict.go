// Package verdict decides whose fault a failure is, from a comparison with other runs
// and the diff. Its functions are pure. Without evidence it makes no claim.
package verdict

import (
	"slices"

	"example.com/culprit/action/internal/attribution"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer"
)

// Classify sets the suspects and the verdict of each of the report's failures. A failure
// that is only partly on the base is changed to lead with its new part. readFile may be nil.
func Classify(r *report.Report, comparison history.Comparison, readFile attribution.FileReader) {
	lineage := newLineage(&comparison)
	change := attribution.NewChange(comparison.Diff.Files, readFile)
	var classifiers []*classifier
	var failures []*analyzer.Failure
	for i := range r.Failures {
		c := &classifier{Comparison: &comparison, Failure: &r.Failures[i], lineage: lineage, change: change}
		c.onBase = c.findOnNearestBase()
		leadWithNewItems(c.Failure, c.onBase.newItems)
		classifiers = append(classifiers, c)
		failures = append(failures, &c.Failure.Failure)
	}
	for i, result := range change.Rank(failures) {
		c := classifiers[i]
		c.attribution = result
		// Without a log nothing points at a line, and the repository's redactions may not have been loaded.
		if !c.IsPlaceholder && !c.StopReason.IsCause() {
			c.Suspects = result.Suspects
		}
		c.Verdict = c.completeVerdict(c.classify())
		if c.Verdict.Class != report.Change && len(c.Suspects) > 0 {
			c.Suspects[0].IsConfident = false // Other runs contradict it, or could not be read.
		}
	}
	r.SortByVerdict()
	r.MergeBySuspect()
}

// A classifier holds the state of the rules for one failure.
type classifier struct {
	*history.Comparison
	*report.Failure
	lineage
	change      *attribution.Change
	attribution attribution.Result
	onBase      runResult
}

func (c *classifier) classify() report.Verdict {
	rules := []func() (report.Verdict, bool){c.tryBase, c.tryFlaky, c.tryInfrastructure, c.tryOutage, c.tryChange}
	for _, rule := range rules {
		if verdict, ok := rule(); ok {
			return verdict
		}
	}
	verdict := report.NewUnknownVerdict(c.collectFacts()...)
	if c.isUnlikelyFromChange() {
		verdict.Summary = "unlikely to be " + c.describeChange()
		verdict.Evidence = slices.Insert(verdict.Evidence, 0, report.Evidence{
			Text: "The diff changes only documentation and comments.",
		})
	} else if len(c.Diff.Files) > 0 {
		verdict.Summary = "cannot tell if it is " + c.describeChange()
	}
	return verdict
}

// completeVerdict adds what is independent of the rule that applied.
func (c *classifier) completeVerdict(verdict report.Verdict) report.Verdict {
	isSeenElsewhere := slices.ContainsFunc(c.findInRuns(c.isUnrelated), runResult.resemblesFailure)
	verdict.IsFirstSeen = !isSeenElsewhere && !c.Generic && c.Run.ID != "" && !c.IsIncomplete
	verdict.Evidence = append(verdict.Evidence, c.buildHistoryEvidence(verdict.Class)...)
	if len(c.Diff.Files) > 0 {
		verdict.Scope = c.describeChange()
		verdict.Probability = new(c.estimateProbability(verdict.Class))
	}
	return verdict
}

// hasMatch reports whether anything connects the failure to the diff, however weakly.
func (c *classifier) hasMatch() bool { return c.attribution.Match.Strength > attribution.NoMatch }

func (c *classifier) isDiffIncomplete() bool { return c.Diff.IsIncomplete || c.change.IsPartial() }

// collectFacts returns what a reader needs in order to decide where no rule applies.
func (c *classifier) collectFacts() []report.Evidence {
	var facts []report.Evidence
	if run, ok := c.findPassOfSameTree(); ok {
		facts = append(facts, report.NewEvidence("%s of the same commit passed.", "Another run", run.URL))
	}
	if flake, ok := c.findFlake(runResult.resemblesFailure); ok {
		facts = append(facts, flake)
	}
	if outage, ok := c.findOnOtherBranches(runResult.resemblesFailure); ok {
		facts = append(facts, outage)
	}
	return slices.Concat(facts, c.buildDriftEvidence(), c.buildBaseEvidence())
}

// describeChange returns the name of the change in a sentence, such as "this PR".
func (c *classifier) describeChange() string {
	switch {
	case c.Run.ID == "":
		return "this change"
	case c.Run.IsProposed:
		return "this PR"
	case c.isOnTarget(&c.Run):
		return "this push"
	}
	return "this branch"
}
