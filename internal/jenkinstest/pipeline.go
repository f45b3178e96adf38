package jenkinstest

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strconv"
)

// A Stage has steps, or stages that run in parallel. With neither it was skipped.
type Stage struct {
	Name     string
	Steps    []Step
	Parallel []Stage
	// Result is Failure or Aborted if an error propagated out of the stage, and otherwise empty.
	Result string
	// Running means that the stage has not ended. It must be the last one.
	Running bool
}

// A Step is a shell script, unless it has a Name or a Downstream build.
type Step struct {
	Name, Output string
	// Result is empty for a step that passed.
	Result     string
	Downstream *Build
	// FailedAttemptOutput, if not empty, puts the step in a retry block whose first attempt printed this and failed.
	FailedAttemptOutput string
}

// iconColors maps each result to its representation in the flow graph.
var iconColors = map[string]string{Success: "blue", Unstable: "yellow", Failure: "red", Aborted: "aborted"}

// listStepBuilds returns the downstream builds of b's steps.
func (b *Build) listStepBuilds() []*Build {
	var builds []*Build
	for _, stage := range b.Stages {
		steps := slices.Clone(stage.Steps)
		for _, branch := range stage.Parallel {
			steps = append(steps, branch.Steps...)
		}
		for _, step := range steps {
			if step.Downstream != nil {
				builds = append(builds, step.Downstream)
			}
		}
	}
	return builds
}

// A flowGraph holds a Pipeline's nodes and their output. Each add method returns the ID
// of the last node that it added.
type flowGraph struct {
	nodes       []object
	consoleHTML string
	// stepLogs is keyed by node ID, and stageStartIDs by stage name.
	stepLogs, stageStartIDs map[string]string
}

func (b *Build) newFlowGraph() *flowGraph {
	g := &flowGraph{stepLogs: map[string]string{}, stageStartIDs: map[string]string{}}
	if b.Stages == nil {
		return g
	}
	lastID := g.addNode("FlowStart", "Start of Pipeline", Success)
	for _, stage := range b.Stages {
		lastID = g.addStage(stage, lastID)
	}
	// Jenkins traverses the graph from its end, so the nodes are not in the order of their IDs.
	slices.Reverse(g.nodes)
	return g
}

func (g *flowGraph) addNode(kind, name, result string, parentIDs ...string) string {
	id := strconv.Itoa(len(g.nodes) + 2)
	g.nodes = append(g.nodes, object{
		"_class":      "org.jenkinsci.plugins.workflow.cps.nodes." + kind + "Node",
		"id":          id,
		"displayName": name,
		"iconColor":   iconColors[cmp.Or(result, Success)],
		"parents":     parentIDs,
	})
	return id
}

func (g *flowGraph) addStage(stage Stage, lastID string) string {
	lastID = g.addNode("StepStart", "Stage : Start", Success, lastID)
	lastID = g.addNode("StepStart", stage.Name, Success, lastID)
	g.stageStartIDs[stage.Name] = lastID
	g.consoleHTML += "[Pipeline] stage\n[Pipeline] { (" + html.EscapeString(stage.Name) + ")\n"
	for _, step := range stage.Steps {
		lastID = g.addStep(step, lastID)
	}
	if stage.Parallel != nil {
		lastID = g.addParallelBlock(stage, lastID)
	} else if stage.Steps == nil {
		lastID = g.addNode("StepAtom", "Get contextual object from internal APIs", Success, lastID)
	}
	if stage.Running {
		return lastID
	}
	g.consoleHTML += "[Pipeline] }\n[Pipeline] // stage\n"
	lastID = g.addNode("StepEnd", "Stage : Body : End", stage.Result, lastID)
	return g.addNode("StepEnd", "Stage : End", stage.Result, lastID)
}

func (g *flowGraph) addParallelBlock(stage Stage, lastID string) string {
	forkID := g.addNode("StepStart", "Execute in parallel : Start", Success, lastID)
	var branchEndIDs []string
	for _, branch := range stage.Parallel {
		lastID = g.addNode("StepStart", "Branch: "+branch.Name, Success, forkID)
		lastID = g.addStage(branch, lastID)
		branchEndIDs = append(branchEndIDs, g.addNode("StepEnd", "Execute in parallel : Body : End", branch.Result, lastID))
	}
	return g.addNode("StepEnd", "Execute in parallel : End", stage.Result, branchEndIDs...)
}

func (g *flowGraph) addStep(step Step, lastID string) string {
	if downstream := step.Downstream; downstream != nil {
		link := fmt.Sprintf("<a href='%s%s' class='model-link'>a renamed build</a>", pathPrefix, downstream.getPath())
		g.consoleHTML += fmt.Sprintf("[Pipeline] build\nStarting building: %s\nBuild %[1]s completed: %s\n", link, downstream.Result)
		return g.addNode("StepAtom", "Building "+downstream.Job, step.Result, lastID)
	}
	if step.FailedAttemptOutput != "" {
		return g.addRetryBlock(step, lastID)
	}
	id := g.addNode("StepAtom", cmp.Or(step.Name, "Shell Script"), step.Result, lastID)
	g.stepLogs[id] = step.Output
	g.consoleHTML += "[Pipeline] sh\n" + html.EscapeString(step.Output)
	return id
}

func (g *flowGraph) addRetryBlock(step Step, lastID string) string {
	const name = "Retry the body up to N times"
	lastID = g.addNode("StepStart", name+" : Start", Success, lastID)
	for _, attempt := range []Step{{Output: step.FailedAttemptOutput, Result: Failure}, {Output: step.Output}} {
		lastID = g.addNode("StepStart", name+" : Body : Start", Success, lastID)
		lastID = g.addStep(attempt, lastID)
		lastID = g.addNode("StepEnd", name+" : Body : End", attempt.Result, lastID)
	}
	return g.addNode("StepEnd", name+" : End", Success, lastID)
}
