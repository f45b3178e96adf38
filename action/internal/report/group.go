package report

import (
	"cmp"
	"slices"

	"example.com/culprit/action/internal/ci"
)

// maxMergedTests bounds the test names that one failure collects from its jobs.
const maxMergedTests = 2000

// Group merges the failures of several jobs into one entry for each cause. Every
// job's likeliest cause precedes any job's second, and jobs that gave no reason come last.
func Group(failuresByJob [][]Failure) []Failure {
	var specific, generic [][]Failure
	for _, failures := range failuresByJob {
		if len(failures) > 0 && failures[0].Generic && !failures[0].StopReason.IsCause() {
			generic = append(generic, failures)
		} else {
			specific = append(specific, failures)
		}
	}
	return mergeDuplicateFailures(slices.Concat(interleave(specific), interleave(generic)))
}

// Merge joins the reports of several runs, again with one entry for each cause.
func Merge(reports ...Report) Report {
	merged := New()
	var failuresByReport [][]Failure
	for _, r := range reports {
		merged.IgnoredJobCount += r.IgnoredJobCount
		merged.AddWarnings(r.Warnings...)
		merged.Diff = append(merged.Diff, r.Diff...)
		failuresByReport = append(failuresByReport, r.Failures)
	}
	merged.Failures = mergeDuplicateFailures(interleave(failuresByReport))
	merged.SortByVerdict()
	return merged
}

// interleave takes from each list in turn, so that a long one cannot displace a short one.
func interleave(lists [][]Failure) []Failure {
	var failures []Failure
	for rank := 0; ; rank++ {
		previousCount := len(failures)
		for _, list := range lists {
			if rank < len(list) {
				failures = append(failures, list[rank])
			}
		}
		if len(failures) == previousCount {
			return failures
		}
	}
}

// SortByVerdict moves the causes that the change's author must look at to the front,
// since a comment folds all but a few.
func (r *Report) SortByVerdict() {
	r.MoveToFront(func(f Failure) bool { return !f.Verdict.Class.ClearsChange() })
	r.MoveToFront(func(f Failure) bool { return !f.Verdict.Class.ClearsChange() && f.IsDecisive && !f.Generic })
}

// MoveToFront is a stable partition of the failures.
func (r *Report) MoveToFront(isSelected func(Failure) bool) {
	var selected, others []Failure
	for _, failure := range r.Failures {
		if isSelected(failure) {
			selected = append(selected, failure)
		} else {
			others = append(others, failure)
		}
	}
	r.Failures = append([]Failure{}, slices.Concat(selected, others)...)
}

// A causeKey is equal for failures that belong in one entry.
type causeKey struct{ fingerprint, workflow, family, step string }

// getCauseKey lets a generic failure, such as an exit code, join only the same step
// in other jobs of its matrix.
func (f *Failure) getCauseKey() causeKey {
	key := causeKey{fingerprint: f.Fingerprint}
	if f.Generic && len(f.Jobs) > 0 {
		key.workflow = f.Jobs[0].Workflow
		key.family = ci.TrimMatrixSuffix(f.Jobs[0].Name)
		key.step = f.Jobs[0].Step
	}
	return key
}

func mergeDuplicateFailures(failures []Failure) []Failure {
	merged := []Failure{}
	indexes := map[causeKey]int{}
	for _, failure := range failures {
		key := failure.getCauseKey()
		if i, exists := indexes[key]; exists {
			merged[i] = mergeFailures(merged[i], failure)
			continue
		}
		indexes[key] = len(merged)
		merged = append(merged, failure)
	}
	return merged
}

// mergeFailures keeps the text of primary, unless only that of other may be quoted.
func mergeFailures(primary, other Failure) Failure {
	if primary.IsUnmasked && !other.IsUnmasked {
		primary, other = other, primary
	}
	primary.Count = max(primary.Count, other.Count)
	primary.Hint = cmp.Or(primary.Hint, other.Hint)
	primary.IsDecisive = primary.IsDecisive || other.IsDecisive
	primary.Incomplete = primary.Incomplete || other.Incomplete
	primary.Jobs = mergeJobs(primary.Jobs, other.Jobs)
	if !other.IsUnmasked {
		primary.Tests = mergeTests(primary.Tests, other.Tests)
	}
	if primary.Verdict.Class != other.Verdict.Class {
		// Workflows disagree, so neither may clear or blame the change for both.
		primary.Verdict = NewUnknownVerdict()
		primary.Suspects = nil
	}
	return primary
}

func mergeJobs(jobs, additional []JobRef) []JobRef {
	jobs = slices.Clone(jobs)
	for _, job := range additional {
		i := slices.IndexFunc(jobs, func(known JobRef) bool { return known.getKey() == job.getKey() })
		if i < 0 {
			jobs = append(jobs, job)
		} else {
			jobs[i].Items = slices.Concat(jobs[i].Items, job.Items)
		}
	}
	return jobs
}

func mergeTests(tests, additional []string) []string {
	isKnown := make(map[string]bool, len(tests))
	for _, test := range tests {
		isKnown[test] = true
	}
	tests = slices.Clip(tests)
	for _, test := range additional {
		if !isKnown[test] && len(tests) < maxMergedTests {
			tests = append(tests, test)
		}
	}
	return tests
}
