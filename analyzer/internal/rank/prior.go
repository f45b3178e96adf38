package rank

import (
	"math"
	"strings"

	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/internal/logscan"
	"example.com/culprit/analyzer/internal/steps"
)

// flagWeights holds each flag's contribution to a line's error score.
var flagWeights = [...]struct {
	flag   lineFlags
	weight float64
}{
	{failureWordFlags, 1.5},
	{flagErrorLabel, 1.5},
	{flagFatal, 0.5},
	{flagException, 2.5},
	{flagProblem, 1.5},
	{flagMultipleProblems, 0.8},
	{flagComparison, 0.7},
	{flagStaleFiles, 1.3},
	{flagSuggestion, 0.5},
	{flagLocation, 1.5},
	{flagDiff, 1.5},
	{flagPath, 0.3},
	{flagNonFatal, -1.5},
	{flagZeroFailures, -2},
	{flagStackFrame, -1.5},
	{flagNoWords, -3},
}

// computeErrorScore scores how likely a line is to be an error, from about -3 to 6.
func computeErrorScore(c lineFlags, role logscan.Role) float64 {
	score := 0.0
	for _, w := range flagWeights {
		if c.has(w.flag) {
			score += w.weight
		}
	}
	// A line that is labeled an error may mention anything.
	if !c.has(flagErrorLabel | flagException | flagLocation) {
		score -= 2*boolToFloat(c.has(flagSuccess)) + boolToFloat(c.has(flagProgress))
	}
	if c.has(flagWarning) && !c.has(flagErrorLabel) || role == logscan.Warning {
		score = min(score-1, 1.5)
	}
	switch role {
	case logscan.Error:
		score += 2.5
	case logscan.Command:
		score = -3
	}
	switch {
	case c.has(flagBoilerplate) && c.isGeneric():
		return -2.5
	case c.isGeneric() && (role == logscan.Failed || !c.has(flagProblem) || c.has(flagGenericWords)):
		return -0.5
	case c.isGeneric(), c.has(flagFailureCount):
		return min(score, 1)
	case role == logscan.Failed:
		return 6
	}
	return min(score, 6)
}

// computeLineScore scores a line by its text and by the finding whose headline it is.
func computeLineScore(r *StepFeatures, l *lineFeatures) float64 {
	score := l.errorScore
	switch f := l.finding; {
	case l.isSpecificHeadline():
		score = 6.5 + l.errorScore/4 - 0.7*math.Log1p(float64(l.findingRank))
	case l.part == headlinePart && f.Format == "coverage" && r.testCount == 0:
		score = 6.5
	case l.flags.has(flagInstruction) && l.distanceFromError <= maxNeighborsBefore && !l.flags.has(flagProblem):
		// An instruction follows the error that it refers to.
		score = min(score, 1)
	case l.part == headlinePart && IsPrimaryFailure(f) && !l.flags.isGeneric() && !l.flags.has(flagFailureCount):
		score = max(score, 3) + 1 - 0.4*math.Log1p(float64(l.burstPosition))
	case l.part == headlinePart && f.Warning && r.primaryFindingCount == 0 && f.Kind != format.Other &&
		len(f.Frames) > 0:
		// The step has no error, so strict settings made the warning fatal.
		score = max(score, 2.5)
	case l.part == headlinePart && f.Warning:
		score = max(score, 1.5)
	case l.part == headlinePart && len(f.Tests) > 0:
		score = 3.5 + l.errorScore/4
	case l.part == headlinePart && f.Summary && r.primaryFindingCount == 0 && !l.flags.isGeneric():
		score = max(score, 2.5)
	case r.errorCount == 0 && l.isCodeWarning():
		score = max(score, 2) - 0.3*math.Log1p(float64(l.before.warningCount))
	default:
		// A linter without a parser still prints locations.
		isDiagnostic := r.primaryFindingCount == 0 && l.flags.has(flagLocation) && l.errorScore > 0
		score += boolToFloat(isDiagnostic) - 0.4*math.Log1p(float64(l.burstPosition))
	}
	return score
}

