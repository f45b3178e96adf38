package extract

import (
	"errors"
	"slices"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer"
	"example.com/culprit/analyzer/format"
)

// TimeoutErrorType is the error type of a job or step that exceeded its time limit.
const TimeoutErrorType = "timeout"

// infrastructureErrorTypes has the stop reasons that are infrastructure failures.
var infrastructureErrorTypes = map[ci.StopReason]string{
	ci.TimedOut:       TimeoutErrorType,
	ci.RunnerLost:     "runner lost",
	ci.NoRunner:       "no runner",
	ci.BillingRefused: "billing",
}

// addStatusFailure puts the service's own reason first, and ensures that a failed
// job has a failure even if its log shows none.
func (e *Extractor) addStatusFailure(job *ci.Job, failures []report.Failure, logErr error) []report.Failure {
	switch {
	case job.Stop.Reason == ci.ScriptError:
		// The preceding steps passed, so only a tool's own report of a failure outranks the message.
		isIncomplete := slices.ContainsFunc(failures, func(f report.Failure) bool { return f.Incomplete })
		failures = slices.DeleteFunc(failures, func(f report.Failure) bool {
			return f.Kind == format.Other || f.Kind == format.Infrastructure
		})
		if len(failures) > 0 {
			failures[0].Incomplete = isIncomplete
			return failures
		}
		return []report.Failure{e.newStopFailure(job, nil)}
	case job.Stop.Reason.IsCause() && len(failures) > 0 && failures[0].Generic:
		return slices.Concat([]report.Failure{e.newStopFailure(job, &failures[0])}, failures[1:])
	case job.Stop.Reason.IsCause():
		return slices.Insert(failures, 0, e.newStopFailure(job, nil))
	case job.Conclusion == ci.Failed && len(failures) == 0:
		return []report.Failure{newPlaceholderFailure(job, logErr)}
	}
	return failures
}

// newStopFailure takes its excerpt from lastOutput, if that is not nil, to show where the job hung.
func (e *Extractor) newStopFailure(job *ci.Job, lastOutput *report.Failure) report.Failure {
	stop := newSyntheticFailure(e.Redactor.Redact(job.Stop.Message))
	if errorType, ok := infrastructureErrorTypes[job.Stop.Reason]; ok {
		stop.Kind = format.Infrastructure
		stop.ErrorType = errorType
	}
	if lastOutput != nil {
		stop.HeadlineLine = lastOutput.HeadlineLine
		stop.Lines = lastOutput.Lines
		stop.Excerpt = lastOutput.Excerpt
		stop.Time = lastOutput.Time
		stop.Items = lastOutput.Items
		stop.Incomplete = lastOutput.Incomplete
	}
	failure := newFailure(job, stop)
	failure.StopReason = job.Stop.Reason
	failure.IsUnmasked = lastOutput != nil && lastOutput.IsUnmasked
	return failure
}

func newPlaceholderFailure(job *ci.Job, logErr error) report.Failure {
	reason := "the log shows no error"
	if withRemedy, ok := errors.AsType[*ci.RemedyError](logErr); ok {
		reason = withRemedy.Err.Error()
	} else if logErr != nil {
		reason = logErr.Error()
	}
	failure := newFailure(job, newSyntheticFailure(report.PlaceholderPrefix+reason))
	failure.IsPlaceholder = true
	return failure
}

// newSyntheticFailure returns a failure that no log line shows.
func newSyntheticFailure(headline string) analyzer.Failure {
	return analyzer.Failure{
		Kind:        format.Other,
		Headline:    headline,
		Fingerprint: analyzer.Fingerprint(headline),
		Count:       1,
		Generic:     true,
	}
}
