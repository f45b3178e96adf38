package rank

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/internal/steps"
)

const (
	// maxCandidates bounds the lines that the trees score. The prior selects them.
	maxCandidates = 80
	// tailCandidateCount is the number of final lines of a step that are always candidates.
	tailCandidateCount = 25
)

// A Candidate is a line that might be the headline.
type Candidate struct {
	Step *steps.Step
	// Index is the line's index in Step.Lines.
	Index int
	// Finding is the finding whose headline the line is, or nil.
	Finding *format.Finding
	// Probability is the softmax of the candidates' scores.
	Probability float64

	features *StepFeatures
	position int
	score    float64
}

func (c *Candidate) getLine() *lineFeatures { return &c.features.lines[c.position] }

// IsGeneric reports whether the line says that the step failed, but not why.
func (c *Candidate) IsGeneric() bool {
	l := c.getLine()
	f := c.Finding
	if l.isSpecificHeadline() || f != nil && (len(f.Tests) > 0 || f.Kind == format.Infrastructure) {
		return false
	}
	if l.flags.isGeneric() && l.errorScore < 1 {
		return true
	}
	hasContextualEvidence := l.isExitMessage || l.inFailedTask || l.isCodeWarning()
	return c.Finding == nil && l.errorScore <= 0 && !hasContextualEvidence
}

// RankHeadlines ranks the lines that might explain the job's failure, best first. Unless
// knownFailed is set, a step without a failed outcome is ranked only if its output shows a
// failure.
func (m *Model) RankHeadlines(stepFeatures []*StepFeatures, knownFailed bool) []Candidate {
	candidates := selectCandidates(stepFeatures, knownFailed)
	if m.HeadlineTrees != nil {
		for i := range candidates {
			c := &candidates[i]
			c.score += m.HeadlineTrees.Score(buildHeadlineRow(c.features, c.position, c.score).values)
		}
	}
	sortCandidates(candidates)
	total := 0.0
	for i := range candidates {
		candidates[i].Probability = math.Exp(candidates[i].score - candidates[0].score)
		total += candidates[i].Probability
	}
	for i := range candidates {
		candidates[i].Probability /= total
	}
	applyOverrides(candidates)
	return candidates
}

// selectCandidates returns the candidates with the best priors.
func selectCandidates(stepFeatures []*StepFeatures, knownFailed bool) []Candidate {
	var candidates []Candidate
	// All steps are searched only if the job failed and no step shows a failure.
	showsNoFailure := func(r *StepFeatures) bool { return r.step.Outcome != steps.Failed && !r.showsFailure() }
	selected := slices.DeleteFunc(slices.Clone(stepFeatures), showsNoFailure)
	failed := len(selected) > 0
	if failed || !knownFailed {
		stepFeatures = selected
	}
	for order, r := range stepFeatures {
		r.searched = true
		r.order = order
		r.stepsBeforeLast = r.step.LaterStepCount - stepFeatures[len(stepFeatures)-1].step.LaterStepCount
		if !failed {
			// The job stops at the step that fails, so the last is the most probable.
			r.order = len(stepFeatures) - 1 - order
		}
		for position := range r.lines {
			l := &r.lines[position]
			// For a step that timed out, only the outcome line is a candidate.
			timedOut := !failed && r.step.Outcome == steps.Canceled
			if timedOut && !l.isOutcome() || !timedOut && !r.isEligible(position) {
				continue
			}
			c := Candidate{
				Step: r.step, Index: l.index, features: r, position: position,
				score: computeHeadlinePrior(r, l),
			}
			if l.part == headlinePart {
				c.Finding = l.finding
			}
			candidates = append(candidates, c)
		}
	}
	sortCandidates(candidates)
	kept := candidates[:min(len(candidates), maxCandidates)]
	// Keep the best line of a resumed step, even if an earlier step has maxCandidates errors.
	for _, c := range candidates[len(kept):] {
		if c.Step.Resumed && !slices.ContainsFunc(kept, func(k Candidate) bool { return k.Step == c.Step }) {
			kept = append(kept, c)
		}
	}
	return kept
}

func sortCandidates(candidates []Candidate) {
	slices.SortStableFunc(candidates, func(a, b Candidate) int { return cmp.Compare(b.score, a.score) })
}

// isEligible reports whether line at may be a candidate. Within a tool-specific finding, only its headline may.
func (r *StepFeatures) isEligible(position int) bool {
	l := &r.lines[position]
	if l.part == headlinePart {
		return true
	}
	// Keywords in a diff do not describe the job.
	inDiff := l.finding != nil && l.finding.Format == "diff" || strings.HasPrefix(l.Text, "+++ ")
	if l.part == bodyPart && l.finding.Summary {
		return false
	}
	if IsToolSpecific(l.finding) || inDiff {
		return false
	}
	hasContextualEvidence := l.isExitMessage || l.underErrorHeader || l.inFailedTask || l.isCodeWarning()
	isNearEnd := l.distanceToExit <= 2 || len(r.lines)-position <= tailCandidateCount
	return l.errorScore >= 1 || hasContextualEvidence || isNearEnd
}
