package rank

import (
	"slices"
	"strings"

	"example.com/culprit/analyzer/internal/logscan"
	"example.com/culprit/analyzer/internal/steps"
)

const (
	// stepFailureScore is the minimum error score at which an unparsed line alone shows that its step failed.
	stepFailureScore = 3
	// maxTrailingLines is the maximum number of normal lines after an unparsed error that ended the step.
	maxTrailingLines = 60
)

// showsFailure reports whether the output of a step without an outcome shows that it failed.
// The last line that indicates success or failure decides.
func (r *StepFeatures) showsFailure() bool {
	canceled := r.step.Outcome == steps.Canceled
	// The success of a package or suite cancels the errors that it logged, but not the failure of another.
	recovered := false
	for position := len(r.lines) - 1; position >= 0; position-- {
		switch l := &r.lines[position]; {
		case l.InBaseline && !l.isSuccess() || l.isOutcome():
		case l.isBuildSuccess():
			return false
		case l.part == headlinePart && !l.finding.Warning && IsCheckKind(l.finding.Kind):
			return true
		case l.isTestSuccess():
			recovered = true
		case canceled && strings.HasSuffix(l.Text, "BUILD FAILURE"):
			// The script may have been canceled while it retried the build.
			return true
		case recovered, l.after.normalCount > maxTrailingLines && !IsToolSpecific(l.finding):
		case canceled:
			// A canceled step may have logged errors from which it would have recovered.
			if l.flags.has(flagExitStatus) && l.flags.has(flagFailed) && l.flags.has(flagErrorLabel) &&
				l.part == noPart {
				return true
			}
		case l.part == headlinePart && !l.finding.Warning, l.part == noPart && l.impliesStepFailure():
			return true
		}
	}
	return false
}

func (l *lineFeatures) impliesStepFailure() bool {
	isNonFatal := l.flags.has(flagNonFatal|flagWarning) || l.Role == logscan.Warning
	isEarlySummary := l.flags.has(flagGenericWords) && l.after.normalCount > 1
	if isNonFatal || isEarlySummary || l.Role == logscan.Command {
		return false
	}
	isFailureSummary := l.flags.has(flagFailureCount|flagGenericWords) && l.flags.has(failureWordFlags)
	isFailureExit := l.flags.has(flagExitStatus) && !l.flags.has(flagSuccess)
	return l.errorScore >= stepFailureScore || isFailureSummary || isFailureExit
}

// isBuildSuccess reports whether the line is a build tool's final success message.
func (l *lineFeatures) isBuildSuccess() bool {
	return l.flags.has(flagSuccess) && strings.Contains(l.Text, "BUILD SUCCESS")
}

// successPrefixes open the last line of an install or a build that succeeded.
var successPrefixes = []string{
	"Successfully installed ", "Done in ", "Finished `", "Compiled successfully",
	"✓ built in ", "Bundle complete!", "Run `npm audit` for",
}

// endsPassedSection reports whether line i closes a build, an install or a test run that
// succeeded. Some runners count the tests that failed on a line nearby.
func (r *StepFeatures) endsPassedSection(i int) bool {
	const maxDistance = 4
	l := &r.lines[i]
	text := strings.TrimSpace(l.Text)
	if l.finding != nil {
		return false
	}
	if l.isBuildSuccess() || hasAnyPrefix(text, successPrefixes...) {
		return true
	}
	hasCounts := hasPassCount(text) || l.flags.has(flagZeroFailures) && strings.Contains(text, ", ")
	nearbyLines := r.lines[max(i-maxDistance, 0):min(i+maxDistance+1, len(r.lines))]
	countsFailures := func(l lineFeatures) bool { return l.flags.has(flagFailureCount) }
	return hasCounts && l.isSuccess() && !slices.ContainsFunc(nearbyLines, countsFailures)
}

// isTestSuccess reports whether the line says that some tests passed and none failed.
func (l *lineFeatures) isTestSuccess() bool {
	if !l.isSuccess() {
		return false
	}
	text := strings.TrimSpace(l.Text)
	countsZeroFailures := l.flags.has(flagZeroFailures) && strings.Contains(text, ",")
	return countsZeroFailures || text == "PASS" || hasAnyPrefix(text, "ok ", "OK") ||
		hasPassCount(text) || strings.Contains(text, "s passed")
}

// hasPassCount reports whether text is like "12 passed" or "12 passing".
func hasPassCount(text string) bool {
	return slices.ContainsFunc([]string{" passed", " passing"}, func(word string) bool {
		position := strings.Index(text, word)
		return position > 0 && countDigitsAt(text, position-1) > 0
	})
}
