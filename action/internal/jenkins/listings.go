package jenkins

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/culprit/action/internal/ci"
)

// maxOtherBranches bounds the jobs of a multibranch project whose last builds are listed.
const maxOtherBranches = 100

const (
	// recentBuildCount is how many of a job's builds are listed for one verdict, and
	// scopeBuildCount how many for a replay or a history update.
	recentBuildCount = 50
	scopeBuildCount  = 300
)

// listBuilds returns each selected build once, newest first.
func (p *Provider) listBuilds(ctx context.Context, filter ci.RunFilter) ([]*build, error) {
	if filter.SameWorkflowAs == nil {
		return p.listScopeBuilds(ctx)
	}
	reference := p.getTracedBuild(filter.SameWorkflowAs)
	ref := reference.getRef()
	source := reference.getSource()
	isMultibranch := source.branchJobPath != ""
	listOwnBuilds := func() ([]*build, error) { return p.listJobBuilds(ctx, ref.jobPath) }
	listBranchBuilds := func() ([]*build, error) { return p.listLastBranchBuilds(ctx, ref.getParentPath(), filter.Cutoff) }
	listTargetBuilds := func() ([]*build, error) {
		target := cmp.Or(filter.IncludeBranch, source.target)
		return p.listJobBuilds(ctx, ref.getBranchJobPath(target))
	}
	listers := []func() ([]*build, error){listOwnBuilds}
	if isMultibranch {
		listers = append(listers, listBranchBuilds)
	}
	if isMultibranch && source.isPullRequest {
		listers = append(listers, listTargetBuilds)
	}

	listings := make([][]*build, len(listers))
	var group errgroup.Group
	for i, list := range listers {
		group.Go(func() error {
			var err error
			listings[i], err = list()
			if errors.Is(err, errNotFound) {
				return nil // The target need not have a job.
			}
			return err
		})
	}
	err := group.Wait()
	return sortBuilds(slices.Concat(listings...)), err
}

// sortBuilds sorts newest first, and removes duplicates.
func sortBuilds(builds []*build) []*build {
	slices.SortStableFunc(builds, func(a, b *build) int {
		return cmp.Or(cmp.Compare(b.Timestamp, a.Timestamp), strings.Compare(a.getID(), b.getID()))
	})
	return slices.CompactFunc(builds, func(a, b *build) bool { return a.getID() == b.getID() })
}

func (p *Provider) listJobBuilds(ctx context.Context, jobPath string) ([]*build, error) {
	maxCount := recentBuildCount
	if p.scopeBuilds != nil {
		maxCount = scopeBuildCount
	}
	return p.listings.Get(jobPath, func() ([]*build, error) { return p.client.listBuilds(ctx, jobPath, maxCount) })
}

func (p *Provider) listScopeBuilds(ctx context.Context) ([]*build, error) {
	jobs, err := p.client.listJobs(ctx, p.scope)
	if err != nil {
		return nil, err
	}
	p.scopeBuilds = []*build{}
	for _, job := range jobs {
		builds, err := p.listJobBuilds(ctx, job.URL)
		if err != nil {
			return nil, err
		}
		p.scopeBuilds = append(p.scopeBuilds, builds...)
	}
	p.scopeBuilds = sortBuilds(p.scopeBuilds)
	return p.scopeBuilds, nil
}

// listLastBranchBuilds returns the last build of each of a multibranch project's jobs that
// had ended by cutoff, unless that is zero.
func (p *Provider) listLastBranchBuilds(ctx context.Context, projectPath string, cutoff time.Time) ([]*build, error) {
	if p.scopeBuilds == nil {
		return p.listings.Get("branches of "+projectPath, func() ([]*build, error) {
			return p.client.listLastBuilds(ctx, projectPath, maxOtherBranches)
		})
	}
	var builds []*build
	isSeen := map[string]bool{}
	for _, b := range p.scopeBuilds {
		ref := b.getRef()
		hadEnded := !b.Building && (cutoff.IsZero() || !b.getEndTime().After(cutoff))
		if ref.getParentPath() == projectPath && hadEnded && !isSeen[ref.jobPath] {
			isSeen[ref.jobPath] = true
			builds = append(builds, b)
		}
	}
	return builds, nil
}
