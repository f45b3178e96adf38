package ci

import (
	"context"
	"io"
	"iter"
	"strings"
	"time"
)

// An Opener starts a download or opens a file. It may be called repeatedly.
type Opener func(ctx context.Context) (io.ReadCloser, error)

// A ReportSource yields a job's JUnit XML reports with their names. An error concerns
// one report, and does not end the sequence.
type ReportSource func(ctx context.Context) iter.Seq2[TestReport, error]

// A TestReport is valid until the next one is yielded.
type TestReport struct {
	Name    string
	Content io.Reader
}

// A Job is a unit of work within a run: a job, a stage or a matrix cell.
type Job struct {
	// ID distinguishes it from the jobs of other runs.
	ID       int64
	Name     string
	Workflow string
	URL      string
	Runner   string

	Conclusion Conclusion
	// Started and Ended are zero if unknown.
	Started, Ended time.Time
	// FailedSteps are the steps that failed or were stopped, in order.
	FailedSteps []Step
	// SkippedSteps are the names of the steps that did not run.
	SkippedSteps []string
	Stop         Stop
	// BaseCommit is what a pull request was merged into, if the service states it.
	BaseCommit string
	// Downstream is the run that the job belongs to, if the listed run only started that one.
	Downstream *Run

	// IsSelf marks the job that culprit is a step of. Its Conclusion is that of its earlier steps.
	IsSelf bool
	// IsContainer marks a job that failed only through other jobs, and is no cause itself.
	IsContainer bool
	// ReachedTests is true if the job is known to have continued to its tests, so
	// that no infrastructure error ended it.
	ReachedTests bool

	// Log is nil if the job has none.
	Log Opener
	// Reports is nil if the job has no test reports. Their text is never masked.
	Reports ReportSource
	// IsUnmasked marks a Log whose secrets the service has not masked.
	IsUnmasked bool
	// Console, which may be nil, is the masked log. Unmasked text may be quoted in
	// public only if Console contains it too.
	Console Opener
}

// A Step is a part of a job.
type Step struct {
	Name string
	URL  string
	// Started is zero if unknown.
	Started time.Time
}

// A Stop explains why something other than a failing command ended a job.
type Stop struct {
	Reason StopReason
	// Message is the headline for a reason that is a cause.
	Message string
}

// A StopReason classifies a [Stop].
type StopReason int

// The reasons from TimedOut on are causes of failure.
const (
	NotStopped StopReason = iota
	// FailFast is a cancellation after another job's failure.
	FailFast
	// RunCancelled is a cancellation by a person or by a newer run.
	RunCancelled
	// UnexplainedCancellation may be either of those.
	UnexplainedCancellation

	TimedOut
	RunnerLost
	NoRunner
	// BillingRefused is a job that was not started because of the account's payments.
	BillingRefused
	// ScriptError is an explicit error step, whose message is not in the job's log.
	ScriptError
	// OtherStop is any other reason that the service states.
	OtherStop
)

// TimeoutMessage opens the Message of a job that timed out.
const TimeoutMessage = "The job exceeded its time limit"

// IsCause reports whether the reason explains a failure.
func (r StopReason) IsCause() bool { return r >= TimedOut }

// TrimMatrixSuffix returns a job's name without its matrix values: "test" for "test (3.12)".
func TrimMatrixSuffix(jobName string) string {
	family, _, _ := strings.Cut(jobName, " (")
	return family
}

// Family is the name that the jobs of one matrix share.
func (j *Job) Family() string { return TrimMatrixSuffix(j.Name) }

// FailureTime is when the first failed step started, or zero. An earlier error was
// in a step that is allowed to fail.
func (j *Job) FailureTime() time.Time {
	if len(j.FailedSteps) == 0 {
		return time.Time{}
	}
	return j.FailedSteps[0].Started
}

// NewFailingOpener returns an Opener that always returns err.
func NewFailingOpener(err error) Opener {
	return func(context.Context) (io.ReadCloser, error) { return nil, err }
}
