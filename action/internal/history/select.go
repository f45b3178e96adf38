package history

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/internal/parallel"
	"example.com/culprit/internal/quota"
)

const (
	maxBaseRuns = 3
	maxBaseLogs = 6
	// maxSampledRuns is for each kind of failed run that may show a flake, a repeat or an outage.
	maxSampledRuns = 3
	maxSampledLogs = 2
	// maxPassedRequests is reserved for the jobs of the target's passed runs.
	maxPassedRequests = 3
)

// findAncestorRuns returns the target's runs of the commit beneath the change and of its
// ancestors, nearest first. Unfinished and cancelled runs count, since some jobs may have ended.
func (c *collection) findAncestorRuns(ctx context.Context, base *ci.Base, listed []ci.Run) ([]ci.Run, error) {
	runs := slices.DeleteFunc(slices.Clone(listed), func(run ci.Run) bool {
		hasChange := run.Head != "" && run.Head == c.run.Head
		return !run.IsOnBranch(base.Branch) || hasChange || run.Conclusion == ci.Skipped
	})
	runs = slices.CompactFunc(runs, func(a, b ci.Run) bool { return a.IsAttemptOf(&b) })
	sliceFrom := func(isNearest func(ci.Run) bool) []ci.Run {
		if i := slices.IndexFunc(runs, isNearest); i >= 0 {
			return runs[i:]
		}
		return nil
	}

	exact := sliceFrom(func(run ci.Run) bool { return base.Commit != "" && run.Head == base.Commit })
	switch {
	case exact != nil || len(runs) == 0:
		return exact, nil
	case base.Commit != "" && base.ListAncestors != nil:
		// In a merge queue, other changes can lie between the target and this one.
		c.result.IsBaseBehind = c.run.IsQueued
		commits, err := base.ListAncestors(ctx)
		return sliceFrom(func(run ci.Run) bool { return slices.Contains(commits, run.Head) }), err
	case base.IsTip:
		c.result.IsBaseBehind = base.Commit != ""
		return sliceFrom(func(run ci.Run) bool { return run.Precedes(c.run) }), nil
	}
	return nil, nil
}

// readBase goes back from the commit beneath the change until each failed job has run.
func (c *collection) readBase(ctx context.Context, ancestors []ci.Run) error {
	pending := slices.Clone(c.failedJobs)
	for _, run := range ancestors[:min(len(ancestors), maxBaseRuns)] {
		stored, requestCount, err := c.readRun(ctx, &run, min(maxBaseLogs, c.remainingRequests-1))
		c.remainingRequests -= requestCount
		c.result.Base = append(c.result.Base, stored)
		if err != nil {
			return err
		}
		jobs := newNameRedactor(c.Extractor.Redactor).redactRun(stored).Jobs
		pending = slices.DeleteFunc(pending, func(ref report.JobRef) bool {
			return slices.ContainsFunc(jobs, func(job Job) bool { return job.RanStep(ref) })
		})
		if len(pending) == 0 || c.remainingRequests < 2 {
			break
		}
		// The job was not skipped there: it had not ended, and might have failed.
		c.result.IsBaseBehind = c.result.IsBaseBehind || !run.IsDecided()
	}
	return nil
}

func (c *collection) isOwnBranch(run *ci.Run) bool { return run.HasSameBranch(c.run) }

func (c *collection) isBase(run *ci.Run) bool {
	return slices.ContainsFunc(c.result.Base, func(base Run) bool { return base.ID == run.ID })
}

