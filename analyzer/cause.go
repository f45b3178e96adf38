package analyzer

import (
	"slices"

	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/internal/rank"
	"example.com/culprit/analyzer/internal/steps"
)

const (
	// maxCauses is the number of distinct causes reported for a log. One overflow entry holds the rest.
	maxCauses = 5
	// overflowHeadline is the headline of the overflow entry.
	overflowHeadline = "More failures, with other errors"
)

// A cause is a headline and the findings that it accounts for.
type cause struct {
	step *steps.Step
	// headline indexes step.Lines.
	headline int
	// finding is the finding whose headline this is, or nil for an unparsed line.
	finding *format.Finding
	// otherFindings are the other findings with this cause, including summaries.
	otherFindings []*format.Finding
	generic       bool
	// isOverflow marks the entry for failures beyond maxCauses, which need not share a cause.
	isOverflow bool
	// recovered marks an infrastructure error after which the step continued.
	recovered bool
	// context holds the lines that the ranker selected. Only the first cause has it.
	context []rank.ContextLine
}

// getHeadlineLine returns the headline's line.
func (c *cause) getHeadlineLine() *steps.Line { return &c.step.Lines[c.headline] }

// groupCauses makes the best candidate the first cause, and adds the failures that it does not explain.
func groupCauses(ranked []rank.Candidate) []*cause {
	best := &ranked[0]
	first := newCause(best)
	first.generic = best.IsGeneric()
	first.recovered = best.WasRecovered()
	causes := []*cause{first}
	causes = assignFindings(causes, best.Step)
	for i := range ranked {
		c := &ranked[i]
		if len(causes) < maxCauses && isIndependentCheck(c, causes) {
			causes = append(causes, assignFindings([]*cause{newCause(c)}, c.Step)...)
		}
	}
	return appendResumedSteps(causes, ranked)
}

// appendResumedSteps appends a cause for each step that failed after the job continued from an earlier failure.
func appendResumedSteps(causes []*cause, ranked []rank.Candidate) []*cause {
	for i := range ranked {
		c := &ranked[i]
		isInSameStep := func(previous rank.Candidate) bool { return previous.Step == c.Step }
		isBestOfStep := !slices.ContainsFunc(ranked[:i], isInSameStep)
		isReportedBy := func(existing *cause) bool {
			return existing.step == c.Step || existing.getHeadlineLine().Template == c.Step.Lines[c.Index].Template
		}
		if c.Step.Resumed && isBestOfStep && !slices.ContainsFunc(causes, isReportedBy) {
			resumed := newCause(c)
			resumed.generic = c.IsGeneric()
			causes = append(causes, assignFindings([]*cause{resumed}, c.Step)[0])
		}
	}
	return causes
}

// isIndependentCheck reports whether c is a failed check in a step that has no cause
// yet. Any other error in a second step is likely to follow from the first.
func isIndependentCheck(c *rank.Candidate, causes []*cause) bool {
	isCheck := rank.IsToolSpecific(c.Finding) && rank.IsCheckKind(c.Finding.Kind)
	if !isCheck || c.Step.Outcome != steps.Failed || c.Step.Lines[c.Index].InBaseline {
		return false
	}
	return !slices.ContainsFunc(causes, func(existing *cause) bool {
		return existing.step == c.Step || existing.finding != nil && hasSameError(existing.finding, c.Finding)
	})
}

// assignFindings assigns each finding of step to a cause. Only a failed check creates a new cause.
func assignFindings(causes []*cause, step *steps.Step) []*cause {
	first := causes[0]
	// Summaries are assigned last, when the failures that they repeat have causes.
	for _, summaries := range []bool{false, true} {
		for i := range step.Findings {
			f := &step.Findings[i]
			if f.Summary != summaries || f == first.finding || step.Lines[f.Headline].InBaseline && len(f.Tests) == 0 {
				continue
			}
			last := causes[len(causes)-1]
			switch index := slices.IndexFunc(causes, func(c *cause) bool { return c.matchesFinding(f) }); {
			case index >= 0:
				causes[index].otherFindings = append(causes[index].otherFindings, f)
			case first.isIndependentOf(f) && len(causes) <= maxCauses:
				isOverflow := len(causes) == maxCauses
				causes = append(causes, &cause{step: step, headline: f.Headline, finding: f, isOverflow: isOverflow})
			case last.isOverflow && !f.Warning && (first.isIndependentOf(f) || len(f.Tests) > 0):
				last.otherFindings = append(last.otherFindings, f)
			case !f.Warning && (f.Summary || len(f.Tests) > 0):
				first.otherFindings = append(first.otherFindings, f)
			}
		}
	}
	return causes
}

// isIndependentOf reports whether f is a failure that is independent of c.
func (c *cause) isIndependentOf(f *format.Finding) bool {
	if !rank.IsToolSpecific(f) || !rank.IsToolSpecific(c.finding) || !rank.IsCheckKind(c.finding.Kind) {
		return false
	}
	// Compile errors prevent tests from passing, and tests may run compilers and linters on
	// invalid code on purpose.
	return f.Kind == c.finding.Kind && f.Kind != format.Compile ||
		c.finding.Kind == format.Lint && rank.IsCheckKind(f.Kind)
}

// matchesFinding reports whether f has this cause.
func (c *cause) matchesFinding(f *format.Finding) bool {
	primary := c.finding
	switch {
	case primary == nil || f.Warning && !primary.Warning:
		return false
	case hasSameError(primary, f) || hasSameTest(primary, f):
		return true
	case primary.Kind != format.Test:
		// All diagnostics of one compiler or linter run are one cause.
		return primary.Format == f.Format && len(f.Tests) == 0
	}
	if f.Kind == format.Test && primary.ErrorType == f.ErrorType && hasSameLocation(primary, f) {
		return true
	}
	isReportOfSameTest := func(other *format.Finding) bool { return !other.Summary && hasSameTest(other, f) }
	return f.Summary && slices.ContainsFunc(c.otherFindings, isReportOfSameTest)
}

func hasSameError(a, b *format.Finding) bool {
	return steps.HashTemplate(a.Message) == steps.HashTemplate(b.Message)
}

func hasSameLocation(a, b *format.Finding) bool {
	x, y := findProjectFrame(a.Frames), findProjectFrame(b.Frames)
	return x.File != "" && x.File == y.File && x.Line == y.Line
}

func hasSameTest(a, b *format.Finding) bool {
	return len(a.Tests) > 0 && len(b.Tests) > 0 && isSameTest(a.Tests[0], b.Tests[0])
}

// listFindings returns all of the cause's findings, the headline's first.
func (c *cause) listFindings() []*format.Finding {
	if c.finding == nil {
		return c.otherFindings
	}
	return append([]*format.Finding{c.finding}, c.otherFindings...)
}

// hasMixedErrors reports whether c is an overflow entry whose findings have different errors.
func (c *cause) hasMixedErrors() bool {
	hasOtherError := func(f *format.Finding) bool { return !c.matchesFinding(f) }
	return c.isOverflow && slices.ContainsFunc(c.otherFindings, hasOtherError)
}

func newCause(candidate *rank.Candidate) *cause {
	return &cause{step: candidate.Step, headline: candidate.Index, finding: candidate.Finding}
}
