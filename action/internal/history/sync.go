package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/extract"
	"example.com/culprit/analyzer/redact"
	"example.com/culprit/internal/quota"
)

const (
	// logRetention is how long GitHub keeps logs by default, and so how far back a first update reads.
	logRetention = 90 * 24 * time.Hour
	// revisitWindow is how far before its last update the next one starts, to find runs
	// that were re-run since, and reactions, which change no comment's time.
	revisitWindow = 7 * 24 * time.Hour
	maxSyncedLogs = 10
	// maxConsecutiveErrors ends an update in which no run can be read.
	maxConsecutiveErrors = 5
)

// GetSyncStart returns the time from which an update at now must read.
func (h *History) GetSyncStart(now time.Time) time.Time {
	if h.Updated.IsZero() {
		return now.Add(-logRetention)
	}
	return h.Updated.Add(-revisitWindow)
}

// A Syncer adds a provider's runs to a history.
type Syncer struct {
	Provider ci.Provider
	// NewExtractor returns the extractor for a run's repository.
	NewExtractor func(ctx context.Context, run *ci.Run) (*extract.Extractor, error)
	// FindOrigin, which may be nil, names what lies between two commits. isAdjacent is
	// true if no run tested a commit between them.
	FindOrigin func(ctx context.Context, from, to string, isAdjacent bool) (ci.Link, error)
	// Warn is told of each run that is left for the next update.
	Warn     func(message string)
	Progress func(done, total int)
}

// Sync adds the runs since a time that h lacks. After an error, h holds what was read.
// isComplete is false if a run was left for the next update.
func (s *Syncer) Sync(ctx context.Context, h *History, since time.Time) (isComplete bool, err error) {
	ctx = quota.WithPriority(ctx, quota.Indexing)
	var listed []ci.Run
	for run, err := range s.Provider.ListRuns(ctx, ci.RunFilter{Since: since}) {
		if err != nil {
			return false, err
		}
		// A fork's run could print anything, and a downstream run is stored with its upstream.
		if run.Fork == "" && !run.IsDownstream {
			listed = append(listed, run)
		}
	}
	baselines := baselineCache{}
	defer baselines.close()
	var added History
	defer h.Merge(&added)

	pending := selectUnsavedRuns(listed, h.Runs)
	errorCount := 0
	isComplete = true
	for done, index := range pending {
		stored, err := s.readRun(ctx, &listed[index], listed[index+1:], baselines)
		switch {
		// A run that was deleted must not block every later update.
		case err == nil || errors.Is(err, ci.ErrGone):
			errorCount = 0
			added.Runs = append(added.Runs, stored)
		case ctx.Err() != nil || errors.Is(err, quota.ErrReserve) || errorCount == maxConsecutiveErrors:
			return false, err
		default:
			errorCount++
			isComplete = false
			s.Warn(fmt.Sprintf("%s is left for the next update: %s", listed[index].URL, redact.New().Redact(err.Error())))
		}
		s.Progress(done+1, len(pending))
	}
	return isComplete, nil
}

// selectUnsavedRuns returns the indexes of the runs worth storing. A pass on another
// branch than the default one is evidence only if the same code also failed.
func selectUnsavedRuns(listed []ci.Run, saved []Run) []int {
	isSaved := map[string]bool{}
	hasFailed := map[string]bool{}
	for _, run := range saved {
		isSaved[run.ID] = true
		hasFailed[run.Tree] = hasFailed[run.Tree] || !run.Passed
	}
	for _, run := range listed {
		hasFailed[run.Tree] = hasFailed[run.Tree] || run.Conclusion == ci.Failed
	}
	var indexes []int
	for i, run := range listed {
		isOnDefault := run.IsOnBranch(cmp.Or(run.DefaultBranch, run.Branch))
		if run.IsDecided() && !isSaved[run.ID] && (isOnDefault || hasFailed[run.Tree]) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// readRun reads the jobs of a failed run, or of a passed one that may have fixed a failure.
func (s *Syncer) readRun(ctx context.Context, run *ci.Run, older []ci.Run, baselines baselineCache) (Run, error) {
	extractor, err := s.NewExtractor(ctx, run)
	if err != nil {
		return Run{}, err
	}
	names := newNameRedactor(extractor.Redactor)
	previous, isAdjacent := findPreviousDecidedRun(older, run)
	followsFailure := previous != nil && previous.Conclusion == ci.Failed
	if run.Conclusion == ci.Passed && !followsFailure {
		return names.redactRun(NewRun(run)), nil
	}

	reader := runReader{provider: s.Provider, extractor: extractor}
	stored, err := reader.readRun(ctx, run, func(failedJobs []ci.Job) ([]ci.Job, extract.BaselineOpener) {
		failedJobs = failedJobs[:min(len(failedJobs), maxSyncedLogs)]
		return failedJobs, baselines.getOpener(ctx, s.Provider, run, failedJobs)
	})
	needsOrigin := followsFailure && s.FindOrigin != nil && run.IsOnBranch(run.DefaultBranch)
	if needsOrigin && (err == nil || errors.Is(err, ci.ErrGone)) {
		stored.Origin, err = s.FindOrigin(ctx, previous.Head, run.Head, isAdjacent)
	}
	return names.redactRun(stored), err
}

// findPreviousDecidedRun skips earlier attempts of run itself. isAdjacent is false if it
// also skipped a run without a result.
func findPreviousDecidedRun(older []ci.Run, run *ci.Run) (previous *ci.Run, isAdjacent bool) {
	isAdjacent = true
	for i := range older {
		other := findPreviousRun(older[i:i+1], run)
		switch {
		case other == nil || other.IsAttemptOf(run):
		case other.IsDecided():
			return other, isAdjacent
		default:
			isAdjacent = false
		}
	}
	return nil, false
}

// A baselineCache shares one baseline among all runs of a workflow's job family.
type baselineCache map[[2]string]*Baselines

func (c baselineCache) getOpener(
	ctx context.Context, provider ci.Provider, run *ci.Run, failedJobs []ci.Job,
) extract.BaselineOpener {
	byFamily := map[string]*Baselines{}
	for _, job := range failedJobs {
		key := [2]string{run.Workflow, job.Family()}
		if c[key] == nil {
			c[key] = NewBaselines(ctx, provider, run, []ci.Job{job}, time.Time{})
		}
		byFamily[job.Family()] = c[key]
	}
	return func(ctx context.Context, job *ci.Job) (extract.Baseline, error) {
		return byFamily[job.Family()].Open(ctx, job)
	}
}

func (c baselineCache) close() {
	for _, baselines := range c {
		baselines.Close()
	}
}
