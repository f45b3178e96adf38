// Package history stores runs and feedback beyond the lifetime of their logs, and
// collects the earlier runs and baselines that a failed run is compared with.
package history

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/memo"
	"example.com/culprit/action/internal/report"
)

// A Run is the stored form of a [ci.Run].
type Run struct {
	ID string `json:"id"`
	// Workflow is [ci.Run.Workflow], followed by any variant.
	Workflow string    `json:"workflow"`
	URL      string    `json:"url"`
	Started  time.Time `json:"started"`
	Ended    time.Time `json:"ended"`

	Branch string `json:"branch"`
	// Tree is equal for runs of identical code, and empty if that is unknown.
	Tree       string  `json:"commit"`
	Origin     ci.Link `json:"origin,omitzero"`
	IsProposed bool    `json:"proposed,omitempty"`
	// Fork marks a run that could print anything, and so is evidence only about its own branch.
	Fork    string `json:"fork,omitempty"`
	Passed  bool   `json:"passed,omitempty"`
	IsRerun bool   `json:"rerun,omitempty"`
	// Jobs are those that passed or failed, and nil if they were not listed.
	Jobs []Job `json:"jobs,omitempty"`
}

// A Job is the stored form of a [ci.Job] that passed or failed.
type Job struct {
	Name   string `json:"name"`
	URL    string `json:"url,omitempty"`
	Runner string `json:"runner,omitempty"`
	Passed bool   `json:"passed,omitempty"`
	// BaseCommit is what a pull request was merged into, if known.
	BaseCommit   string   `json:"base,omitempty"`
	SkippedSteps []string `json:"skipped,omitempty"`
	// Failures are nil for a failed job whose log was not read.
	Failures []Failure `json:"failures,omitempty"`
}

// A Failure holds what is needed to recognize a failure again.
type Failure struct {
	Fingerprint string   `json:"fingerprint"`
	Headline    string   `json:"headline"`
	Tests       []string `json:"tests,omitempty"`
	Count       int      `json:"count,omitempty"`
	Generic     bool     `json:"generic,omitempty"`
	// Signatures are those of [analyzer.Failure.Items]. A record may have none.
	Signatures []string `json:"signatures,omitempty"`
}

// variantSeparator stands between a workflow and its variant in [Run.Workflow].
const variantSeparator = "?"

// NewRun returns the stored form of run, without its jobs.
func NewRun(run *ci.Run) Run {
	workflow := run.Workflow
	if run.Variant != "" {
		workflow += variantSeparator + run.Variant
	}
	return Run{
		ID:         run.ID,
		Workflow:   workflow,
		URL:        run.URL,
		Started:    run.Started,
		Ended:      cmp.Or(run.Ended, time.Now().UTC()),
		Branch:     run.Branch,
		Tree:       run.Tree,
		Origin:     run.Origin,
		IsProposed: run.IsProposed,
		Fork:       run.Fork,
		Passed:     run.Conclusion == ci.Passed,
		IsRerun:    run.Attempt > 1,
	}
}

// NewJob returns the stored form of job. Its failures are nil if its log was not read.
func NewJob(job *ci.Job, failures []report.Failure) Job {
	stored := Job{
		Name:         job.Name,
		URL:          job.URL,
		Runner:       job.Runner,
		Passed:       job.Conclusion == ci.Passed,
		BaseCommit:   job.BaseCommit,
		SkippedSteps: job.SkippedSteps,
	}
	for _, failure := range failures {
		stored.Failures = append(stored.Failures, summarizeFailure(failure))
	}
	return stored
}

func summarizeFailure(failure report.Failure) Failure {
	summary := Failure{Fingerprint: failure.Fingerprint, Count: failure.Count, Generic: failure.Generic}
	for _, item := range failure.Items {
		summary.Signatures = append(summary.Signatures, item.Signature)
	}
	if failure.IsUnmasked {
		failure = failure.WithholdText()
	}
	summary.Headline = failure.Headline
	summary.Tests = failure.Tests
	return summary
}

// isComparableWith reports whether two runs have the same jobs. Runs of a branch must
// also have the same parameters, which can select other tests or other code.
func (r *Run) isComparableWith(other *Run) bool {
	if r.Workflow == other.Workflow {
		return true
	}
	workflow, _, _ := strings.Cut(r.Workflow, variantSeparator)
	otherWorkflow, _, _ := strings.Cut(other.Workflow, variantSeparator)
	return workflow == otherWorkflow && (r.IsProposed || other.IsProposed)
}

// lacksSignatures reports whether a record has a failure that cannot be compared item by item.
func (r *Run) lacksSignatures() bool {
	for _, job := range r.Jobs {
		for _, failure := range job.Failures {
			if !failure.Generic && failure.Signatures == nil {
				return true
			}
		}
	}
	return false
}

// RanStep reports whether j is the job that ref points to, and ran its step.
func (j *Job) RanStep(ref report.JobRef) bool {
	return IsSameJob(j.Name, ref.Name) && !slices.Contains(j.SkippedSteps, ref.Step)
}

// IsSameJob reports whether two job names are equal apart from a shard number, since
// tests move between shards.
func IsSameJob(a, b string) bool { return a == b || MaskShardNumber(a) == MaskShardNumber(b) }

var (
	shardNumberPattern = regexp.MustCompile(
		`(?i)\d+ ?(?:/|of) ?\d+|(?:shard|chunk|split|part|group|batch|slice)\W{0,2}\d+|\d[\d.]*`)
	maskedJobNames memo.Map[string]
)

// MaskShardNumber replaces the shard number in a job's name by "#". A bare number is
// a shard's if it is below 8, and otherwise a version.
func MaskShardNumber(jobName string) string {
	masked, _ := maskedJobNames.Get(jobName, func() (string, error) {
		return shardNumberPattern.ReplaceAllStringFunc(jobName, func(number string) string {
			isBareNumber := strings.Trim(number, "0123456789.") == ""
			if isBareNumber && (len(number) > 1 || number >= "8") {
				return number
			}
			return "#"
		}), nil
	})
	return masked
}
