// Package ci describes runs and jobs in the same terms for every CI service, and
// defines the [Provider] that a service implements. It does no I/O.
package ci

import (
	"context"
	"errors"
	"iter"
	"time"

	"example.com/culprit/action/internal/diff"
)

// A Provider reads one CI service. It holds no selection or verdict policy.
//
// GetRun and ListJobs may return a partial result together with an error, which
// the caller reports as a warning.
type Provider interface {
	// GetRun accepts a [Run.ID], or whatever else the service's users name a run by.
	GetRun(ctx context.Context, id string) (Run, error)
	// ListRuns yields runs newest first. An error ends the sequence.
	ListRuns(ctx context.Context, filter RunFilter) iter.Seq2[Run, error]
	ListJobs(ctx context.Context, run Run, filter JobFilter) ([]Job, error)
	// FindBase returns what the run's change was tested on top of.
	FindBase(ctx context.Context, run Run) (Base, error)
}

// A HeadLister is a Provider that can list everything that tests a pull request's
// head. Without it, only the comment records which of the service's workflows failed.
type HeadLister interface {
	// ListHeadRuns includes trigger if it tests the head, even when there is an error.
	ListHeadRuns(ctx context.Context, trigger Run, pull PullRequest) ([]Run, error)
}

// A Rerunner is a Provider that can run failed jobs again.
type Rerunner interface {
	// CountAttempts returns how many attempts, up to and including run, executed jobs.
	CountAttempts(ctx context.Context, run Run) (int, error)
	RerunFailedJobs(ctx context.Context, run Run) error
}

// An OfflineProvider knows something of the triggering run without the service's API.
type OfflineProvider interface {
	// GetOfflineJob returns a job with a local, unmasked log, or one whose log fails with cause.
	GetOfflineJob(cause error) (Job, bool)
}

// An ArtifactReader is a Provider whose trusted runs can upload files.
type ArtifactReader interface {
	// ListArtifactFiles yields a file from each of the newest artifacts with a name.
	ListArtifactFiles(ctx context.Context, artifactName, fileName string) iter.Seq2[[]byte, error]
}

// A RunFilter selects runs. The zero RunFilter selects all in the provider's scope,
// such as a repository or a directory of jobs.
type RunFilter struct {
	// SameWorkflowAs selects the recent runs of this run's workflow, on any branch.
	SameWorkflowAs *Run
	// IncludeBranch adds this branch's recent runs, if other branches displace them.
	IncludeBranch string
	// Counterparts are the failed jobs of SameWorkflowAs, from which [Run.Cost] is estimated.
	Counterparts []Job
	// Since omits runs created earlier. A provider may ignore it.
	Since time.Time
	// Cutoff omits runs created later. A provider may ignore it.
	Cutoff time.Time
	// FirstAttemptsOnly yields, of each run, only the first attempt that executed jobs.
	FirstAttemptsOnly bool
}

// A JobFilter lets a provider save requests on a run that is only evidence.
type JobFilter struct {
	// IsEvidence omits what only a report needs, such as the reasons for cancellations.
	IsEvidence bool
	// Counterparts, if any, are the jobs of another run whose equivalents are needed.
	Counterparts []Job
}

// A Base is what a run's change was tested on top of.
type Base struct {
	// Branch is the target of the change, or the branch that it was pushed to.
	Branch string
	// SourceBranch is the head branch of the run's pull request, if it is in the same repository.
	SourceBranch string
	// PullNumber is 0 if the run has no pull request.
	PullNumber int
	// Commit is the commit of Branch beneath the change, or empty if that is unknown.
	Commit string
	// IsTip is true if the change was applied to the tip of Branch as it was when
	// the run started, so that earlier runs of Branch tested its ancestors.
	IsTip bool
	// ListAncestors, which may be nil, returns Commit and its nearest ancestors.
	ListAncestors func(ctx context.Context) ([]string, error)
	// ReadDiff, which may be nil, returns the change. nearest is the run of the
	// nearest tested commit beneath it, or nil.
	ReadDiff func(ctx context.Context, nearest *Run) (diff.Diff, error)
}

// ErrGone means that a run or log has expired or was deleted.
var ErrGone = errors.New("no longer available")

// MarkGone returns an error with the message of err that also matches [ErrGone].
func MarkGone(err error) error { return goneError{err} }

type goneError struct{ error }

func (e goneError) Unwrap() []error { return []error{e.error, ErrGone} }

// GetRetryDelay reports whether the request behind err may succeed if it is repeated,
// and the minimum delay before that.
func GetRetryDelay(err error) (delay time.Duration, isRetryable bool) {
	var retryable interface{ RetryDelay() time.Duration }
	if !errors.As(err, &retryable) {
		return 0, false
	}
	return retryable.RetryDelay(), true
}

// A RemedyError is an error with advice on how to avoid it.
type RemedyError struct {
	Err    error
	Remedy string
}

func (e *RemedyError) Error() string { return e.Err.Error() + "; " + e.Remedy }

func (e *RemedyError) Unwrap() error { return e.Err }
