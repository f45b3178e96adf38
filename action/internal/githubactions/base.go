package githubactions

import (
	"cmp"
	"context"
	"errors"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/diff"
	"example.com/culprit/internal/quota"
)

// FindBase derives the target and the commit beneath the change from the run's event.
func (p *Provider) FindBase(ctx context.Context, run ci.Run) (ci.Base, error) {
	pull, err := p.host.FindPullRequest(ctx, run.Pull)
	if errors.Is(err, quota.ErrReserve) {
		return ci.Base{}, err
	}
	// Without permission to read pull requests, the default branch serves.
	pull = cmp.Or(pull, &ci.PullRequest{})
	base := ci.Base{Branch: pull.BaseBranch, PullNumber: pull.Number, IsTip: true}
	if base.Branch == "" {
		if base.Branch, err = p.getDefaultBranch(ctx); err != nil {
			return ci.Base{}, err
		}
	}
	if run.Merge.Head == run.Head {
		base.Commit = run.Merge.Base
	}
	base.ListAncestors = func(ctx context.Context) ([]string, error) { return p.host.ListAncestors(ctx, base.Commit) }
	base.ReadDiff = func(ctx context.Context, _ *ci.Run) (diff.Diff, error) {
		_, change, err := p.host.Compare(ctx, cmp.Or(base.Commit, base.Branch), run.Head)
		return change, err
	}

	queueGroups := queueBranchPattern.FindStringSubmatch(run.Branch)
	switch {
	case run.IsQueued && queueGroups != nil:
		base.Branch = queueGroups[1]
		base.Commit = queueGroups[3]
		if pull.HeadRepositoryID == run.Pull.HeadRepositoryID {
			base.SourceBranch = pull.HeadBranch
		}
	case run.IsOnBranch(base.Branch):
		base.ReadDiff = func(ctx context.Context, nearest *ci.Run) (diff.Diff, error) {
			if nearest == nil {
				return diff.Diff{}, nil
			}
			_, change, err := p.host.Compare(ctx, nearest.Head, run.Head)
			return change, err
		}
	case !run.IsProposed:
		// A push tests the branch as it is, not merged.
		var change diff.Diff
		base.IsTip = false
		base.Commit, change, err = p.host.Compare(ctx, base.Branch, run.Head)
		base.ReadDiff = func(context.Context, *ci.Run) (diff.Diff, error) { return change, err }
	case pull.Head == run.Head:
		base.ReadDiff = func(ctx context.Context, _ *ci.Run) (diff.Diff, error) {
			return p.host.GetPullRequestDiff(ctx, pull.Number)
		}
	}
	return base, nil
}
