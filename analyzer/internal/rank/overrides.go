package rank

import (
	"slices"
	"strings"

	"example.com/culprit/analyzer/format"
)

// applyOverrides applies seven rules in order. Each returns the index of the candidate to move
// to ranked[0], regardless of its score.
func applyOverrides(ranked []Candidate) {
	if len(ranked) == 0 {
		return
	}
	overrides := []func([]Candidate) int{
		preferSpecificLine, preferServiceReason, preferReportOverSummary, preferErrorOverCount,
		preferFirstOfCheck, preferFirstOfList, preferLastAttempt,
	}
	for _, override := range overrides {
		if index := override(ranked); index > 0 {
			chosen := ranked[index]
			copy(ranked[1:], ranked[:index])
			ranked[0] = chosen
		}
	}
}

// preferSpecificLine replaces a generic line with a specific one near the end of the step.
func preferSpecificLine(ranked []Candidate) int {
	best := &ranked[0]
	if !best.IsGeneric() {
		return 0
	}
	return slices.IndexFunc(ranked, func(c Candidate) bool {
		l := c.getLine()
		// A getLine without error keywords may be a script's own message, so only a likely error replaces it.
		isBetter := best.getLine().flags.isGeneric() || l.isLikelyError() || c.Finding != nil && !c.Finding.Warning
		isNearEnd := c.Step == best.Step && l.after.normalCount <= maxTrailingLines
		isHarmless := l.InBaseline || l.inPassedSection && !best.getLine().flags.isGeneric()
		return isBetter && isNearEnd && !isHarmless && !c.IsGeneric()
	})
}

// preferServiceReason prefers the CI service's own reason, such as a timeout, to any unparsed
// line. It also prefers an exit code to a progress line.
func preferServiceReason(ranked []Candidate) int {
	const maxNormalLines = 3
	best := &ranked[0]
	if best.getLine().isSpecificHeadline() {
		return 0
	}
	isProgress := best.getLine().flags.has(flagProgress | flagSuccess | flagBoilerplate)
	isIrrelevant := best.IsGeneric() && (isProgress || best.getLine().after.normalCount > maxNormalLines)
	return slices.IndexFunc(ranked, func(c Candidate) bool {
		return c.getLine().isOutcome() && c.Step == best.Step && (isIrrelevant || !c.IsGeneric())
	})
}

// preferReportOverSummary prefers a failure's own report to the final list or count that repeats it.
func preferReportOverSummary(ranked []Candidate) int {
	best := &ranked[0]
	if best.Finding == nil || !best.Finding.Summary {
		return 0
	}
	return slices.IndexFunc(ranked, func(c Candidate) bool {
		isReport := c.getLine().isSpecificHeadline() && c.Finding.Kind == best.Finding.Kind
		return c.Step == best.Step && isReport && !c.getLine().InBaseline
	})
}

// preferErrorOverCount prefers an error to a line nearby that only counts errors.
func preferErrorOverCount(ranked []Candidate) int {
	best := &ranked[0]
	l := best.getLine()
	if !l.flags.has(flagFailureCount) || l.isSpecificHeadline() || best.Finding != nil && len(best.Finding.Tests) > 0 {
		return 0
	}
	return slices.IndexFunc(ranked, func(c Candidate) bool {
		l := c.getLine()
		distance := max(c.position-best.position, best.position-c.position)
		isNear := c.Step == best.Step && distance <= maxNeighborsBefore
		isSpecificError := l.isLikelyError() && !l.flags.has(flagFailureCount|flagFewWords) && !c.IsGeneric()
		return isNear && isSpecificError && !l.inPassedSection
	})
}

// preferFirstOfList selects the first of consecutive unparsed paths or locations.
func preferFirstOfList(ranked []Candidate) int {
	best := &ranked[0]
	l := best.getLine()
	first := best.position
	for listFlags := l.flags & (flagPath | flagLocation); listFlags != 0 && l.finding == nil && first > 0; first-- {
		above := &best.features.lines[first-1]
		hasSameForm := above.finding == nil && above.flags&(flagPath|flagLocation) == listFlags &&
			above.getIndent() == l.getIndent()
		if !hasSameForm || above.errorScore < l.errorScore || above.InBaseline {
			break
		}
	}
	return slices.IndexFunc(ranked, func(c Candidate) bool { return c.Step == best.Step && c.position == first })
}

// preferFirstOfCheck selects a check's first failure. Later ones may be its consequences, and
// a fixed choice keeps the fingerprint stable between runs.
func preferFirstOfCheck(ranked []Candidate) int {
	best := &ranked[0]
	if !best.getLine().isSpecificHeadline() {
		return 0
	}
	isAudit := strings.HasSuffix(best.Finding.Format, "-audit")
	if !isAudit && !IsCheckKind(best.Finding.Kind) {
		return 0
	}
	first := 0
	for i := range ranked {
		c := &ranked[i]
		l := ranked[i].getLine()
		if c.Step != best.Step || c.position >= ranked[first].position || !l.isSpecificHeadline() || l.InBaseline {
			continue
		}
		// Much earlier errors may belong to another invocation, from which the step recovered.
		distance := l.after.normalCount - best.getLine().after.normalCount
		sameRun := isAudit || c.Finding.Kind == format.Test || distance <= maxTrailingLines
		if sameRun && c.Finding.Format == best.Finding.Format && c.Finding.Kind == best.Finding.Kind {
			first = i
		}
	}
	return first
}

// preferLastAttempt selects the last occurrence of the best line, because the last attempt of
// a retried command ends the step.
func preferLastAttempt(ranked []Candidate) int {
	if f := ranked[0].Finding; f != nil && IsCheckKind(f.Kind) {
		return 0
	}
	last := 0
	for i := range ranked {
		c := &ranked[i]
		best := &ranked[last]
		if c.Step == best.Step && c.position > best.position && c.getLine().Text == best.getLine().Text {
			last = i
		}
	}
	return last
}
