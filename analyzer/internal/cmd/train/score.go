package main

import (
	"bytes"

	"example.com/culprit/analyzer"
)

// maxVisibleLines is the number of lines of a report that are scored.
const maxVisibleLines = 25

// A scoreSums holds the sums of a set's scores.
type scoreSums struct{ caseCount, headline, found, f1 float64 }

func scoreCases(cases []*logCase, model *analyzer.Model, sumsBySet map[string]*scoreSums) error {
	for _, c := range cases {
		if len(c.Lines) == 0 {
			continue
		}
		log, passing, err := c.readLogs()
		if err != nil {
			return err
		}
		opts := analyzer.Options{Model: model}
		if passing != nil {
			opts.Baseline = bytes.NewReader(passing)
		}
		failures, err := analyzer.Analyze(bytes.NewReader(log), opts)
		if err != nil {
			return err
		}
		if sumsBySet[c.set] == nil {
			sumsBySet[c.set] = &scoreSums{}
		}
		sumsBySet[c.set].addReport(c, failures, bytes.Split(log, []byte("\n")))
	}
	return nil
}

// addReport scores one report: whether the first headline is a labeled line, whether the
// visible lines include one, and the F1 score of the visible lines.
func (m *scoreSums) addReport(c *logCase, failures []analyzer.Failure, lines [][]byte) {
	label := selectNonBlankLines(c.Lines, lines, len(lines))
	var ranges [][2]int
	for _, f := range failures {
		ranges = append(ranges, f.Lines...)
	}
	shown := selectNonBlankLines(ranges, lines, maxVisibleLines)
	common := 0
	for n := range shown {
		if label[n] {
			common++
		}
	}
	m.caseCount++
	if len(failures) > 0 && label[failures[0].HeadlineLine] {
		m.headline++
	}
	if common > 0 {
		m.found++
		m.f1 += 2 * float64(common) / float64(len(shown)+min(len(label), maxVisibleLines))
	}
}

// selectNonBlankLines returns the numbers of the first limit lines in ranges that are not blank.
func selectNonBlankLines(ranges [][2]int, lines [][]byte, limit int) map[int]bool {
	numbers := map[int]bool{}
	for _, r := range ranges {
		for n := max(r[0], 1); n <= min(r[1], len(lines)) && len(numbers) < limit; n++ {
			if len(bytes.TrimSpace(lines[n-1])) > 0 {
				numbers[n] = true
			}
		}
	}
	return numbers
}
