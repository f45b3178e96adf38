package jenkins

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"example.com/culprit/action/internal/ci"
)

const (
	// maxParallelRequests hides latency without overloading the controller.
	maxParallelRequests = 6
	// maxStageSteps is how many steps of a stage are read, up to the one that failed.
	maxStageSteps = 4
)

// A jobNode is a stage, a matrix cell or a whole build.
type jobNode struct {
	ci.Job
	// build is nil for a downstream build that was not followed.
	build *build
	// ancestry names the projects from the walked build down to this node's.
	ancestry []string
	// hasStepLogs is true if Log is read from single steps, not from the console.
	hasStepLogs bool
}

// isCause reports whether the node failed by itself, not through other nodes.
func (n *jobNode) isCause() bool { return n.Conclusion == ci.Failed && !n.IsContainer }

// A buildWalker divides a build, and those beneath it, into nodes.
type buildWalker struct {
	provider *Provider
	// shouldFollow selects the downstream builds to read.
	shouldFollow func(child buildLink) bool
	// isNested is true if stage names need their project's name as a prefix.
	isNested bool

	mutex sync.Mutex
	errs  []error
}

func (w *buildWalker) addError(err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.errs = append(w.errs, err)
}

func (w *buildWalker) walkBuild(ctx context.Context, b *build, ancestry []string) []jobNode {
	buildNode := w.newBuildNode(b, ancestry)
	var stages []*stage
	if b.isPipeline() {
		var err error
		stages, err = w.provider.client.getStages(ctx, b.getRef())
		if err != nil {
			w.addError(fmt.Errorf("read the stages of %s: %w", buildNode.Name, err))
		}
	}
	var summary consoleSummary
	var consoleErr error
	hasBuildSteps := slices.ContainsFunc(stages, (*stage).startsBuilds)
	if b.Result == resultAborted || (b.isPipeline() && (b.Result != resultSuccess || hasBuildSteps)) {
		// Without the console the build is still reported, and reading its log then gives the warning.
		summary, consoleErr = summarizeConsole(ctx, buildNode.Console)
		buildNode.Runner = cmp.Or(buildNode.Runner, summary.runner)
	}
	if b.Result == resultAborted && !summary.isTimedOut && len(b.Runs)+len(b.SubBuilds) == 0 {
		if consoleErr != nil {
			w.addError(consoleErr)
		}
		return nil
	}

	downstream, worstDownstream := w.walkDownstream(ctx, b, summary, buildNode.ancestry)
	failedStages := filterFailedStages(stages, summary.isTimedOut)
	if b.Result == resultSuccess {
		failedStages = nil
	} else if worstDownstream != "" {
		failedStages = slices.DeleteFunc(failedStages, (*stage).startsBuilds)
	}
	buildNode.IsContainer = len(failedStages) > 0 || !hasOwnFailure(b, worstDownstream, summary)
	nodes := append(w.newStageNodes(buildNode, stages, failedStages), buildNode)
	attachStops(nodes, failedStages, summary)
	w.attachTestReports(nodes, failedStages)
	return append(nodes, downstream...)
}

func (w *buildWalker) newBuildNode(b *build, ancestry []string) jobNode {
	consoleURL := w.provider.client.rootURL + b.getRef().getPath() + "console"
	console := w.provider.logs.newConsoleOpener(b.getRef())
	node := jobNode{
		build:        b,
		ancestry:     append(slices.Clip(ancestry), b.getRef().getProjectName()),
		Name:         b.getWorkflowName(),
		URL:          consoleURL,
		Runner:       b.BuiltOn,
		Conclusion:   convertResult(b.Result),
		FailedSteps:  []ci.Step{{URL: consoleURL}},
		BaseCommit:   b.getSource().baseCommit,
		ReachedTests: b.Result == resultUnstable,
		Log:          console,
		Console:      console,
	}
	if b.Result == resultAborted {
		node.Conclusion = ci.Failed // It timed out, or is the container of builds that may have failed.
	}
	return node
}

// hasOwnFailure reports whether a build without a failed stage has a cause beyond its downstream builds.
func hasOwnFailure(b *build, worstDownstream string, summary consoleSummary) bool {
	if b.Result == resultAborted && !summary.isTimedOut {
		return false
	}
	isMatrix := len(b.Runs) > 0
	isExplained := worstDownstream != "" && (b.Building || isMatrix || getSeverity(b.Result) <= getSeverity(worstDownstream))
	return !isExplained || (b.hasFailedTests() && !isMatrix)
}

// filterFailedStages returns the stages that failed or timed out. Others are aborted when one
// fails fast. The post block is where tests are recorded and culprit runs, not where they fail.
func filterFailedStages(stages []*stage, isTimedOut bool) []*stage {
	return slices.DeleteFunc(slices.Clone(stages), func(s *stage) bool {
		hasFailed := isFailed(s.result) || (s.result == resultAborted && isTimedOut)
		return s.name == postActionsStage || !hasFailed
	})
}

// newStageNodes returns the nodes of failedStages, and then those of the other stages. A stage
// that failed alone gets the whole console, which also shows what earlier stages installed.
// Where stages or retries share the console, each gets the logs of its own steps.
func (w *buildWalker) newStageNodes(buildNode jobNode, stages, failedStages []*stage) []jobNode {
	otherStages := slices.DeleteFunc(slices.Clone(stages), func(s *stage) bool { return slices.Contains(failedStages, s) })
	var nodes []jobNode
	for i, s := range slices.Concat(failedStages, otherStages) {
		node := buildNode
		node.Name = s.name
		if w.isNested || len(buildNode.ancestry) > 1 {
			node.Name = buildNode.Name + " » " + s.name
		}
		node.IsContainer = i >= len(failedStages)
		node.Conclusion = ci.Failed
		if s.result == resultSuccess && s.hasEnded {
			node.Conclusion = ci.Passed
		}
		switch {
		case node.IsContainer:
		case len(failedStages) == 1 && !s.isParallel && !s.wasRetried:
			node.Log = excludeLines(buildNode.Console, func() lineFilter { return newOutsideStageFilter(s.name) })
		default:
			w.attachStepLogs(&node, s)
		}
		node.FailedSteps = []ci.Step{{Name: s.steps[s.findWorstStep()].DisplayName, URL: node.URL}}
		nodes = append(nodes, node)
	}
	return nodes
}

func (w *buildWalker) attachStepLogs(node *jobNode, s *stage) {
	getLogPath := func(step flowNode) string {
		return node.build.getRef().getPath() + "execution/node/" + step.ID + "/log/"
	}
	lastIndex := s.findWorstStep()
	var paths []string
	for _, step := range s.steps[max(0, lastIndex+1-maxStageSteps) : lastIndex+1] {
		paths = append(paths, getLogPath(step)+"logText/progressiveText?start=0")
	}
	node.Log = w.provider.logs.newOpener(paths...)
	node.URL = w.provider.client.rootURL + getLogPath(s.steps[lastIndex])
	node.hasStepLogs = true
}
