package rank

import (
	"cmp"
	"slices"
	"strings"

	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/internal/logscan"
	"example.com/culprit/analyzer/internal/steps"
	"example.com/culprit/internal/ltr"
)

const (
	// maxNeighborsBefore and maxNeighborsAfter bound the neighbors of a headline.
	maxNeighborsBefore = 25
	maxNeighborsAfter  = 45
	// maxContextLines is the maximum number of lines that SelectContext returns.
	maxContextLines = 25
	// alternativeCount is the number of next best candidates that may be selected at any distance.
	alternativeCount = 6
	// shortStepLines is the length of a step that is shown whole.
	shortStepLines = 4
	// contextBias is added to the log odds of each line, because a missing line costs a reader
	// more than an extra one.
	contextBias = 1.4
)

// A ContextLine is a line to show with the headline.
type ContextLine struct {
	*steps.Line
	// Offset is the distance from the headline, without blank lines.
	Offset int
	// Probability is the probability that the line is part of the explanation.
	Probability float64
	// IsGroupHeader marks the line that the headline is listed under, such as its file's name.
	IsGroupHeader bool
	// IsNoise marks a separator, boilerplate, an exit code or a success message.
	IsNoise bool
}

// SelectContext returns the lines to show for ranked[0], in decreasing priority.
func (m *Model) SelectContext(ranked []Candidate) []ContextLine {
	var lines []ContextLine
	for _, n := range findNeighbors(ranked) {
		score := computeContextPrior(&n)
		if m.ContextTrees != nil {
			score += m.ContextTrees.Score(buildContextRow(&n, score).values)
		}
		lines = append(lines, ContextLine{
			Line: n.line.Line, Offset: n.offset, Probability: ltr.Sigmoid(score + contextBias),
			IsGroupHeader: n.attached && n.offset < 0, IsNoise: n.line.isNoise() && !n.attached,
		})
	}
	slices.SortStableFunc(lines, func(a, b ContextLine) int { return cmp.Compare(b.Probability, a.Probability) })
	if len(lines) <= shortStepLines {
		return lines
	}
	return addAlternativeLines(appendLastOutputLine(lines[:selectLineCount(lines)], ranked), ranked)
}

// appendLastOutputLine appends the step's last output line, if it is not generic and no
// tool-specific finding explains the failure.
func appendLastOutputLine(lines []ContextLine, ranked []Candidate) []ContextLine {
	first := &ranked[0]
	index := slices.IndexFunc(ranked, func(c Candidate) bool {
		return c.Step == first.Step && c.getLine().after.lineCount == 1 && c.getLine().distanceToExit == 1 &&
			!c.IsGeneric()
	})
	isExplained := first.getLine().isSpecificHeadline() && first.Finding.Kind != format.Other
	isLastLine := func(s ContextLine) bool { return s.Line == ranked[index].getLine().Line }
	if index < 0 || isExplained || slices.ContainsFunc(lines, isLastLine) {
		return lines
	}
	return append(lines, newDistantLine(&ranked[index]))
}

// addAlternativeLines adds the best line of each other region that may hold the cause. If no
// candidate is probable, it adds the step's outcome line.
func addAlternativeLines(lines []ContextLine, ranked []Candidate) []ContextLine {
	const minDistance, minProbability, maxCount = 3, 0.008, 4
	var alternatives []ContextLine
	if first := &ranked[0]; first.Probability < 0.5 && !first.getLine().isSpecificHeadline() {
		index := slices.IndexFunc(first.features.lines, func(l lineFeatures) bool { return l.isOutcome() })
		if index >= 0 {
			alternatives = append(alternatives,
				ContextLine{Line: first.features.lines[index].Line, Offset: maxLineDistance})
		}
	}
	for i := range ranked {
		c := &ranked[i]
		isNear := func(s ContextLine) bool {
			return max(s.Number-c.getLine().Number, c.getLine().Number-s.Number) <= minDistance
		}
		isNewRegion := !slices.ContainsFunc(lines, isNear) && !slices.ContainsFunc(alternatives, isNear)
		if c.Probability >= minProbability && len(alternatives) < maxCount && isNewRegion {
			alternatives = append(alternatives, newDistantLine(c))
		}
	}
	return append(alternatives, lines[:min(len(lines), maxContextLines-len(alternatives))]...)
}

