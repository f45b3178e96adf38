package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/diff"
	"example.com/culprit/action/internal/extract"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/internal/quota"
)

// Reading earlier runs takes at most maxRequests. The pull request, the diff and the
// listings take up to seven more.
const (
	maxRequests = 18
	minRequests = 4
	// sharedRequests is divided between the failed run's logs and the earlier runs.
	sharedRequests = 24
	collectTimeout = time.Minute
)

// A Comparison is what is known around a failed run. The zero Comparison is a log alone.
type Comparison struct {
	// Run is the failed run, without its jobs.
	Run Run
	// Target is the branch that the change is proposed for, or was pushed to.
	Target string
	// PullNumber is 0 if the run has no pull request.
	PullNumber int
	// Base has the runs of the commit beneath the change and of its ancestors, nearest first.
	Base []Run
	// IsBaseBehind is true if commits between Base and the change have no result.
	IsBaseBehind bool
	// Others has the workflow's other runs, oldest first, those of Base included.
	Others []Run
	// IsIncomplete is true if a part of the history could not be read, so that the
	// absence of a failure from it proves nothing.
	IsIncomplete bool
	Diff         diff.Diff
}

// A Collector gathers the [Comparison] for one failed run.
type Collector struct {
	Provider  ci.Provider
	Extractor *extract.Extractor
	Baselines *Baselines
	// Saved are the runs of the history file.
	Saved []Run
	// Cutoff, unless zero, hides the runs that ended later.
	Cutoff time.Time
}

// A collection is the state of one call to Collect.
type collection struct {
	*Collector
	reader runReader
	run    *ci.Run
	// failedJobs has the first job of each cause, and then all their others.
	failedJobs []report.JobRef
	saved      map[string]Run
	// remainingRequests is the budget that selection plans with.
	remainingRequests int
	result            Comparison
}

// Collect returns what could be read, with an error that describes what could not.
func (c *Collector) Collect(ctx context.Context, run *ci.Run, jobs []ci.Job, r *report.Report) (Comparison, error) {
	ctx, cancel := context.WithTimeout(quota.WithPriority(ctx, quota.History), collectTimeout)
	defer cancel()
	state := &collection{
		Collector:         c,
		reader:            runReader{provider: c.Provider, extractor: c.Extractor, counterparts: jobs},
		run:               run,
		failedJobs:        orderFailedJobs(r.Failures),
		saved:             map[string]Run{},
		remainingRequests: min(maxRequests, max(minRequests, sharedRequests-r.CountJobs())),
		result:            Comparison{Run: NewRun(run), Diff: diff.Diff{IsIncomplete: true}},
	}
	state.result.Run.Ended = cmp.Or(c.Cutoff, state.result.Run.Ended)
	for _, saved := range c.Saved {
		if !run.IsDownstream && saved.isComparableWith(&state.result.Run) {
			state.saved[saved.ID] = saved
		}
	}

	base, baseErr := c.Provider.FindBase(ctx, *run)
	state.result.Target = base.Branch
	state.result.PullNumber = base.PullNumber
	diffErr, historyErr := error(nil), baseErr
	if base.Branch != "" {
		diffErr, historyErr = state.readRuns(ctx, &base)
		diffErr = cmp.Or(diffErr, baseErr)
	}
	state.normalize(base.SourceBranch)

	var errs []error
	if diffErr != nil {
		errs = append(errs, fmt.Errorf("the diff was not read, so some verdicts are unknown: %w", diffErr))
	}
	if historyErr != nil {
		state.result.IsIncomplete = true
		errs = append(errs, fmt.Errorf("the history was not read in full, so some verdicts are unknown: %w", historyErr))
	}
	return state.result, errors.Join(errs...)
}

func orderFailedJobs(failures []report.Failure) []report.JobRef {
	var first, others []report.JobRef
	for _, failure := range failures {
		first = append(first, failure.Jobs[0])
		others = append(others, failure.Jobs[1:]...)
	}
	return append(first, others...)
}

func (c *collection) readRuns(ctx context.Context, base *ci.Base) (diffErr, historyErr error) {
	listed, historyErr := c.listComparableRuns(ctx)
	var ancestors []ci.Run
	if historyErr == nil {
		ancestors, historyErr = c.findAncestorRuns(ctx, base, listed)
	}
	diffErr = c.readDiff(ctx, base, ancestors)
	if historyErr != nil {
		return diffErr, historyErr
	}

	ctx = quota.WithRequestLimit(ctx, maxRequests)
	decided := slices.DeleteFunc(listed, func(run ci.Run) bool { return !run.IsDecided() || isAfterCutoff(run.Ended, c.Cutoff) })
	for _, run := range decided {
		if run.Fork == "" || c.isOwnBranch(&run) {
			c.result.Others = append(c.result.Others, NewRun(&run))
		}
	}
	historyErr = c.readBase(ctx, ancestors)
	if historyErr == nil {
		historyErr = c.readFailedSample(ctx, decided)
	}
	if historyErr == nil {
		historyErr = c.readPassedRuns(ctx, decided)
	}
	if errors.Is(historyErr, quota.ErrRequestLimit) {
		historyErr = nil
	}
	return diffErr, historyErr
}