// computeHeadlinePrior scores a line as the headline, in log odds, by rule.
func computeHeadlinePrior(r *StepFeatures, l *lineFeatures) float64 {
	score := computeLineScore(r, l)
	normalCount := l.after.normalCount
	// A check continues after its first failure, so count the lines after its last one.
	if l.isSpecificHeadline() && IsCheckKind(l.finding.Kind) {
		normalCount = r.normalCountAfterFormat[l.finding.Format]
	}
	// Tests print errors on purpose, so a test's failure ranks above any other.
	if r.testCount > 0 && (l.finding == nil || l.finding.Kind != format.Test) {
		score -= 2
	}
	if !IsToolSpecific(l.finding) {
		contextBonus := 0.7*boolToFloat(l.underErrorHeader) + 2*boolToFloat(l.inFailedTask && l.errorScore >= 0)
		listPenalty := 1.5 * l.benignPrefixRatio * boolToFloat(!l.flags.has(flagErrorLabel))
		score += contextBonus - listPenalty - boolToFloat(l.before.checkCount > 0)
		lacksReason := l.flags.has(flagFewWords) && !l.flags.has(flagProblem|flagComparison|flagStaleFiles)
		score -= boolToFloat(lacksReason && l.before.errorCount > 0)
		// A script's message about a diff explains the diff.
		reportsStaleFiles := l.finding == nil && l.flags.has(flagStaleFiles) && !l.flags.has(flagSuccess|flagPath)
		score += 3 * boolToFloat(reportsStaleFiles && l.before.diffCount > 0)
	}
	// A test that passes may have printed any error.
	if f := l.finding; !l.inFailedTask && l.distanceToSuccess == 1 && (f == nil || f.Kind == format.Other) {
		score -= 2.5
	}
	if l.inPassedSection {
		score = min(score-3, 0.5)
	}
	// A full disk causes later errors that do not mention it.
	score += 2 * boolToFloat(l.part == headlinePart && l.finding.ErrorType == format.DiskFull)
	// The more normal lines follow a line, the less likely it is to have ended the step. The
	// penalty doubles in a script, which stops at an error, unless a later failure count or
	// exit code confirms the error.
	isAlwaysFatal := l.finding != nil && (IsCheckKind(l.finding.Kind) || l.finding.Kind == format.Dependency)
	unconfirmed := r.step.Script != nil && l.after.summaryCount == 0 && !isAlwaysFatal
	outputPenalty := 0.6 * (1 + boolToFloat(unconfirmed)) * math.Log1p(float64(normalCount)/3)
	score -= outputPenalty + 0.5*math.Log1p(float64(l.after.commandCount))
	// An error directly precedes its exit code, and later errors are its consequences.
	precedesExit := l.distanceToExit <= 2 && l.errorScore >= 0
	followsExit := l.distanceFromExit < maxLineDistance && !IsToolSpecific(l.finding)
	score += 0.5*boolToFloat(precedesExit) - 0.7*boolToFloat(followsExit) + 3*boolToFloat(l.isExitMessage)
	isLastOutput := l.after.lineCount == 1 && l.distanceToExit == 1 && l.finding == nil
	isSentence := l.errorScore >= 0 && l.getIndent() == 0 && countProseWords(l.Text) >= 4
	score += 0.5 * boolToFloat(isLastOutput && isSentence)
	score -= 5*boolToFloat(l.InBaseline) + 0.3*math.Log1p(float64(l.earlierRepeatCount))
	// A later failed step is often a consequence of an earlier one, unless many steps are between them.
	score -= 1.5*float64(r.order) + 3*boolToFloat(r.step.Cleanup) + 5*boolToFloat(l.inCleanup)
	// An action that fails after another step usually uploads files that were not created.
	isAction := strings.Contains(r.step.Title, "@") && r.step.Script == nil
	isLaterFailure := r.order > 0 && r.step.Outcome == steps.Failed
	score -= 5 * boolToFloat(isAction && isLaterFailure && !IsToolSpecific(l.finding))
	return score - 0.3*float64(min(r.stepsBeforeLast, 10))
}

// computeContextPrior scores a line as one to show with the headline, in log odds, by rule.
func computeContextPrior(n *neighbor) float64 {
	l, headline := n.line, n.headline
	switch {
	case l == headline:
		return 4
	case l.flags.has(flagBoilerplate) || l.isOutcome():
		return -2
	case n.hasSameFinding() && l.part >= excerptPart, n.attached:
		return 3
	case n.hasSameFinding():
		return 1 - math.Abs(float64(n.offset))/25
	case n.hasSameFormat() && l.part >= excerptPart:
		return 1 - math.Abs(float64(n.offset))/50
	}
	score := 0.3 + 0.4*l.errorScore - 0.6*math.Log1p(
		math.Abs(float64(n.offset)),
	) - 0.8*math.Log1p(
		float64(n.boundaryCount),
	)
	return score - boolToFloat(n.offset < 0) - 2*boolToFloat(l.InBaseline)
}
