package jenkins

import (
	"cmp"
	"context"
	"fmt"
)

// maxUpstreams bounds the upstream builds that are read to find a pull request.
const maxUpstreams = 8

// traceSource returns what a build tested. One that names no pull request tested that of
// the builds that started it, if they have one. The source is valid despite an error.
func (p *Provider) traceSource(ctx context.Context, b *build) (buildSource, error) {
	source := b.getSource()
	source.workflow = b.getWorkflowName()
	for range maxUpstreams {
		upstreams := b.listUpstreams()
		if len(upstreams) == 0 || (source.isPullRequest && source.commit != "") {
			break
		}
		upstream, err := p.client.getBuild(ctx, upstreams[0])
		if err != nil {
			return source, fmt.Errorf("find the pull request of an upstream build: %w", err)
		}
		if upstreamSource := upstream.getSource(); upstreamSource.isPullRequest {
			source = upstreamSource
			source.workflow = upstream.getWorkflowName()
		}
		b = upstream
	}
	if !source.isPullRequest || source.branchJobPath == "" {
		return source, nil
	}

	// CHANGE_URL is derived from the job's objectUrl.
	var job struct{ Actions []struct{ ObjectURL string } }
	if err := p.client.getJSON(ctx, source.branchJobPath, "actions[objectUrl]", &job); err != nil {
		return source, fmt.Errorf("read the pull request URL of %s%s: %w", p.client.rootURL, source.branchJobPath, err)
	}
	for _, action := range job.Actions {
		source.pull = cmp.Or(source.pull, parsePullURL(action.ObjectURL))
	}
	return source, nil
}

// inferSource returns what b tested. A downstream build tested the code of its upstream
// build, which its own checkout need not show.
func inferSource(b *build, reference *tracedBuild, target string) buildSource {
	source := b.getSource()
	upstreams := b.listUpstreams()
	if source.isPullRequest || len(upstreams) == 0 {
		return source
	}
	upstreamPath := upstreams[0].jobPath
	referenceJob := buildRef{jobPath: reference.source.branchJobPath}
	isReferenceTraced := reference.source.isPullRequest && !reference.getSource().isPullRequest
	isStartedByTarget := referenceJob.jobPath != "" && upstreamPath == referenceJob.getBranchJobPath(target)
	switch {
	case isStartedByTarget && len(reference.listUpstreams()) > 0:
		return buildSource{branch: target}
	case pullJobPattern.MatchString(upstreamPath) || isReferenceTraced:
		// It may have tested any pull request.
		return buildSource{branch: upstreamPath, fork: unknownFork}
	}
	source.commit = ""
	return source
}
