package jenkins

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
)

// postActionsStage is the stage that a Declarative Pipeline's own post block runs in.
const postActionsStage = "Declarative: Post Actions"

// errorStepName is the display name of an error step, which prints nothing to its own log.
const errorStepName = "Error signal"

// A flowNode is a step of a Pipeline, or the start or end of a block. Every Pipeline
// lists them, whereas wfapi needs a plugin and misattributes the steps of parallel stages.
type flowNode struct {
	Class                      string `json:"_class"`
	ID, DisplayName, IconColor string
	Parents                    []string
}

// resultsByIconColor has the icon colors of nodes that did not pass.
var resultsByIconColor = map[string]string{"red": resultFailure, "yellow": resultUnstable, "aborted": resultAborted}

// A stage is a named part of a Pipeline, or a branch of a parallel step.
type stage struct {
	name  string
	start flowNode
	// steps are its own, not those of the stages within it.
	steps []flowNode
	// result is one of the results of a build.
	result     string
	isParallel bool
	// wasRetried is true when steps failed in it, and then passed. They are omitted.
	wasRetried bool

	// branch is the name of the parallel branch that it runs in.
	branch   string
	outer    *stage
	hasEnded bool
	// hasUncaughtError is true if an error propagated out of it.
	hasUncaughtError bool
	// hasFailedChild is true if its error propagated from a nested stage.
	hasFailedChild bool
}

// A block is a block step that encloses a node.
type block struct {
	start flowNode
	outer *block
	stage *stage
}

func (c *Client) getStages(ctx context.Context, ref buildRef) ([]*stage, error) {
	var graph struct{ Actions []struct{ Nodes []flowNode } }
	if err := c.getJSON(ctx, ref.getPath(), "actions[nodes[id,displayName,iconColor,parents]]", &graph); err != nil {
		return nil, err
	}
	var nodes []flowNode
	for _, action := range graph.Actions {
		nodes = append(nodes, action.Nodes...)
	}
	return buildStages(nodes), nil
}

// buildStages returns the stages that ran a step, in the order that they began.
func buildStages(nodes []flowNode) []*stage {
	slices.SortFunc(nodes, func(a, b flowNode) int { return cmp.Compare(a.getNumber(), b.getNumber()) })
	var stages []*stage
	root := &block{stage: &stage{}}
	enclosingBlocks := map[string]*block{}
	for _, n := range nodes {
		current := root
		if len(n.Parents) > 0 {
			current = cmp.Or(enclosingBlocks[n.Parents[0]], root)
		}
		switch {
		case strings.HasSuffix(n.Class, "StartNode"):
			current = current.enterBlock(n)
			if current.stage != current.outer.stage {
				stages = append(stages, current.stage)
			}
		case strings.HasSuffix(n.Class, "EndNode") && current != root:
			if current.stage != current.outer.stage {
				current.stage.recordEnd(n.getResult())
			}
			if n.endsPassedRetry() {
				stages = current.stage.dropRetriedFailures(current.start, stages)
			}
			current = current.outer
		// Declarative runs this one step in the stages that it skips.
		case !strings.HasPrefix(n.DisplayName, "Get contextual object"):
			current.stage.steps = append(current.stage.steps, n)
			if n.getResult() == resultUnstable {
				current.stage.raiseResult(resultUnstable)
			}
		}
		enclosingBlocks[n.ID] = current
	}
	for _, s := range stages {
		// A stage's own post block runs before the stage ends.
		if !s.hasEnded && len(s.steps) > 0 {
			s.raiseResult(s.steps[s.findWorstStep()].getResult())
		}
	}
	return slices.DeleteFunc(stages, func(s *stage) bool { return len(s.steps) == 0 })
}

func (b *block) enterBlock(n flowNode) *block {
	inner := &block{start: n, outer: b, stage: b.stage}
	branch, isBranch := strings.CutPrefix(n.DisplayName, "Branch: ")
	outer := b.stage
	switch {
	case b.start.DisplayName == "Stage : Start":
		inner.stage = &stage{name: n.DisplayName, start: n, result: resultSuccess, outer: outer, branch: outer.branch}
		inner.stage.isParallel = outer.isParallel
		if outer.branch != "" && outer.branch != n.DisplayName {
			inner.stage.name += " (" + strings.TrimPrefix(outer.branch, "Matrix - ") + ")"
		}
	case isBranch:
		inner.stage = &stage{name: branch, start: n, result: resultSuccess, outer: outer, branch: branch, isParallel: true}
	}
	// catchError and warnError mark their start with the result that they give the stage.
	inner.stage.raiseResult(n.getResult())
	return inner
}

// recordEnd takes the result of the stage's end node, which excludes errors that were caught or retried.
func (s *stage) recordEnd(result string) {
	s.hasEnded = true
	s.hasUncaughtError = result != resultSuccess
	if result != resultSuccess && (s.hasFailedChild || len(s.steps) > 0) {
		s.outer.hasFailedChild = true
	}
	if !s.hasFailedChild {
		s.raiseResult(result)
	}
}

// dropRetriedFailures removes the steps and stages that failed within a retry that passed.
func (s *stage) dropRetriedFailures(retry flowNode, stages []*stage) []*stage {
	stepCount := len(s.steps)
	s.steps = slices.DeleteFunc(s.steps, func(step flowNode) bool {
		return step.getNumber() > retry.getNumber() && step.getResult() == resultFailure
	})
	s.wasRetried = s.wasRetried || len(s.steps) < stepCount
	s.hasFailedChild = false
	return slices.DeleteFunc(stages, func(inner *stage) bool {
		return inner.start.getNumber() > retry.getNumber() && inner.result == resultFailure && inner.isWithin(s)
	})
}

func (s *stage) isWithin(outer *stage) bool {
	return s.outer != nil && (s.outer == outer || s.outer.isWithin(outer))
}

func (s *stage) raiseResult(result string) {
	if getSeverity(result) > getSeverity(s.result) {
		s.result = result
	}
}

func getSeverity(result string) int {
	return slices.Index([]string{resultSuccess, resultAborted, resultUnstable, resultFailure}, result)
}

// findWorstStep returns the index of the last of the steps with the worst result.
func (s *stage) findWorstStep() int {
	worst := 0
	for i, step := range s.steps {
		if getSeverity(step.getResult()) >= getSeverity(s.steps[worst].getResult()) {
			worst = i
		}
	}
	return worst
}

func (s *stage) endsWithErrorStep() bool {
	return s.steps[s.findWorstStep()].DisplayName == errorStepName
}

// startsBuilds reports whether the stage has a build step, and no other that failed with output.
func (s *stage) startsBuilds() bool {
	isBuildStep := func(n flowNode) bool { return strings.HasPrefix(n.DisplayName, "Building ") }
	return slices.ContainsFunc(s.steps, isBuildStep) && !slices.ContainsFunc(s.steps, func(n flowNode) bool {
		return n.getResult() == resultFailure && !isBuildStep(n) && n.DisplayName != errorStepName
	})
}

// endsPassedRetry reports whether an end node closes a retry step that passed, as opposed to one attempt.
func (n *flowNode) endsPassedRetry() bool {
	isRetryEnd := strings.HasPrefix(n.DisplayName, "Retry the body") && !strings.Contains(n.DisplayName, " : Body : ")
	return isRetryEnd && n.getResult() == resultSuccess
}

func (n *flowNode) getNumber() int {
	number, _ := strconv.Atoi(n.ID)
	return number
}

func (n *flowNode) getResult() string {
	return cmp.Or(resultsByIconColor[strings.TrimSuffix(n.IconColor, "_anime")], resultSuccess)
}
