package history

import (
	"slices"

	"example.com/culprit/action/internal/report"
)

// A Replayed run is an earlier failure, with the report that it would have had then.
type Replayed struct {
	Run    Run           `json:"run"`
	Report report.Report `json:"report"`
}

// A Cost is the number of runs that a failure was a cause of.
type Cost struct {
	RunCount int `json:"runs"`
	// Failure is as the first of those runs had it.
	Failure report.Failure `json:"failure"`
}

// RankCosts lists the runs' failures, those that cost the most runs first. Generic ones
// are omitted, because two of them need not be the same.
func RankCosts(replayed []Replayed) []Cost {
	costs := []Cost{}
	for _, r := range replayed {
		for _, failure := range r.Report.Failures {
			i := slices.IndexFunc(costs, func(c Cost) bool { return c.Failure.Fingerprint == failure.Fingerprint })
			if i >= 0 {
				costs[i].RunCount++
			} else if !failure.Generic {
				costs = append(costs, Cost{RunCount: 1, Failure: failure})
			}
		}
	}
	slices.SortStableFunc(costs, func(a, b Cost) int { return b.RunCount - a.RunCount })
	return costs
}
