// Package jenkins is the [ci.Provider] for Jenkins. A run is a build, and its jobs are its
// stages, matrix cells and downstream builds.
package jenkins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/memo"
)

// A Provider reads the builds beneath one URL. It caches what it reads, so it serves one
// build, replay or history update. The caller must call Close.
type Provider struct {
	client *Client
	// scope is the path of the job or folder that ListRuns covers by default.
	scope string
	// openHost returns an error if a repository is not on the configured code host.
	openHost func(ci.Repository) (ci.CodeHost, error)

	// builds maps the ID of each returned run to its *tracedBuild.
	builds sync.Map
	// nodes maps the key of each job that was returned for a report to its *jobNode.
	nodes sync.Map
	// scopeBuilds are all builds of the scope, newest first, once they have been listed.
	scopeBuilds []*build
	listings    memo.Map[[]*build]
	suites      memo.Map[[]testSuite]
	logs        logCache
}

// A tracedBuild is a build with the code that it tested.
type tracedBuild struct {
	*build
	source buildSource
}

// NewProvider makes no request.
func NewProvider(client *Client, scope URL, openHost func(ci.Repository) (ci.CodeHost, error)) *Provider {
	return &Provider{client: client, scope: scope.jobPath, openHost: openHost, logs: logCache{client: client}}
}

// Close deletes the downloaded logs.
func (p *Provider) Close() { p.logs.close() }

// GetRun accepts a run's ID or [URL.Path]. It does not wait for a build that is still running.
func (p *Provider) GetRun(ctx context.Context, id string) (ci.Run, error) {
	path := id[:strings.LastIndexByte(id, '/')+1]
	b, err := p.client.getBuild(ctx, parseBuildRef(path))
	if err != nil {
		return ci.Run{}, err
	}
	source, err := p.traceSource(ctx, b)
	p.builds.Store(b.getID(), &tracedBuild{build: b, source: source})
	return p.convertBuild(b, source), err
}

// convertBuild also registers b for getTracedBuild. It does not replace a source that GetRun has traced.
func (p *Provider) convertBuild(b *build, source buildSource) ci.Run {
	ref := b.getRef()
	run := ci.Run{
		ID:            b.getID(),
		Name:          fmt.Sprintf("%s #%d", ref.getProjectName(), b.Number),
		URL:           p.client.rootURL + ref.getPath(),
		Workflow:      b.getWorkflowName(),
		Variant:       b.hashParameters(),
		StatusKey:     ref.getProjectName(),
		Number:        int64(b.Number),
		Attempt:       1,
		Conclusion:    convertResult(b.Result),
		Created:       b.getStartTime(),
		Started:       b.getStartTime(),
		Ended:         b.getEndTime(),
		Repository:    b.findRepository(source),
		Branch:        cmp.Or(source.branch, b.getWorkflowName()),
		DefaultBranch: source.target,
		Head:          source.commit,
		Tree:          source.getTree(),
		Fork:          source.fork,
		IsProposed:    source.isPullRequest,
		IsDownstream:  len(b.listUpstreams()) > 0,
	}
	if !source.isPullRequest {
		// Jenkins does not state a project's default branch, so each branch is its own target.
		run.DefaultBranch = run.Branch
	}
	if source.pull.repository.Name != "" {
		run.Pull.Number = source.pull.number
	}
	p.builds.LoadOrStore(run.ID, &tracedBuild{build: b, source: source})
	return run
}

// getTracedBuild returns the build of a run that convertBuild has returned.
func (p *Provider) getTracedBuild(run *ci.Run) *tracedBuild {
	traced, _ := p.builds.Load(run.ID)
	return traced.(*tracedBuild)
}

// convertResult also applies to a running build, which has a result once its post block starts.
func convertResult(result string) ci.Conclusion {
	switch result {
	case "":
		return ci.Running
	case resultSuccess:
		return ci.Passed
	case resultFailure, resultUnstable:
		return ci.Failed
	case resultAborted:
		return ci.Cancelled
	}
	return ci.Skipped
}

// ListJobs returns a build's stages, its matrix cells and the jobs of its downstream builds.
func (p *Provider) ListJobs(ctx context.Context, run ci.Run, filter ci.JobFilter) ([]ci.Job, error) {
	traced := p.getTracedBuild(&run)
	walker := &buildWalker{provider: p, isNested: run.IsDownstream}
	walker.shouldFollow = func(child buildLink) bool { return child.Result != resultSuccess || traced.Result == resultSuccess }
	if len(filter.Counterparts) > 0 {
		counterparts := p.findNodes(filter.Counterparts)
		walker.shouldFollow = func(child buildLink) bool { return leadsToCounterpart(child, counterparts) }
	}
	nodes := walker.walkBuild(ctx, traced.build, nil)

	var jobs []ci.Job
	for i := range nodes {
		node := &nodes[i]
		node.ID = int64(traced.Number)
		node.Workflow = traced.source.workflow
		if !filter.IsEvidence {
			p.nodes.Store(getJobKey(&node.Job), node)
			if node.build != nil && node.build != traced.build {
				node.Downstream = new(p.convertBuild(node.build, node.build.getSource()))
			}
		}
		jobs = append(jobs, node.Job)
	}
	return jobs, errors.Join(walker.errs...)
}

func getJobKey(job *ci.Job) string { return job.URL + " " + job.Name }

// findNodes returns the nodes of jobs that ListJobs has returned.
func (p *Provider) findNodes(jobs []ci.Job) []*jobNode {
	var nodes []*jobNode
	for i := range jobs {
		if node, exists := p.nodes.Load(getJobKey(&jobs[i])); exists {
			nodes = append(nodes, node.(*jobNode))
		}
	}
	return nodes
}

// leadsToCounterpart reports whether child is a build of a job on the path to one of counterparts.
func leadsToCounterpart(child buildLink, counterparts []*jobNode) bool {
	ref := parseBuildRef(child.URL)
	return slices.ContainsFunc(counterparts, func(node *jobNode) bool {
		nodeRef := node.build.getRef()
		// A passed freestyle build has no stages, so the result in its link is sufficient.
		if nodeRef.jobPath == ref.jobPath && !node.build.isPipeline() && child.Result == resultSuccess {
			return false
		}
		isOtherBranch := node.build.getSource().branchJobPath != "" && nodeRef.getParentPath() == ref.getParentPath()
		return isOtherBranch || slices.Contains(node.ancestry, ref.getProjectName())
	})
}
