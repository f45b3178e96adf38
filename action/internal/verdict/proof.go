package verdict

import (
	"maps"
	"slices"

	"example.com/culprit/action/internal/attribution"
	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer"
	"example.com/culprit/analyzer/format"
)

// hasFingerprint never holds for a generic line, which says nothing of its cause.
func (c *classifier) hasFingerprint(other history.Failure) bool {
	return !c.Generic && !other.Generic && other.Fingerprint == c.Fingerprint
}

// sharesFailure reports whether job has the failure's fingerprint, or one of its parsed items.
func (c *classifier) sharesFailure(job history.Job) bool {
	if slices.ContainsFunc(job.Failures, c.hasFingerprint) {
		return true
	}
	if c.Generic {
		return false
	}
	counts := countSignatures([]history.Job{job})
	return slices.ContainsFunc(c.Items, func(item analyzer.Item) bool {
		return isParsed(item) && counts[item.Signature] > 0
	})
}

// compareItems refines a result whose jobs share a part of the failure. It is the same
// failure only if every item that failed here failed there, and none was dropped.
func (c *classifier) compareItems(result *runResult) {
	if c.matchesSummary(result.failedJobs) {
		result.outcome = sameFailure
		return
	}
	counts := countSignatures(result.failedJobs)
	isProven := !c.Incomplete && len(c.Items) > 0
	for _, job := range c.Jobs {
		missing := findMissingItems(job.Items, counts)
		isProven = isProven && len(missing) == 0
		if len(counts) > 0 && len(result.newItems) == 0 {
			result.newItems = slices.DeleteFunc(missing, func(item analyzer.Item) bool { return !isParsed(item) })
		}
	}
	switch {
	case isProven:
		result.outcome = sameFailure
	case len(result.newItems) > 0:
		result.outcome = otherFailure
		result.isPartial = true
	}
}

// isParsed reports whether an item is a tool's own report, so that its absence from
// another log identifies something new, rather than a difference in other output.
func isParsed(item analyzer.Item) bool { return item.Signature != "" && item.Kind != format.Other }

// countSignatures returns the highest count of each signature in any one of the jobs.
func countSignatures(jobs []history.Job) map[string]int {
	maxCounts := map[string]int{}
	for _, job := range jobs {
		counts := map[string]int{}
		for _, failure := range job.Failures {
			for _, signature := range failure.Signatures {
				counts[signature]++
				maxCounts[signature] = max(maxCounts[signature], counts[signature])
			}
		}
	}
	return maxCounts
}

// findMissingItems returns the items in excess of available. An empty signature matches nothing.
func findMissingItems(items []analyzer.Item, available map[string]int) []analyzer.Item {
	var missing []analyzer.Item
	used := map[string]int{}
	for _, item := range items {
		used[item.Signature]++
		if item.Signature == "" || used[item.Signature] > available[item.Signature] {
			missing = append(missing, item)
		}
	}
	return missing
}

// matchesSummary compares with a stored failure that has no signatures. Its fingerprint
// and test name describe everything that failed only if that is one test with one error.
func (c *classifier) matchesSummary(jobs []history.Job) bool {
	isSingleTest := len(c.Tests) == 1 && !c.Incomplete && !slices.ContainsFunc(c.Jobs, func(job report.JobRef) bool {
		items := slices.DeleteFunc(slices.Clone(job.Items), func(item analyzer.Item) bool { return item.IsSummary })
		return len(items) != 1 || items[0].Signature == ""
	})
	if !isSingleTest {
		return false
	}
	for _, job := range jobs {
		for _, other := range job.Failures {
			if other.Signatures == nil && c.hasFingerprint(other) && slices.Contains(other.Tests, c.Tests[0]) {
				return true
			}
		}
	}
	return false
}

// isInEveryJob reports whether each job that has the failure had it in result's run too.
// The jobs of a large matrix are not all read, and count with those of it that were.
func (c *classifier) isInEveryJob(result runResult) bool {
	for _, ref := range c.Jobs {
		counterparts := slices.DeleteFunc(slices.Clone(result.failedJobs), func(job history.Job) bool {
			return !job.RanStep(ref)
		})
		isUnread := slices.ContainsFunc(result.unreadJobs, func(job history.Job) bool { return job.RanStep(ref) })
		if isUnread {
			counterparts = slices.DeleteFunc(slices.Clone(result.failedJobs), func(job history.Job) bool {
				return ci.TrimMatrixSuffix(job.Name) != ci.TrimMatrixSuffix(ref.Name)
			})
		}
		if !c.matchesSummary(counterparts) && len(findMissingItems(ref.Items, countSignatures(counterparts))) > 0 {
			return false
		}
	}
	return !c.isInMoreShards(result)
}

// isInMoreShards reports whether more jobs of one name have the failure than in result's run.
func (c *classifier) isInMoreShards(result runResult) bool {
	surplus := map[string]int{}
	for _, ref := range c.Jobs {
		surplus[history.MaskShardNumber(ref.Name)]++
	}
	for _, job := range result.failedJobs {
		if c.sharesFailure(job) {
			surplus[history.MaskShardNumber(job.Name)]--
		}
	}
	for _, job := range result.unreadJobs {
		surplus[history.MaskShardNumber(job.Name)]--
	}
	return slices.Max(slices.Collect(maps.Values(surplus))) > 0
}

// hasItemOnAddedLine reports whether a compiler or linter points at a line that the change
// added. Signatures omit line numbers, so it may have replaced an equal diagnostic of the base.
func (c *classifier) hasItemOnAddedLine() bool {
	return slices.ContainsFunc(c.Items, func(item analyzer.Item) bool {
		return attribution.IsDeterministic(item.Kind) && c.change.HasAddedLine(item.Frame.File, item.Frame.Line)
	})
}

// leadWithNewItems makes the part of a failure that the base lacks its headline.
func leadWithNewItems(failure *report.Failure, items []analyzer.Item) {
	if len(items) == 0 {
		return
	}
	maskedTests := failure.Tests
	failure.Failure = failure.LeadWith(items)
	isMasked := failure.HeadlineLine > 0 && !slices.ContainsFunc(failure.Tests, func(test string) bool {
		return !slices.Contains(maskedTests, test)
	})
	// An item from a test report has not been compared with the masked console.
	failure.IsUnmasked = failure.IsUnmasked || !isMasked
}
