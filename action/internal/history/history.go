package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/culprit/action/internal/ci"
)

// A History holds what cannot be rebuilt once logs have expired. Histories merge
// without loss, so the copies of overlapping jobs can always be joined.
type History struct {
	Version int `json:"version"`
	// Repository is the OWNER/REPO that it describes.
	Repository string `json:"repository"`
	// Runs are oldest first.
	Runs []Run `json:"runs"`
	// Feedback is keyed by pull request number.
	Feedback map[int]Thread `json:"feedback,omitempty"`
	// Updated is the time of the last complete update.
	Updated time.Time `json:"updated,omitzero"`
}

// Merge adds the runs and feedback of other.
func (h *History) Merge(other *History) {
	h.Repository = cmp.Or(h.Repository, other.Repository)
	h.Runs = MergeRuns(h.Runs, other.Runs)
	if h.Feedback == nil {
		h.Feedback = map[int]Thread{}
	}
	for pullNumber, thread := range other.Feedback {
		if !thread.ReadTime.Before(h.Feedback[pullNumber].ReadTime) {
			h.Feedback[pullNumber] = thread
		}
	}
	if other.Updated.After(h.Updated) {
		h.Updated = other.Updated
	}
}

// MergeRuns returns the runs of all lists, oldest first. Of several records of one
// run, it keeps the most detailed.
func MergeRuns(lists ...[]Run) []Run {
	runs := slices.Concat(lists...)
	slices.SortStableFunc(runs, func(a, b Run) int {
		if a.ID != b.ID {
			return cmp.Compare(a.ID, b.ID)
		}
		return b.countDetails() - a.countDetails()
	})
	runs = slices.CompactFunc(runs, func(a, b Run) bool { return a.ID == b.ID })
	slices.SortStableFunc(runs, func(a, b Run) int { return a.Ended.Compare(b.Ended) })
	return runs
}

func (r *Run) countDetails() int {
	count := len(r.Jobs) + len(r.Origin.URL)
	for _, job := range r.Jobs {
		for _, failure := range job.Failures {
			count += 1 + len(failure.Signatures)
		}
	}
	return count
}

// CheckRepository returns an error if the history describes another repository than name.
func (h *History) CheckRepository(name string) error {
	if h.Repository != "" && !strings.EqualFold(h.Repository, name) {
		return fmt.Errorf("history belongs to repository %q, expected %q", h.Repository, name)
	}
	return nil
}

// A Fix is a failure that ended when something was merged.
type Fix struct {
	Failure Failure
	JobName string
	Origin  ci.Link
}

// ListFixes returns the failures of each run whose successor on the branch tested other
// code and passed. A re-run that passed is no fix.
func (h *History) ListFixes() []Fix {
	type branchKey struct{ workflow, branch string }
	latestRuns := map[branchKey]Run{}
	var fixes []Fix
	for _, run := range h.Runs {
		if run.IsProposed || run.Fork != "" {
			continue
		}
		key := branchKey{run.Workflow, run.Branch}
		previous := latestRuns[key]
		latestRuns[key] = run
		if !run.Passed || run.Origin.URL == "" || run.Tree == previous.Tree {
			continue
		}
		for _, job := range previous.Jobs {
			for _, failure := range job.Failures {
				if !failure.Generic {
					fixes = append(fixes, Fix{Failure: failure, JobName: job.Name, Origin: run.Origin})
				}
			}
		}
	}
	return fixes
}

// FindFailure returns the latest failure with a fingerprint and the name of its job, or zero values.
func (h *History) FindFailure(fingerprint string) (Failure, string) {
	for _, run := range slices.Backward(h.Runs) {
		for _, job := range run.Jobs {
			for _, failure := range job.Failures {
				if failure.Fingerprint == fingerprint {
					return failure, job.Name
				}
			}
		}
	}
	return Failure{}, ""
}
