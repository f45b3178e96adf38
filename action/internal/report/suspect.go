package report

import (
	"cmp"
	"fmt"
	"slices"
)

// A Suspect is a changed line that may have caused a failure.
type Suspect struct {
	File string `json:"file"`
	// Line is in the head's file, and 0 for a whole file, such as a deleted or binary one.
	Line int `json:"line,omitempty"`
	// Function is the enclosing function or type, if known.
	Function    string  `json:"function,omitempty"`
	Probability float64 `json:"probability"`
	// IsConfident is true if it may be stated as the likely cause.
	IsConfident bool `json:"confident"`
	// Reason is the strongest fact behind it. Text in backticks is code.
	Reason string `json:"reason"`
	// Diff has its removed and added lines, each after "-" or "+".
	Diff string `json:"diff,omitempty"`
	URL  string `json:"url,omitempty"`
}

// FormatLocation returns the file, and the line if there is one.
func (s *Suspect) FormatLocation() string {
	if s.Line == 0 {
		return s.File
	}
	return fmt.Sprintf("%s:%d", s.File, s.Line)
}

// GetLikelyCause returns the confident suspect, if there is one.
func (f *Failure) GetLikelyCause() (Suspect, bool) {
	if len(f.Suspects) == 0 || !f.Suspects[0].IsConfident {
		return Suspect{}, false
	}
	return f.Suspects[0], true
}

// MergeBySuspect joins the failures that have the same likely cause. The entry that remains
// gets the jobs and tests of the others, and their excerpts are added to its trace.
func (r *Report) MergeBySuspect() {
	merged := []Failure{}
	for _, failure := range r.Failures {
		i := slices.IndexFunc(merged, func(other Failure) bool { return hasSameCause(&other, &failure) })
		if i < 0 {
			merged = append(merged, failure)
			continue
		}
		primary := merged[i]
		primary.Trace = cmp.Or(primary.Trace, primary.Excerpt) + "\n\n" + cmp.Or(failure.Excerpt, failure.Headline)
		// A diagnostic's entry keeps its headline as the title, which tests would replace.
		if len(primary.Tests) == 0 {
			failure.Tests = nil
		}
		merged[i] = mergeFailures(primary, failure)
		merged[i].Count = max(merged[i].Count, len(merged[i].Tests))
	}
	r.Failures = merged
}

// minSharedProbability is what a suspect needs in order to join the failed tests of one job.
const minSharedProbability = 0.2

// hasSameCause reports whether two failures are blamed first on one line.
func hasSameCause(a, b *Failure) bool {
	if a.Verdict.Class != Change || b.Verdict.Class != Change || a.IsUnmasked != b.IsUnmasked {
		return false
	}
	if len(a.Suspects) == 0 || len(b.Suspects) == 0 {
		return false
	}
	first, second := a.Suspects[0], b.Suspects[0]
	if first.File != second.File || first.Line != second.Line {
		return false
	}
	isSameTestRun := len(a.Tests) > 0 && len(b.Tests) > 0 && a.Jobs[0].getKey() == b.Jobs[0].getKey()
	return first.IsConfident || second.IsConfident ||
		(isSameTestRun && min(first.Probability, second.Probability) >= minSharedProbability)
}
