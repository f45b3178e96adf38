package rank

import (
	"slices"
	"strings"

	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/internal/logscan"
)

// lineCounts counts lines by class.
type lineCounts struct {
	lineCount, errorCount, normalCount, successCount, commandCount int
	exitCount, findingCount, checkCount, diffCount, warningCount   int
	// summaryCount counts a tool's failure counts and exit codes.
	summaryCount int
}

func (r *StepFeatures) computePrecedingFeatures() {
	var before lineCounts
	burst := 0
	normalCount := 0
	failedTaskLines := 0
	distanceFromError := maxLineDistance
	distanceFromExit := maxLineDistance
	for i := range r.lines {
		l := &r.lines[i]
		distanceFromError = min(distanceFromError+1, maxLineDistance)
		distanceFromExit = min(distanceFromExit+1, maxLineDistance)
		if normalCount >= burstGapLines {
			burst = 0
			distanceFromExit = maxLineDistance
		}
		l.before = before
		l.burstPosition = burst
		l.distanceFromError = distanceFromError
		l.distanceFromExit = distanceFromExit
		for previous := max(i-2, 0); previous < i; previous++ {
			header := &r.lines[previous]
			introducesErrors := header.errorScore > 0 && strings.HasSuffix(header.Text, ":")
			l.underErrorHeader = l.underErrorHeader || header.flags.has(flagGenericWords) || introducesErrors
		}
		failedTaskLines = r.countFailedTaskLines(i, failedTaskLines)
		if failedTaskLines > 0 && (l.finding == nil || !l.finding.Summary) {
			l.inFailedTask = true
		}
		if burst > 0 && l.flags.has(flagExitStatus) {
			distanceFromExit = 0
		}
		before.addLine(l, r.countDroppedBefore(i))
		if l.isLikelyError() {
			burst++
			normalCount = 0
			distanceFromError = 0
		} else if l.isNormalOutput() {
			normalCount++
		}
	}
	r.errorCount = before.errorCount
}

// countFailedTaskLines returns the number of following lines that may be the output of a hook,
// task or build edge that is marked as failed. remaining is that number before line i.
func (r *StepFeatures) countFailedTaskLines(i, remaining int) int {
	const maxDistance = 3
	switch l := &r.lines[i]; {
	case l.isFailedTaskHeader():
		return maxDistance + 1
	case l.finding != nil && l.finding.Summary && l.part != headlinePart:
		return remaining
	case l.flags.isGeneric() || l.isSuccess():
		return 0
	}
	return max(remaining-1, 0)
}

// findPassedSources returns a predicate for the wrapped programs that did not fail: Docker's
// finished build steps, and the Compose services other than the one with a non-zero exit code.
func (r *StepFeatures) findPassedSources() func(source string) bool {
	passedSteps := map[string]bool{}
	failed := ""
	for i := range r.lines {
		name, rest, _ := strings.Cut(r.lines[i].Text, " ")
		switch {
		case strings.HasPrefix(name, "#") && strings.HasPrefix(rest, "DONE "):
			passedSteps[name] = true
		case failed == "" && strings.HasPrefix(rest, "exited with code ") && rest != "exited with code 0":
			failed = name
		}
	}
	isWrapped := failed != "" && slices.ContainsFunc(r.lines, func(l lineFeatures) bool { return l.Source == failed })
	return func(source string) bool {
		return passedSteps[source] || isWrapped && source != "" && !strings.HasPrefix(source, failed)
	}
}

func (r *StepFeatures) computeFollowingFeatures() {
	var after lineCounts
	distanceToError := maxLineDistance
	distanceToExit := maxLineDistance
	distanceToSuccess := maxLineDistance
	var exitException *format.Finding
	inPassedSection := false
	isPassedSource := r.findPassedSources()
	updateDistance := func(distance int, matches bool) int {
		if matches {
			return 1
		}
		return min(distance+1, maxLineDistance)
	}
	for i := len(r.lines) - 1; i >= 0; i-- {
		l := &r.lines[i]
		l.after = after
		l.distanceToError = distanceToError
		l.distanceToExit = distanceToExit
		l.distanceToSuccess = distanceToSuccess
		if l.part == headlinePart && IsPrimaryFailure(l.finding) {
			if _, ok := r.normalCountAfterFormat[l.finding.Format]; !ok {
				r.normalCountAfterFormat[l.finding.Format] = after.normalCount
			}
		}
		if i == r.cleanupStart {
			// For the lines above, the step ends here.
			after = lineCounts{}
			distanceToError = maxLineDistance
			distanceToExit = 1
			distanceToSuccess = maxLineDistance
			continue
		}
		isCheck := l.finding != nil && IsCheckKind(l.finding.Kind)
		l.inPassedSection = (inPassedSection || isPassedSource(l.Source)) && !isCheck
		reportsFailure := l.flags.has(flagFailureCount|flagExitStatus|flagGenericWords) ||
			isCheck && IsPrimaryFailure(l.finding)
		inPassedSection = r.endsPassedSection(i) || inPassedSection && !reportsFailure
		if l.part == headlinePart && l.isExitStatusException() {
			exitException = l.finding
		}
		after.addLine(l, r.countDroppedBefore(i))
		distanceToError = updateDistance(distanceToError, l.isLikelyError())
		inExitException := exitException != nil && l.finding == exitException
		isExit := l.flags.has(flagExitStatus|flagFailureCount) || l.isOutcome() || inExitException
		distanceToExit = updateDistance(distanceToExit, isExit)
		distanceToSuccess = updateDistance(distanceToSuccess, l.isSuccess() || l.Text == "...ignoring")
	}
}

// countDroppedBefore counts the lines that were dropped just before line i.
func (r *StepFeatures) countDroppedBefore(i int) int {
	if i == 0 {
		return 0
	}
	l := &r.lines[i]
	previous := &r.lines[i-1]
	return (l.Ordinal - previous.Ordinal) - (l.index - previous.index)
}

func (c *lineCounts) addLine(l *lineFeatures, droppedCount int) {
	c.lineCount += 1 + droppedCount
	c.normalCount += droppedCount + boolToInt(l.isNormalOutput())
	c.errorCount += boolToInt(l.isLikelyError())
	c.successCount += boolToInt(l.isSuccess())
	c.commandCount += boolToInt(l.Role == logscan.Command && !strings.HasPrefix(l.Text, "+ echo "))
	c.exitCount += boolToInt(l.flags.has(flagExitStatus) && !l.isOutcome())
	isCheckHeadline := l.part == headlinePart && IsToolSpecific(l.finding) && IsCheckKind(l.finding.Kind)
	c.checkCount += boolToInt(isCheckHeadline && !l.InBaseline)
	c.warningCount += boolToInt(l.flags.has(flagWarning) || l.Role == logscan.Warning)
	c.summaryCount += boolToInt(l.flags.has(flagExitStatus|flagFailureCount|flagGenericWords) && !l.isOutcome())
	c.diffCount += boolToInt(l.part == headlinePart && l.finding.Format == "diff")
	c.findingCount += boolToInt(l.part == headlinePart && IsPrimaryFailure(l.finding))
}

// isFailedTaskHeader reports whether the line belongs to a runner's status of a failed hook, task or build edge.
func (l *lineFeatures) isFailedTaskHeader() bool {
	if l.finding == nil || !l.finding.Summary || l.flags.isGeneric() {
		return false
	}
	return slices.Contains([]string{"pre-commit", "ninja", "gradle"}, l.finding.Format)
}
