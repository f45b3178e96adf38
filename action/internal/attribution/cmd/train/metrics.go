package main

import (
	"fmt"
	"slices"

	"example.com/culprit/action/internal/attribution"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer"
)

// lineTolerance is how far from the altered line a correct suspect may be.
const lineTolerance = 3

// metrics count the outcomes for the first failure of each case.
type metrics struct {
	guilty, rightFile, top1, top3, stated, statedRight, blamed int
	innocent, falselyStated, falselyBlamed                     int
}

func (m *metrics) add(model *attribution.Model, cases []analyzedCase) {
	for _, c := range cases {
		example := c[0]
		var failures []*analyzer.Failure
		for _, other := range c {
			failures = append(failures, other.Failure)
		}
		result := example.Change.RankWith(model, failures)[0]
		first := append(result.Suspects, report.Suspect{})[0]
		isBlamed := result.Probability >= attribution.LikelyProbability
		if example.File == "" {
			m.innocent++
			m.falselyStated += count(first.IsConfident)
			m.falselyBlamed += count(isBlamed)
			continue
		}
		isCause := func(s report.Suspect) bool {
			return s.File == example.File && max(s.Line-example.Line, example.Line-s.Line) <= lineTolerance
		}
		m.guilty++
		m.blamed += count(isBlamed)
		m.rightFile += count(first.File == example.File)
		m.top1 += count(isCause(first))
		m.top3 += count(slices.ContainsFunc(result.Suspects, isCause))
		m.stated += count(first.IsConfident)
		m.statedRight += count(first.IsConfident && isCause(first))
	}
}

func (m *metrics) String() string {
	divide := func(a, b int) float64 { return float64(a) / float64(max(b, 1)) }
	return fmt.Sprintf("%d guilty: blamed %.2f file %.2f top1 %.2f top3 %.2f stated %.2f precision %.2f; %d "+
		"innocent: blamed %.2f stated %.2f",
		m.guilty, divide(m.blamed, m.guilty), divide(m.rightFile, m.guilty), divide(m.top1, m.guilty),
		divide(m.top3, m.guilty),
		divide(m.stated, m.guilty), divide(m.statedRight, m.stated),
		m.innocent, divide(m.falselyBlamed, m.innocent), divide(m.falselyStated, m.innocent))
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
