package rank

import (
	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/internal/logscan"
)

// A featureRow holds feature values and their monotone constraints.
type featureRow struct {
	values      []float32
	constraints []int8
}

func newFeatureRow() featureRow {
	const capacity = 80
	return featureRow{make([]float32, 0, capacity), make([]int8, 0, capacity)}
}

func (r *featureRow) add(direction int8, values ...float64) {
	for _, v := range values {
		r.values = append(r.values, float32(v))
		r.constraints = append(r.constraints, direction)
	}
}

func (r *featureRow) addUnconstrained(values ...float64) { r.add(0, values...) }
func (r *featureRow) addIncreasing(values ...float64)    { r.add(1, values...) }
func (r *featureRow) addDecreasing(values ...float64)    { r.add(-1, values...) }

// addLine adds the features of the line's own text. No feature names a CI service, a tool or a
// language, because the training set is small and not representative.
func (r *featureRow) addLine(l *lineFeatures) {
	flagValue := func(c lineFlags) float64 { return boolToFloat(l.flags.has(c)) }
	r.addIncreasing(l.errorScore, flagValue(flagError), flagValue(flagFailed), flagValue(flagFatal),
		flagValue(flagProblem), flagValue(flagMultipleProblems), flagValue(flagComparison), flagValue(flagStaleFiles),
		flagValue(flagErrorLabel), flagValue(flagException), flagValue(flagLocation), flagValue(flagDiff),
		boolToFloat(l.underErrorHeader), boolToFloat(l.Role == logscan.Error))
	r.addDecreasing(flagValue(flagWarning), flagValue(flagNonFatal), flagValue(flagSuccess),
		flagValue(flagProgress), flagValue(flagExitStatus), flagValue(flagBoilerplate), flagValue(flagGenericWords),
		l.benignPrefixRatio, flagValue(flagZeroFailures),
		boolToFloat(l.InBaseline), boolToFloat(l.Role == logscan.Command), boolToFloat(l.isOutcome()))
	r.addUnconstrained(flagValue(flagSuggestion), flagValue(flagFailureCount), flagValue(flagStackFrame),
		flagValue(flagPath), flagValue(flagNoWords), float64(l.repeatCount))
	f := l.finding
	r.addIncreasing(boolToFloat(IsPrimaryFailure(f)), boolToFloat(l.isSpecificHeadline()),
		boolToFloat(f != nil && f.Kind == format.Test))
	r.addUnconstrained(boolToFloat(f != nil && f.Summary), boolToFloat(f != nil && f.Warning))
}

func buildHeadlineRow(r *StepFeatures, position int, prior float64) featureRow {
	l := &r.lines[position]
	row := newFeatureRow()
	row.addIncreasing(prior)
	row.addLine(l)
	row.addDecreasing(float64(l.earlierRepeatCount), float64(l.after.normalCount), float64(l.after.successCount),
		float64(l.after.commandCount), float64(l.distanceToExit))
	row.addDecreasing(boolToFloat(l.inPassedSection), boolToFloat(l.flags.has(flagFewWords)),
		boolToFloat(l.flags.has(flagInstruction)))
	row.addIncreasing(float64(l.distanceToSuccess), float64(min(len(l.Text), 60)), float64(countProseWords(l.Text)),
		boolToFloat(l.isExitMessage), boolToFloat(l.inFailedTask))
	row.addUnconstrained(float64(l.after.lineCount), float64(l.after.errorCount), float64(l.after.exitCount),
		float64(l.after.findingCount),
		float64(l.before.findingCount), float64(l.before.checkCount), float64(l.burstPosition),
		float64(l.distanceToError), float64(l.distanceFromError), float64(l.distanceFromExit),
		boolToFloat(r.primaryFindingCount > 0), boolToFloat(r.testCount > 0), boolToFloat(l.getIndent() > 0))
	for _, offset := range [...]int{-1, 1} {
		var adjacent lineFeatures
		if i := position + offset; i >= 0 && i < len(r.lines) {
			adjacent = r.lines[i]
		}
		row.addIncreasing(adjacent.errorScore, boolToFloat(adjacent.flags.has(flagStackFrame|flagNoWords)))
	}
	return row
}

// A neighbor is a line that might be shown with the headline.
type neighbor struct {
	line, headline *lineFeatures
	// offset is the distance from the headline, without blank lines; negative before it.
	offset int
	// These count lines from the headline up to this one. A boundary is a line that belongs to
	// no error: progress, success, a command or an exit code.
	blankCount, boundaryCount, normalCount, outdentCount int
	// attached marks the header that the headline is listed under, or an item of the list that it heads.
	attached bool
	// probability is the Candidate.Probability of the line, and headlineProbability that of the headline.
	probability, headlineProbability float64
}

func (n *neighbor) hasSameFinding() bool {
	return n.line.finding != nil && n.line.finding == n.headline.finding
}

func (n *neighbor) hasSameFormat() bool {
	f, headline := n.line.finding, n.headline.finding
	return f != nil && headline != nil && f.Format == headline.Format && f.Warning == headline.Warning
}

func buildContextRow(n *neighbor, prior float64) featureRow {
	l, headline := n.line, n.headline
	row := newFeatureRow()
	row.addIncreasing(prior)
	row.addLine(l)
	row.addIncreasing(boolToFloat(n.hasSameFinding()), boolToFloat(n.hasSameFormat()), float64(l.part), n.probability,
		boolToFloat(l.Template == headline.Template), float64(countCommonPrefix(l.Text, headline.Text)),
		boolToFloat(l.Source == headline.Source))
	row.addDecreasing(float64(max(n.offset, -n.offset)), float64(n.blankCount), float64(n.boundaryCount),
		float64(n.normalCount), float64(n.outdentCount))
	row.addUnconstrained(boolToFloat(n.offset < 0), float64(l.getIndent()-headline.getIndent()),
		float64(l.after.lineCount), float64(l.distanceToExit), float64(l.distanceToError),
		float64(l.distanceFromError), float64(l.after.exitCount-headline.after.exitCount), n.headlineProbability,
		headline.errorScore, boolToFloat(IsPrimaryFailure(headline.finding)),
		boolToFloat(headline.finding != nil && headline.finding.Kind == format.Test),
		boolToFloat(headline.flags.has(flagLocation)))
	return row
}

func countCommonPrefix(a, b string) int {
	const maxLength = 20
	n := 0
	for n < min(len(a), len(b), maxLength) && a[n] == b[n] {
		n++
	}
	return n
}
