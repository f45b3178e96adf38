package jenkins

import (
	"cmp"
	"slices"

	"example.com/culprit/action/internal/ci"
)

// attachStops sets the reason for each node that a timeout or an error step ended. The nodes
// start with those of failedStages.
func attachStops(nodes []jobNode, failedStages []*stage, summary consoleSummary) {
	messages := matchErrorMessages(failedStages, summary.errorMessages)
	hasAbortedStage := slices.ContainsFunc(failedStages, func(s *stage) bool { return s.result == resultAborted })
	for i := range nodes {
		node := &nodes[i]
		if !node.isCause() {
			continue
		}
		// A timeout that was caught or retried did not end the build.
		wasStopped := node.build.Result == resultAborted || !node.build.isPipeline()
		if hasAbortedStage {
			wasStopped = failedStages[i].result == resultAborted
		}
		switch {
		case wasStopped && summary.isTimedOut && node.build.Result != resultUnstable:
			node.Stop = ci.Stop{Reason: ci.TimedOut, Message: ci.TimeoutMessage}
			node.Log = excludeLines(node.Log, func() lineFilter { return isTimeoutLine })
		case i < len(failedStages) && failedStages[i].endsWithErrorStep():
			// The console of a stage that failed alone has the message, once the build has ended.
			if node.hasStepLogs || node.build.Building {
				node.Stop = ci.Stop{Reason: ci.ScriptError, Message: cmp.Or(messages[failedStages[i]], "An error step failed the stage")}
			}
		}
	}
}

// matchErrorMessages assigns the messages at the console's end to the stages that an error
// step ended, in the order in which those failed. Jenkins may print only the first, and
// prints none that was caught. With more messages than stages, none is assigned.
func matchErrorMessages(failedStages []*stage, messages []string) map[*stage]string {
	stages := slices.DeleteFunc(slices.Clone(failedStages), func(s *stage) bool {
		return !s.hasUncaughtError || !s.endsWithErrorStep()
	})
	if len(messages) > len(stages) {
		return nil
	}
	getFailureOrder := func(s *stage) int { return s.steps[s.findWorstStep()].getNumber() }
	slices.SortFunc(stages, func(a, b *stage) int { return getFailureOrder(a) - getFailureOrder(b) })
	matched := map[*stage]string{}
	for i, message := range messages {
		matched[stages[i]] = message
	}
	return matched
}
