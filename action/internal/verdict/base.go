package verdict

import (
	"slices"
	"strings"

	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/report"
)

// maxNamedTests bounds the new tests that a sentence names.
const maxNamedTests = 3

// findOnNearestBase looks at the nearest commit beneath the change on which the step ran.
func (c *classifier) findOnNearestBase() runResult {
	for i := range c.Base {
		result := c.findInRun(&c.Base[i])
		if c.Base[i].Jobs == nil {
			result.outcome = unread
		}
		if result.outcome != notRun {
			return result
		}
	}
	return runResult{}
}

func (c *classifier) tryBase() (report.Verdict, bool) {
	if !c.onBase.provesFailure() || !c.isInEveryJob(c.onBase) || c.hasItemOnAddedLine() {
		return report.Verdict{}, false
	}
	verdict := report.Verdict{
		Class:    report.Base,
		Summary:  "already failing on " + c.Target,
		Evidence: []report.Evidence{report.NewEvidence("Same failure on %s.", c.Target, c.onBase.url)},
	}
	if c.isOnTarget(&c.Run) {
		return verdict, true
	}
	verdict.Advice = "Nothing to fix here."
	later := c.findInRuns(func(run *history.Run) bool {
		return c.isOnTarget(run) &&
			run.Started.After(c.onBase.run.Started)
	})
	if len(later) > 0 && later[len(later)-1].outcome == passed {
		evidence := report.NewEvidence("It has %s there since.", "passed", later[len(later)-1].url)
		verdict.Evidence = append(verdict.Evidence, evidence)
		verdict.Advice = "Update this branch, because a re-run would reuse the old merge."
	}
	return verdict, true
}

// buildBaseEvidence says how the job ended on the base, where that is no verdict.
func (c *classifier) buildBaseEvidence() []report.Evidence {
	var sentence string
	switch result := c.onBase; {
	case result.outcome == passed:
		sentence = "The job passed on %s."
	case result.isPartial:
		evidence := report.NewEvidence("Part of this fails on %s too.", c.Target, result.url)
		return append([]report.Evidence{evidence}, c.buildNewTestsEvidence()...)
	case result.outcome == otherFailure && c.Generic:
		sentence = "The job fails on %s too."
	case result.outcome == otherFailure:
		sentence = "The job fails on %s too, but with another error."
	case result.provesFailure() && !c.isInEveryJob(result):
		sentence = "The same failure is on %s, but in fewer jobs."
	case result.resemblesFailure():
		sentence = "A similar failure is on %s, but something may be new here."
	case result.outcome == unread && !result.run.Passed:
		sentence = "The run failed on %s too."
	default:
		return nil
	}
	return []report.Evidence{report.NewEvidence(sentence, c.Target, c.onBase.url)}
}

func (c *classifier) buildNewTestsEvidence() []report.Evidence {
	var tests []string
	for _, item := range c.onBase.newItems {
		if len(tests) < maxNamedTests && slices.Contains(c.Tests, item.Test) && !slices.Contains(tests, item.Test) {
			tests = append(tests, item.Test)
		}
	}
	if len(tests) == 0 || len(tests) == len(c.Tests) {
		return nil
	}
	return []report.Evidence{{Text: "New here: " + strings.Join(tests, ", ") + ".", QuotesLog: true}}
}
