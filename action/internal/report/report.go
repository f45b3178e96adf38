// Package report holds what culprit concludes about a run: its failures, grouped by
// cause, and the views of them that may be published.
package report

import (
	"slices"
	"strings"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/config"
	"example.com/culprit/action/internal/diff"
	"example.com/culprit/action/internal/environment"
	"example.com/culprit/analyzer"
	"example.com/culprit/retrieval"
)

// Version changes only when a field of the report changes its meaning.
const Version = 1

// A Report lists the causes of a run's failure.
type Report struct {
	Version int `json:"version"`
	// Failures are ordered by how likely each is to be the root cause.
	Failures []Failure `json:"failures"`
	// Warnings name each part of the work that could not be done.
	Warnings []string `json:"warnings"`
	// IgnoredJobCount counts the failed jobs that the configuration excludes.
	IgnoredJobCount int `json:"ignored,omitempty"`

	// Diff is the change that the run tested, if known.
	Diff []diff.File `json:"-"`
}

// New returns a report without failures, whose lists are empty in JSON and not null.
func New() Report {
	return Report{Version: Version, Failures: []Failure{}, Warnings: []string{}}
}

// A Failure is one cause, as the first of its jobs showed it.
type Failure struct {
	analyzer.Failure
	Jobs    []JobRef          `json:"jobs"`
	Verdict Verdict           `json:"verdict"`
	Matches []retrieval.Match `json:"matches"`
	// Suspects are the changed lines that may have caused it, best first.
	Suspects []Suspect `json:"suspects,omitempty"`
	// Hint is the team's own advice.
	Hint *config.Hint `json:"hint,omitempty"`
	// Explanation is set only if a language model was asked.
	Explanation *Explanation `json:"explanation,omitempty"`

	// IsDecisive is true if the failure is the likeliest cause in one of its jobs.
	IsDecisive bool `json:"decisive,omitempty"`
	// IsPlaceholder marks the entry of a failed job whose log was unreadable or showed no error.
	IsPlaceholder bool `json:"placeholder,omitempty"`
	// StopReason is set if the CI service, not the log, states the failure.
	StopReason ci.StopReason `json:"-"`
	// Drift lists the versions that differ from those of the passed run at DriftURL.
	Drift    []environment.Drift `json:"-"`
	DriftURL string              `json:"-"`

	// IsUnmasked marks text that the CI service has not masked, which no comment may quote.
	IsUnmasked bool `json:"unmasked,omitempty"`
	// MaskedTextURL is where to read the text that [Report.ToPublic] withheld.
	MaskedTextURL string `json:"masked_at,omitempty"`
}

// PlaceholderPrefix opens the headline of a failure with IsPlaceholder.
const PlaceholderPrefix = "Cause unknown: "

// A JobRef points to a job in which a failure occurred.
type JobRef struct {
	Name     string `json:"name"`
	Step     string `json:"step"`
	URL      string `json:"url"`
	Workflow string `json:"workflow,omitempty"`
	// Items are everything that failed with this cause in this job.
	Items []analyzer.Item `json:"-"`
}

// An Explanation is a language model's account of a failure. It is untrusted text.
type Explanation struct {
	Model string   `json:"model"`
	Cause string   `json:"cause"`
	Steps []string `json:"steps"`
}

// GetKnownIssue returns the match that is confident enough to be stated, if any.
func (f *Failure) GetKnownIssue() (retrieval.Match, bool) {
	for _, match := range f.Matches {
		if match.Confident {
			return match, true
		}
	}
	return retrieval.Match{}, false
}

// A jobKey is equal for every step of one job.
type jobKey struct{ name, workflow, url string }

func (r *JobRef) getKey() jobKey {
	jobURL, _, _ := strings.Cut(r.URL, "#")
	return jobKey{name: r.Name, workflow: r.Workflow, url: jobURL}
}

// CountJobs returns the number of distinct jobs behind the report's failures.
func (r *Report) CountJobs() int {
	jobs := map[jobKey]bool{}
	for _, failure := range r.Failures {
		for _, job := range failure.Jobs {
			jobs[job.getKey()] = true
		}
	}
	return len(jobs)
}

// HasOnlyIgnoredJobs reports whether jobs failed, but the configuration excludes them all.
func (r *Report) HasOnlyIgnoredJobs() bool { return r.IgnoredJobCount > 0 && len(r.Failures) == 0 }

// AddWarnings adds each warning that the report does not have yet.
func (r *Report) AddWarnings(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
}

// AddError adds a warning for err, or one for each error of an [errors.Join]. err may be nil.
func (r *Report) AddError(err error) {
	if err != nil {
		r.AddWarnings(strings.Split(err.Error(), "\n")...)
	}
}
