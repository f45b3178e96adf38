package githubactions

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/internal/githubapi"
)

const (
	// maxRunPages bounds a listing of a very busy repository.
	maxRunPages = 50
	// maxEarlierAttempts are added for each run, since a listing shows only the latest.
	maxEarlierAttempts = 2
)

// ListRuns yields the runs whose events make them attributable to their branch.
// Earlier attempts are presumed to have failed.
func (p *Provider) ListRuns(ctx context.Context, filter ci.RunFilter) iter.Seq2[ci.Run, error] {
	return func(yield func(ci.Run, error) bool) {
		for source, err := range p.listSources(ctx, filter) {
			var runs []ci.Run
			if err == nil {
				runs, err = p.expandAttempts(ctx, source, filter)
			}
			if err != nil {
				yield(ci.Run{}, fmt.Errorf("list the runs of %s: %w", p.repository.Name, err))
				return
			}
			for _, run := range runs {
				if !yield(run, nil) {
					return
				}
			}
		}
	}
}

func (p *Provider) listSources(ctx context.Context, filter ci.RunFilter) iter.Seq2[*githubapi.Run, error] {
	pages := p.api.ListRuns(ctx, githubapi.RunQuery{})
	if filter.SameWorkflowAs != nil {
		pages = func(yield func([]*githubapi.Run, error) bool) { yield(p.listWorkflowRuns(ctx, filter)) }
	}
	return func(yield func(*githubapi.Run, error) bool) {
		pageCount := 0
		for page, err := range pages {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, source := range page {
				if source.GetCreatedAt().Before(filter.Since) || !yield(source, nil) {
					return
				}
			}
			pageCount++
			if pageCount == maxRunPages {
				return
			}
		}
	}
}

// listWorkflowRuns returns a workflow's newest page, and that of a branch if the first is full.
func (p *Provider) listWorkflowRuns(ctx context.Context, filter ci.RunFilter) ([]*githubapi.Run, error) {
	query := githubapi.RunQuery{WorkflowID: p.getSource(filter.SameWorkflowAs).GetWorkflowID(), CreatedBy: filter.Cutoff}
	listPage := func(query githubapi.RunQuery) ([]*githubapi.Run, error) {
		return p.listings.Get(fmt.Sprint(query), func() ([]*githubapi.Run, error) { return p.api.ListNewestRuns(ctx, query) })
	}
	runs, err := listPage(query)
	if err == nil && len(runs) == githubapi.PageSize && filter.IncludeBranch != "" {
		query.Branch = filter.IncludeBranch
		var branchRuns []*githubapi.Run
		branchRuns, err = listPage(query)
		runs = slices.Concat(runs, branchRuns)
	}
	runs = slices.SortedFunc(slices.Values(runs), func(a, b *githubapi.Run) int {
		return cmp.Or(cmp.Compare(b.GetID(), a.GetID()), b.GetRunAttempt()-a.GetRunAttempt())
	})
	return slices.CompactFunc(runs, func(a, b *githubapi.Run) bool { return a.GetID() == b.GetID() }), err
}

// expandAttempts returns the attempts of a run that filter selects, newest first.
func (p *Provider) expandAttempts(ctx context.Context, latest *githubapi.Run, filter ci.RunFilter) ([]ci.Run, error) {
	sources := []*githubapi.Run{latest}
	switch {
	case filter.FirstAttemptsOnly:
		first, err := p.getFirstExecutedAttempt(ctx, latest)
		if err != nil {
			return nil, err
		}
		sources[0] = first
	case !slices.Contains(attributableEvents, latest.GetEvent()):
		return nil, nil
	default:
		for attempt := latest.GetRunAttempt() - 1; attempt >= max(latest.GetRunAttempt()-maxEarlierAttempts, 1); attempt-- {
			sources = append(sources, presumeFailedAttempt(latest, attempt))
		}
	}

	var defaultBranch string
	if filter.SameWorkflowAs == nil {
		var err error
		if defaultBranch, err = p.getDefaultBranch(ctx); err != nil {
			return nil, err
		}
	}
	var runs []ci.Run
	for _, source := range sources {
		run := p.convertRun(source)
		run.DefaultBranch = cmp.Or(run.DefaultBranch, defaultBranch)
		// A workflow that could not start tested no code.
		if source.GetConclusion() == "startup_failure" {
			run.Conclusion = ci.Skipped
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func (p *Provider) getFirstExecutedAttempt(ctx context.Context, latest *githubapi.Run) (*githubapi.Run, error) {
	for attempt := 1; attempt < latest.GetRunAttempt(); attempt++ {
		run, err := p.api.GetRun(ctx, latest.GetID(), attempt)
		if err != nil || run.GetConclusion() != awaitingApproval {
			return run, err
		}
	}
	return latest, nil
}

func presumeFailedAttempt(latest *githubapi.Run, attempt int) *githubapi.Run {
	earlier := *latest
	earlier.RunAttempt = &attempt
	earlier.Status = new("completed")
	earlier.Conclusion = new("failure")
	earlier.RunStartedAt = latest.CreatedAt
	earlier.UpdatedAt = latest.CreatedAt
	return &earlier
}

// ListHeadRuns returns the runs that test the pull request's head, directly or in the
// same merge group as trigger.
func (p *Provider) ListHeadRuns(ctx context.Context, trigger ci.Run, pull ci.PullRequest) ([]ci.Run, error) {
	// A listing can lag behind the event, or fail, so trigger is added to each.
	listed, err := p.listCommitRuns(ctx, pull.Head)
	runs := slices.DeleteFunc(append(listed, trigger), func(run ci.Run) bool { return !p.testsHead(&run, pull) })
	if trigger.IsQueued && err == nil && !wasPushedSince(&trigger, runs) {
		listed, err = p.listCommitRuns(ctx, trigger.Head)
		runs = append(runs, slices.DeleteFunc(append(listed, trigger), func(run ci.Run) bool { return !run.IsQueued })...)
	}
	// A run that its own conditions skipped does not replace an earlier one.
	isSkipped := func(run ci.Run) bool { return p.getSource(&run).GetConclusion() == "skipped" }
	return slices.DeleteFunc(runs, isSkipped), err
}

func (p *Provider) listCommitRuns(ctx context.Context, commit string) ([]ci.Run, error) {
	var runs []ci.Run
	for page, err := range p.api.ListRuns(ctx, githubapi.RunQuery{HeadSHA: commit, Cache: &p.headRuns}) {
		if err != nil {
			return nil, fmt.Errorf("list the runs of commit %.7s: %w", commit, err)
		}
		for _, source := range page {
			runs = append(runs, p.convertRun(source))
		}
	}
	return runs, nil
}

// testsHead checks more than the commit, which a branch and a fork can share.
func (p *Provider) testsHead(run *ci.Run, pull ci.PullRequest) bool {
	source := p.getSource(run)
	return slices.Contains(headEvents, source.GetEvent()) && run.Head == pull.Head &&
		run.Pull.MatchesBranch(pull) && run.Pull.MatchesTitle(pull, len(listPullNumbers(source)))
}

// wasPushedSince reports whether the head is newer than a merge queue's run. Such a run
// does not name the head that it merged, but that head's own runs precede it.
func wasPushedSince(queued *ci.Run, headRuns []ci.Run) bool {
	precedesQueue := func(run ci.Run) bool { return !run.Created.After(queued.Created) }
	return len(headRuns) > 0 && !slices.ContainsFunc(headRuns, precedesQueue)
}