// selectLineCount returns how many of the most probable lines give the best expected F1.
func selectLineCount(lines []ContextLine) int {
	expectedCount := 0.0
	for _, l := range lines {
		expectedCount += l.Probability
	}
	count := 0
	best := 0.0
	hits := 0.0
	for i, l := range lines[:min(len(lines), maxContextLines)] {
		hits += l.Probability
		if f1 := 2 * hits / (float64(i+1) + min(expectedCount, maxContextLines)); f1 > best {
			count = i + 1
			best = f1
		}
	}
	return count
}

// findNeighbors returns the lines around ranked[0], and the next best candidates.
func findNeighbors(ranked []Candidate) []neighbor {
	first := &ranked[0]
	probabilities := map[*lineFeatures]float64{}
	for i := range ranked {
		probabilities[ranked[i].getLine()] = ranked[i].Probability
	}
	all := []neighbor{{line: first.getLine(), headline: first.getLine()}}
	all = append(all, first.collectNeighbors(-1, maxNeighborsBefore)...)
	all = append(all, first.collectNeighbors(1, maxNeighborsAfter)...)
	for i := range ranked[:min(len(ranked), 1+alternativeCount)] {
		c := &ranked[i]
		if !slices.ContainsFunc(all, func(n neighbor) bool { return n.line == c.getLine() }) {
			offset := maxLineDistance * cmp.Compare(c.getLine().Number, first.getLine().Number)
			all = append(all, neighbor{
				line: c.getLine(), headline: first.getLine(),
				offset: cmp.Or(offset, maxLineDistance), blankCount: maxLineDistance,
				boundaryCount: maxLineDistance, normalCount: maxLineDistance, outdentCount: maxLineDistance,
			})
		}
	}
	for i := range all {
		all[i].probability = probabilities[all[i].line]
		all[i].headlineProbability = first.Probability
	}
	return all
}

// collectNeighbors returns up to maxDistance neighbors in one direction. It stops at dropped lines.
func (c *Candidate) collectNeighbors(direction, maxDistance int) []neighbor {
	r := c.features
	headline := c.getLine()
	var found []neighbor
	n := neighbor{line: headline, headline: headline}
	for index := c.position + direction; index >= 0 && index < len(r.lines) &&
		len(found) < maxDistance; index += direction {
		if r.countDroppedBefore(max(index, index-direction)) > 0 {
			break
		}
		l := &r.lines[index]
		n.blankCount += boolToInt((l.index-n.line.index)*direction > 1)
		const boundaryFlags = flagProgress | flagSuccess | flagExitStatus | flagBoilerplate | flagFailureCount
		isBoundary := l.part == noPart && l.errorScore < 1 && l.flags.has(boundaryFlags)
		n.boundaryCount += boolToInt(isBoundary || l.Role == logscan.Command)
		n.normalCount += boolToInt(l.isNormalOutput())
		n.outdentCount += boolToInt(l.getIndent() < headline.getIndent() || l.getIndent() == 0)
		n.line = l
		n.offset = index - c.position
		found = append(found, n)
	}
	if direction < 0 {
		attachHeading(found)
	} else {
		attachDetails(found)
	}
	return found
}

// attachHeading marks the file or location that the headline is listed under, among the lines above it.
func attachHeading(above []neighbor) {
	for i := range above {
		l, headline := above[i].line, above[i].headline
		if above[i].blankCount > 0 {
			return
		}
		if l.getIndent() < headline.getIndent() || l.getIndent() == 0 {
			isOneWord := !strings.Contains(strings.TrimSpace(l.Text), " ")
			isLabel := strings.HasSuffix(l.Text, ":") && (l.flags.has(flagLocation) || isOneWord)
			isHeader := l.flags.has(flagPath) || isLabel
			above[i].attached = isHeader && (l.getIndent() < headline.getIndent() || !headline.flags.has(flagPath)) &&
				!l.flags.has(flagStackFrame)
			return
		}
	}
}

// attachDetails marks the list that the headline introduces with a colon, among the lines below it.
func attachDetails(below []neighbor) {
	const maxItems = 5
	for i := range below[:min(len(below), maxItems)] {
		n := &below[i]
		endsList := n.line.isOutcome() || n.line.Role == logscan.Command || n.line.flags.isGeneric()
		if !strings.HasSuffix(n.headline.Text, ":") || n.blankCount > below[0].blankCount || endsList {
			return
		}
		n.attached = true
	}
}

// newDistantLine returns the context line of a candidate that is not a neighbor of the headline.
func newDistantLine(c *Candidate) ContextLine {
	return ContextLine{Line: c.getLine().Line, Offset: maxLineDistance, Probability: c.Probability}
}
