// Package rank selects the line that explains a failure, and the lines to show with it.
//
// Hand-written rules give each line a prior score, and boosted trees add a correction. The
// prior therefore decides for lines that are unlike the training set.
package rank

import (
	"strings"

	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/internal/logscan"
	"example.com/culprit/analyzer/internal/steps"
)

// StepFeatures holds the non-blank lines of a step with their features.
type StepFeatures struct {
	step *steps.Step
	// order is the step's index among the searched steps. stepsBeforeLast counts the steps
	// from it to the last of those.
	order, stepsBeforeLast int
	lines                  []lineFeatures
	searched               bool
	// primaryFindingCount counts the findings that are neither warnings nor summaries.
	// testCount counts those of tests.
	primaryFindingCount, testCount int
	// errorCount counts the lines that are likely errors.
	errorCount int
	// cleanupStart is the line at which the script began to clean up, or else the number of lines.
	cleanupStart int
	// normalCountAfterFormat counts the normal lines after each format's last primary finding.
	normalCountAfterFormat map[string]int
}

// A findingPart is the role of a line in a finding, in increasing priority.
type findingPart uint8

const (
	noPart findingPart = iota
	bodyPart
	excerptPart
	headlinePart
)

type lineFeatures struct {
	*steps.Line
	// index is the line's index in Step.Lines, which includes blank lines.
	index int
	flags lineFlags
	// errorScore is the result of computeErrorScore.
	errorScore float64
	finding    *format.Finding
	part       findingPart
	// findingRank counts the primary findings of the same format before this line's.
	findingRank int
	// isExitMessage marks a message that the step's script prints just before it exits.
	isExitMessage bool
	// repeatCount counts the step's lines with this template, and earlierRepeatCount those before this one.
	repeatCount, earlierRepeatCount int
	// benignPrefixRatio is the fraction of lines with this line's first word that have a low
	// error score, if there are many. It discounts error keywords in a list of passing tests.
	benignPrefixRatio float64
	// inCleanup marks a line printed while the script cleaned up after an error.
	inCleanup bool
	// inPassedSection marks a line printed by a build or a test run that went on to succeed.
	inPassedSection bool
	// inFailedTask marks the first output of a hook or task that is marked as failed.
	inFailedTask bool
	// underErrorHeader marks a line under a header such as "Failures:".
	underErrorHeader bool
	// before and after count the lines on each side.
	before, after lineCounts
	// burstPosition counts the likely errors before this line since the last gap of burstGapLines normal lines.
	burstPosition int
	// These are the distances to the next error, exit code and success, and from the previous error.
	distanceToError, distanceToExit, distanceToSuccess, distanceFromError int
	// distanceFromExit is the distance from the last exit code that followed an error of this burst.
	distanceFromExit int
}

const (
	// likelyErrorScore is the minimum error score of a line that probably reports an error.
	likelyErrorScore = 2.5
	// burstGapLines is the number of normal lines that end a burst of errors.
	burstGapLines   = 12
	maxLineDistance = 1000
)

// Step returns the step that the features describe.
func (r *StepFeatures) Step() *steps.Step { return r.step }

// WasSearched reports whether [Model.RankHeadlines] searched the step for a headline.
func (r *StepFeatures) WasSearched() bool { return r.searched }

// ExtractFeatures computes the features of the lines of each step.
func ExtractFeatures(failedSteps []*steps.Step) []*StepFeatures {
	stepFeatures := make([]*StepFeatures, len(failedSteps))
	for i, step := range failedSteps {
		r := &StepFeatures{step: step, normalCountAfterFormat: map[string]int{}}
		r.computeLineFeatures()
		r.computePrefixRatios()
		r.computePrecedingFeatures()
		r.markCleanup()
		r.computeFollowingFeatures()
		stepFeatures[i] = r
	}
	return stepFeatures
}

func (r *StepFeatures) computeLineFeatures() {
	all := make([]lineFeatures, len(r.step.Lines))
	ranks := map[string]int{}
	for i := range r.step.Findings {
		f := &r.step.Findings[i]
		r.assignFinding(f, ranks[f.Format], all)
		ranks[f.Format] += boolToInt(IsPrimaryFailure(f))
	}
	exitMessages := append(findExitMessages(r.step.Script), findExitMessages(r.listTracedCommands())...)
	programs := listPrograms(r.step.Script)
	seen := map[steps.TemplateHash]int{}
	flags := computeAllFlags(r.step.Lines)
	r.lines = all[:0]
	for i, l := range all {
		l.Line = &r.step.Lines[i]
		l.index = i
		if l.IsBlank() {
			continue
		}
		l.flags = flags[i]
		isProgramMessage := l.Role == logscan.Output && hasProgramPrefix(programs, l.Text)
		if isProgramMessage && !l.flags.has(flagSuccess|flagProgress|flagWarning) {
			l.flags |= flagProblem | flagErrorLabel
		}
		l.errorScore = computeErrorScore(l.flags, l.Role)
		l.earlierRepeatCount = seen[l.Template]
		l.isExitMessage = l.Role != logscan.Command && containsAny(l.Text, exitMessages...)
		seen[l.Template]++
		r.lines = append(r.lines, l)
	}
	for i := range r.lines {
		r.lines[i].repeatCount = seen[r.lines[i].Template]
	}
}

