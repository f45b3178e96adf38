package verdict

import (
	"slices"
	"time"

	"example.com/culprit/action/internal/history"
)

// stackedPushWindow is how far apart the runs of a stack of branches can start.
const stackedPushWindow = 10 * time.Minute

// A lineage tells which runs cannot have contained the change.
type lineage struct {
	comparison *history.Comparison
	// firstTested is when the first run with the change started.
	firstTested time.Time
	// targetCommits are known to belong to the target branch.
	targetCommits map[string]bool
}

func newLineage(comparison *history.Comparison) lineage {
	l := lineage{comparison: comparison, firstTested: comparison.Run.Started, targetCommits: map[string]bool{}}
	for i := range comparison.Others {
		run := &comparison.Others[i]
		if l.hasChange(run) && run.Started.Before(l.firstTested) {
			l.firstTested = run.Started
		}
		if l.isOnTarget(run) && run.Tree != "" {
			l.targetCommits[run.Tree] = true
		}
	}
	return l
}

func (l *lineage) isOnTarget(run *history.Run) bool {
	return run.Fork == "" && !run.IsProposed && run.Branch == l.comparison.Target
}

// hasChange reports whether run contained the change, or an earlier revision of it.
func (l *lineage) hasChange(run *history.Run) bool {
	failed := &l.comparison.Run
	if l.isOnTarget(failed) {
		return l.isOnTarget(run) && isSameTree(run, failed)
	}
	return run.Fork == failed.Fork && run.Branch == failed.Branch
}

// isUnrelated reports whether run lacks the change and can be trusted, which a fork's cannot.
// A change on the target is in every later run, and a branch may be stacked on this one.
func (l *lineage) isUnrelated(run *history.Run) bool {
	failed := &l.comparison.Run
	switch {
	case run.Fork != "" || l.hasChange(run) || isSameTree(run, failed):
		return false
	case l.isOnTarget(failed):
		return run.Started.Before(l.firstTested)
	case l.isOnTarget(run):
		return true
	}
	i := slices.IndexFunc(run.Jobs, func(job history.Job) bool { return job.BaseCommit != "" })
	if i >= 0 && len(l.targetCommits) > 0 {
		return l.targetCommits[run.Jobs[i].BaseCommit]
	}
	// No log shows what it was merged into. A pass clears nothing by itself.
	return run.Passed || run.Started.Before(l.firstTested.Add(-stackedPushWindow))
}

func isSameTree(a, b *history.Run) bool { return a.Tree != "" && a.Tree == b.Tree }