func (c *collection) listComparableRuns(ctx context.Context) ([]ci.Run, error) {
	var runs []ci.Run
	filter := ci.RunFilter{SameWorkflowAs: c.run, IncludeBranch: c.result.Target, Cutoff: c.Cutoff}
	filter.Counterparts = c.reader.counterparts
	for run, err := range c.Provider.ListRuns(ctx, filter) {
		if err != nil {
			return nil, err
		}
		if run.ID != c.run.ID && c.result.Run.isComparableWith(new(NewRun(&run))) {
			runs = append(runs, run)
		}
	}
	return runs, nil
}

func (c *collection) readDiff(ctx context.Context, base *ci.Base, ancestors []ci.Run) error {
	if base.ReadDiff == nil {
		return nil
	}
	var nearest *ci.Run
	if len(ancestors) > 0 {
		nearest = &ancestors[0]
	}
	change, err := base.ReadDiff(ctx, nearest)
	change.IsIncomplete = change.IsIncomplete || err != nil
	c.result.Diff = change
	return err
}

// readRun returns a run with its jobs and at most maxLogs logs, and the requests that this took.
func (c *collection) readRun(ctx context.Context, run *ci.Run, maxLogs int) (Run, int, error) {
	if c.isSaved(run) && c.saved[run.ID].Jobs != nil {
		return c.saved[run.ID], 0, nil
	}
	requestCount := run.Cost.ListJobs
	stored, err := c.reader.readRun(ctx, run, func(failedJobs []ci.Job) ([]ci.Job, extract.BaselineOpener) {
		selected := c.selectCounterparts(failedJobs)
		if run.Cost.OpenLog > 0 {
			selected = selected[:min(len(selected), max(maxLogs, 0))]
		}
		requestCount += len(selected) * run.Cost.OpenLog
		return selected, c.Baselines.Open
	})
	return stored, requestCount, err
}

// isSaved reports whether the history file makes reading run again unnecessary.
func (c *collection) isSaved(run *ci.Run) bool {
	saved, exists := c.saved[run.ID]
	return exists && !saved.lacksSignatures()
}

// selectCounterparts returns the jobs that also failed in the collected run, in the order of its causes.
func (c *collection) selectCounterparts(jobs []ci.Job) []ci.Job {
	names := newNameRedactor(c.Extractor.Redactor)
	var selected []ci.Job
	isSelected := make([]bool, len(jobs))
	for _, ref := range c.failedJobs {
		for i, job := range jobs {
			stored := Job{Name: names.redactName(job.Name), SkippedSteps: job.SkippedSteps}
			if !isSelected[i] && stored.RanStep(ref) {
				isSelected[i] = true
				selected = append(selected, job)
			}
		}
	}
	return selected
}

// normalize adds the saved runs, applies the cutoff, and makes names comparable.
func (c *collection) normalize(sourceBranch string) {
	result := &c.result
	isHidden := func(run Run) bool { return run.ID == c.run.ID || isAfterCutoff(run.Ended, c.Cutoff) }
	result.Others = MergeRuns(result.Base, result.Others, slices.Collect(maps.Values(c.saved)))
	result.Others = slices.DeleteFunc(result.Others, isHidden)
	result.Base = slices.DeleteFunc(result.Base, isHidden)

	names := newNameRedactor(c.Extractor.Redactor)
	result.Run = names.redactRun(result.Run)
	result.Target = names.redactName(result.Target)
	for i, run := range result.Base {
		result.Base[i] = names.redactRun(run)
	}
	for i, run := range result.Others {
		result.Others[i] = names.redactRun(run)
	}
	result.mergeBranchAliases(names.redactName(sourceBranch))
}

// mergeBranchAliases gives the runs of a pull request and of its source branch one
// Branch, so that neither counts as a run without the other's change. A Tree of the
// form HEAD+BASE relates a pull request to a branch that was built at HEAD.
func (c *Comparison) mergeBranchAliases(sourceBranch string) {
	pullsByHead := map[string]string{}
	for _, run := range append(slices.Clip(c.Others), c.Run) {
		head, _, _ := strings.Cut(run.Tree, "+")
		if run.IsProposed && run.Fork == "" && head != "" {
			pullsByHead[head] = run.Branch
		}
	}
	aliases := map[string]string{}
	for _, run := range c.Others {
		if pull := pullsByHead[run.Tree]; pull != "" && !run.IsProposed && aliases[run.Branch] != c.Run.Branch {
			aliases[run.Branch] = pull
		}
	}
	if sourceBranch != "" {
		aliases[sourceBranch] = c.Run.Branch
	}
	delete(aliases, c.Target)
	for i, run := range c.Others {
		if alias := aliases[run.Branch]; alias != "" && run.Fork == "" {
			c.Others[i].Branch = alias
		}
	}
}