func (r *StepFeatures) computePrefixRatios() {
	const minLineCount = 8
	type prefixCounts struct{ lines, normalCount int }
	countsByPrefix := map[steps.TemplateHash]prefixCounts{}
	prefixes := make([]steps.TemplateHash, len(r.lines))
	for i := range r.lines {
		l := &r.lines[i]
		first, _, _ := strings.Cut(strings.TrimSpace(l.Text), " ")
		prefixes[i] = steps.HashTemplate(first) + steps.TemplateHash(l.getIndent())
		k := countsByPrefix[prefixes[i]]
		countsByPrefix[prefixes[i]] = prefixCounts{k.lines + 1, k.normalCount + boolToInt(l.errorScore < 1)}
	}
	for i, prefix := range prefixes {
		if k := countsByPrefix[prefix]; k.lines >= minLineCount {
			r.lines[i].benignPrefixRatio = float64(k.normalCount) / float64(k.lines)
		}
	}
}

// assignFinding sets the finding of each line of f. If two findings overlap, the higher findingPart decides.
func (r *StepFeatures) assignFinding(f *format.Finding, rank int, lines []lineFeatures) {
	assign := func(i int, p findingPart) {
		if p > lines[i].part {
			lines[i].finding = f
			lines[i].part = p
			lines[i].findingRank = rank
		}
	}
	for i := f.Start; i < f.End; i++ {
		if r.step.Lines[i].Source == r.step.Lines[f.Headline].Source {
			assign(i, bodyPart)
		}
	}
	for _, i := range f.Excerpt {
		assign(i, excerptPart)
	}
	assign(f.Headline, headlinePart)
	if IsPrimaryFailure(f) {
		r.primaryFindingCount++
	}
	if f.Kind == format.Test && !f.Warning && (IsToolSpecific(f) || len(f.Tests) > 0) {
		r.testCount++
	}
}

// isSpecificHeadline reports whether the line is the headline of a tool-specific finding and describes the error.
func (l *lineFeatures) isSpecificHeadline() bool {
	if l.part != headlinePart || !IsToolSpecific(l.finding) {
		return false
	}
	isGeneric := l.flags.has(flagGenericWords) || l.isExitStatusException()
	isCounter := l.flags.has(flagFailureCount) && !IsCheckKind(l.finding.Kind)
	return len(l.finding.Tests) > 0 || !isGeneric && !isCounter
}

// isExitStatusException reports whether the line is an exception that only propagates another program's exit code.
func (l *lineFeatures) isExitStatusException() bool {
	return l.finding != nil && l.finding.Kind == format.Crash && l.flags.has(flagExitStatus) && l.flags.isGeneric()
}

func (l *lineFeatures) isLikelyError() bool {
	if l.part == headlinePart && IsPrimaryFailure(l.finding) {
		return !l.InBaseline
	}
	return l.errorScore >= likelyErrorScore && l.part == noPart && !l.InBaseline
}

// isCodeWarning reports whether the line is a warning near the end of the step, other than a deprecation.
func (l *lineFeatures) isCodeWarning() bool {
	text := strings.TrimSpace(l.Text)
	isLabeled := l.Role == logscan.Warning || strings.HasPrefix(text, "Warning") || strings.HasPrefix(text, "warning:")
	if !isLabeled || l.after.normalCount > maxTrailingLines {
		return false
	}
	return !l.flags.has(flagNonFatal|flagInstruction) && !containsAny(text, "eprecat", "warnings")
}

// isNormalOutput reports whether the line is ordinary progress output rather than part of an error report.
func (l *lineFeatures) isNormalOutput() bool {
	const reportFlags = flagExitStatus | flagBoilerplate | flagFailureCount |
		flagGenericWords | flagStackFrame | flagNoWords
	return l.part == noPart && l.errorScore < 1 && !l.flags.has(reportFlags) && !l.isOutcome()
}

func (l *lineFeatures) isSuccess() bool {
	const failureFlags = flagFailureCount | flagErrorLabel | flagExitStatus | flagBoilerplate
	return l.flags.has(flagSuccess|flagZeroFailures) && !l.flags.has(failureFlags)
}

func (l *lineFeatures) isNoise() bool {
	isSeparator := l.flags.has(flagNoWords) && l.getIndent() == 0
	isBoilerplate := l.flags.isGeneric() && !l.flags.has(flagGenericWords)
	isPlainSuccess := l.isSuccess() && l.errorScore <= 0
	return isSeparator || isBoilerplate || isPlainSuccess || l.inPassedSection
}

func (l *lineFeatures) isOutcome() bool {
	return l.Role == logscan.Failed || l.Role == logscan.Canceled
}

func (l *lineFeatures) getIndent() int { return len(l.Text) - len(strings.TrimLeft(l.Text, " \t")) }

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

// boolToFloat returns 1 if b is true, and 0 otherwise.
func boolToFloat(b bool) float64 { return float64(boolToInt(b)) }
