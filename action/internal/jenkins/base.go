package jenkins

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/diff"
)

// unknownTarget is the Branch of a base whose target could not be read. It is not a valid branch name, so no run matches it.
const unknownTarget = "the target"

var errNoCommit = errors.New("build does not state the tested commit of its pull request")

// FindBase returns, for a branch, its previous builds and change set. For a pull request
// it returns the commit that was merged into, or else the merge base.
func (p *Provider) FindBase(ctx context.Context, run ci.Run) (ci.Base, error) {
	traced := p.getTracedBuild(&run)
	source := traced.source
	if !source.isPullRequest {
		return ci.Base{Branch: run.Branch, IsTip: true, ReadDiff: traced.readChangeSet}, nil
	}

	base := ci.Base{Branch: cmp.Or(source.target, unknownTarget), IsTip: source.isMerged}
	if source.isMerged {
		base.Commit = source.baseCommit
	}
	host, pull, err := p.findPullRequest(ctx, &run)
	if err != nil {
		return base, err
	}
	base.Branch = cmp.Or(source.target, pull.BaseBranch, unknownTarget)
	base.PullNumber = pull.Number
	if source.fork == "" {
		// Jenkins stops building the branch once it has a pull request, so they may share no commit.
		base.SourceBranch = pull.HeadBranch
	}
	base.ReadDiff = func(ctx context.Context, _ *ci.Run) (diff.Diff, error) {
		if pull.Head == source.commit {
			return host.GetPullRequestDiff(ctx, pull.Number)
		}
		_, change, err := compareWithTarget(ctx, host, pull, &source)
		return change, err
	}
	if !source.isMerged {
		// The head was built unmerged, without the target's commits since the merge base.
		base.Commit, _, err = compareWithTarget(ctx, host, pull, &source)
	}
	return base, err
}

func (p *Provider) findPullRequest(ctx context.Context, run *ci.Run) (ci.CodeHost, *ci.PullRequest, error) {
	if run.Pull.Number == 0 {
		return nil, nil, errors.New("build belongs to no GitHub pull request")
	}
	host, err := p.openHost(run.Repository)
	if err != nil {
		return nil, nil, err
	}
	pull, err := host.FindPullRequest(ctx, run.Pull)
	if err != nil {
		return nil, nil, fmt.Errorf("%w; check GITHUB_TOKEN", err)
	}
	return host, pull, nil
}

// compareWithTarget returns the merge base of the built commit and its target, and the diff from there.
func compareWithTarget(
	ctx context.Context, host ci.CodeHost, pull *ci.PullRequest, source *buildSource,
) (string, diff.Diff, error) {
	if source.commit == "" {
		return "", diff.Diff{}, errNoCommit
	}
	// The target's current tip would contain the change once that is merged.
	target := cmp.Or(source.baseCommit, pull.BaseCommit, pull.BaseBranch)
	mergeBase, change, err := host.Compare(ctx, target, source.commit)
	if mergeBase == source.commit {
		return "", diff.Diff{}, fmt.Errorf("target %s already contains commit %.7s", target, source.commit)
	}
	return mergeBase, change, err
}

// readChangeSet returns the paths changed since the previous build. The diff is incomplete
// unless that build is nearest, and has passed or failed.
func (t *tracedBuild) readChangeSet(_ context.Context, nearest *ci.Run) (diff.Diff, error) {
	var change diff.Diff
	if nearest != nil && t.source.commit != "" {
		change.IsIncomplete = nearest.Number != int64(t.Number-1) || !nearest.IsDecided()
	}
	for _, path := range t.listChangedPaths() {
		change.Files = append(change.Files, diff.File{Path: path})
	}
	return change, nil
}