// rankFailedRuns returns the failed runs that are likeliest to be evidence, taking in
// turn from this branch's, those that passed on a retry, the target's and all others.
func (c *collection) rankFailedRuns(decided []ci.Run) []*ci.Run {
	passedOnRetry := func(run *ci.Run) bool {
		return run.Tree != "" && slices.ContainsFunc(decided, func(other ci.Run) bool {
			return other.Conclusion == ci.Passed && other.Tree == run.Tree
		})
	}
	isOnTarget := func(run *ci.Run) bool { return run.IsOnBranch(c.result.Target) }
	isAny := func(*ci.Run) bool { return true }

	var candidates, ranked []*ci.Run
	for i := range decided {
		run := &decided[i]
		isTrusted := run.Fork == "" || c.isOwnBranch(run)
		if run.Conclusion == ci.Failed && isTrusted && !c.isBase(run) && !c.isSaved(run) {
			candidates = append(candidates, run)
		}
	}
	for range maxSampledRuns {
		for _, isOfKind := range []func(*ci.Run) bool{c.isOwnBranch, passedOnRetry, isOnTarget, isAny} {
			if i := slices.IndexFunc(candidates, isOfKind); i >= 0 {
				ranked = append(ranked, candidates[i])
				candidates = slices.Delete(candidates, i, i+1)
			}
		}
	}
	return ranked
}

// readFailedSample reads, concurrently, as many of the ranked failed runs as the budget allows.
func (c *collection) readFailedSample(ctx context.Context, decided []ci.Run) error {
	spareRequests := c.remainingRequests - maxPassedRequests
	var sample []*ci.Run
	for _, run := range c.rankFailedRuns(decided) {
		if cost := run.Cost.ListJobs + run.Cost.OpenLog; cost <= spareRequests {
			spareRequests -= cost
			sample = append(sample, run)
		}
	}
	if len(sample) == 0 {
		return nil
	}
	maxLogs := min(maxSampledLogs, 1+spareRequests/len(sample))

	type outcome struct {
		run          Run
		requestCount int
		err          error
	}
	outcomes := parallel.Map(len(sample), sample, func(run *ci.Run) outcome {
		stored, requestCount, err := c.readRun(ctx, run, maxLogs)
		return outcome{stored, requestCount, err}
	})
	var firstErr error
	for _, o := range outcomes {
		c.result.Others = append(c.result.Others, o.run)
		c.remainingRequests -= o.requestCount
		if !errors.Is(o.err, ci.ErrGone) && !errors.Is(o.err, quota.ErrRequestLimit) {
			firstErr = cmp.Or(firstErr, o.err)
		}
	}
	return firstErr
}

// readPassedRuns lists the jobs of the passed runs that a verdict could cite, since a run
// can pass with the job skipped: the target's newest, and those that follow a failure.
func (c *collection) readPassedRuns(ctx context.Context, decided []ci.Run) error {
	if !slices.ContainsFunc(decided, func(run ci.Run) bool { return run.Conclusion == ci.Failed }) {
		return nil
	}
	remainingRequests := min(c.remainingRequests, maxPassedRequests)
	isTargetsNewest := true
	for i := range decided {
		run := &decided[i]
		isOnTarget := run.IsOnBranch(c.result.Target)
		previous := findPreviousRun(decided[i+1:], run)
		followsFailure := previous != nil && previous.Conclusion == ci.Failed
		isRebuild := followsFailure && run.Tree != "" && run.Tree == previous.Tree && run.Fork == ""
		isCitable := isRebuild || (isOnTarget && (isTargetsNewest || followsFailure))
		isTargetsNewest = isTargetsNewest && !isOnTarget
		// A re-run that passed has run what failed before, so its jobs add nothing.
		if !isCitable || run.Conclusion != ci.Passed || run.Attempt > 1 || run.Cost.ListJobs > remainingRequests {
			continue
		}
		stored, requestCount, err := c.readRun(ctx, run, 0)
		if err != nil {
			return err
		}
		remainingRequests -= requestCount
		c.result.Others = append(c.result.Others, stored)
	}
	return nil
}

// findPreviousRun returns the first of older that tested the same workflow and branch as run, or nil.
func findPreviousRun(older []ci.Run, run *ci.Run) *ci.Run {
	for i := range older {
		other := &older[i]
		if other.Workflow == run.Workflow && other.HasSameBranch(run) && other.IsProposed == run.IsProposed {
			return other
		}
	}
	return nil
}
