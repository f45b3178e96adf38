package jenkins

import (
	"cmp"
	"context"
	"iter"

	"example.com/culprit/action/internal/ci"
)

// ListRuns yields completed builds. For a workflow these are those of its job, of the
// included branch's job, and the last of each other branch.
func (p *Provider) ListRuns(ctx context.Context, filter ci.RunFilter) iter.Seq2[ci.Run, error] {
	return func(yield func(ci.Run, error) bool) {
		builds, err := p.listBuilds(ctx, filter)
		if err != nil {
			yield(ci.Run{}, err)
			return
		}
		isDecided := map[buildRef]bool{}
		for _, b := range builds {
			isDecided[b.getRef()] = !b.Building && (b.Result == resultSuccess || isFailed(b.Result))
		}
		for _, b := range builds {
			if b.Building {
				continue
			}
			run := p.convertListedBuild(b, filter)
			// A change set starts at the previous build, which must have passed or failed.
			if isDecided[newBuildRef(b.getRef().jobPath, b.Number-1)] {
				run.Origin = b.getOrigin(run.URL)
			}
			if !yield(run, nil) {
				return
			}
		}
	}
}

func (p *Provider) convertListedBuild(b *build, filter ci.RunFilter) ci.Run {
	if filter.SameWorkflowAs == nil {
		return p.convertBuild(b, b.getSource())
	}
	reference := p.getTracedBuild(filter.SameWorkflowAs)
	target := cmp.Or(filter.IncludeBranch, reference.source.target)
	run := p.convertBuild(b, inferSource(b, reference, target))
	run.Workflow = filter.SameWorkflowAs.Workflow
	run.Cost.ListJobs = estimateRequests(b, reference.build, p.findNodes(filter.Counterparts))
	return run
}
