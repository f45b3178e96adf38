package steps

import (
	"io"
	"slices"
	"strings"
	"time"

	"example.com/culprit/analyzer/internal/logscan"
)

const (
	// failedStepsAtEachEnd is the number of first and of last failed steps that are kept.
	failedStepsAtEachEnd = 2
	// MaxFailedSteps is the number of failed steps that are analyzed.
	MaxFailedSteps = 2 * failedStepsAtEachEnd
	// maxUndeterminedSteps bounds the steps without an outcome that are kept.
	maxUndeterminedSteps = 3
	maxScriptLines       = 40
	// maxErrorDistance is the maximum number of lines after an error annotation for an action to count as failed.
	maxErrorDistance = 30
)

// CollectAndParse calls [CollectFailedSteps] and then [Parse].
func CollectAndParse(log io.Reader, knownFailed bool) ([]*Step, error) {
	steps, _, err := CollectFailedSteps(log, knownFailed, time.Time{})
	Parse(steps, nil)
	return steps, err
}

// CollectFailedSteps streams log and returns the steps that failed. If there are none, it
// returns those that were canceled or may have failed, and with knownFailed the last step.
// Steps that failed before since were allowed to fail, and are returned only if no other step
// failed. omittedCount is the number of failed steps beyond MaxFailedSteps. On a read error,
// the steps read so far are returned too.
func CollectFailedSteps(log io.Reader, knownFailed bool, since time.Time) (steps []*Step, omittedCount int, err error) {
	c := &collector{context: &Context{}, since: since}
	c.openStep(logscan.Action, "")
	scanner := logscan.NewScanner(log)
	for scanner.Scan() {
		c.readLine(scanner.Line())
	}
	// Nothing shows that the last step ended, so it may have failed.
	c.current.canFailSilently = c.current.canFailSilently || !c.current.Cleanup && c.current.Title != ""
	c.closeStep()
	for _, step := range c.selectSteps(knownFailed) {
		step.LaterStepCount = c.stepCount - step.position
		step.Lines, step.DroppedCounts = step.sampler.finish()
		step.Dropped = step.sampler.dropped
		step.ContributesToFailure = step.ContributesToFailure || step.Outcome == Failed
		step.sampler = nil
		steps = append(steps, &step.Step)
	}
	return steps, c.omittedCount, scanner.Err()
}

// A bufferedStep is a step whose lines are still raw bytes, because most steps are discarded.
type bufferedStep struct {
	Step
	sampler *lineSampler
	// position counts the steps up to this one, other than those that clean up.
	position int
	// canFailSilently marks a step that can fail without an outcome line.
	canFailSilently bool
	hasOutcome      bool
	// linesSinceError counts the lines since the last error annotation. It is -1 before the first.
	linesSinceError int
	// startTimestamp and endTimestamp are those of the step's first and last lines.
	startTimestamp, endTimestamp []byte
}

// precedes reports whether the step ran before a step that started in the second that begins at since.
func (step *bufferedStep) precedes(since time.Time) bool {
	if since.IsZero() {
		return false
	}
	start, startErr := time.Parse(time.RFC3339, string(step.startTimestamp))
	end, endErr := time.Parse(time.RFC3339, string(step.endTimestamp))
	return startErr == nil && endErr == nil && start.Before(since) && end.Before(since.Add(time.Second))
}

type collector struct {
	current   *bufferedStep
	context   *Context
	stepCount int
	jobPassed bool
	// lastLineWasTrace is set if the previous line was the shell's trace of a command other than a setup command.
	lastLineWasTrace bool

	since time.Time

	// allowedFailures are the steps that failed before since.
	failed, allowedFailures, undetermined []*bufferedStep
	// omittedCount counts the steps evicted from failed, and omittedAllowedCount those from allowedFailures.
	omittedCount, omittedAllowedCount int
	// lastPassed is the latest passed step that is not a cleanup step.
	lastPassed   *bufferedStep
	freeSamplers []*lineSampler
}

func (c *collector) readLine(line *logscan.Line) {
	switch line.Role {
	case logscan.Metadata:
	case logscan.Step, logscan.Section, logscan.Action, logscan.Cleanup:
		c.closeStep()
		c.openStep(line.Role, string(line.Text))
	case logscan.Script:
		if len(c.current.Script) < maxScriptLines {
			c.current.Script = append(c.current.Script, string(line.Text))
		}
	case logscan.Stage:
		c.context = &Context{Stage: string(line.Text), Command: c.context.Command}
	case logscan.JobPassed:
		c.jobPassed = true
	case logscan.Passed:
		if !c.current.hasOutcome {
			c.current.Outcome = Passed
			c.current.hasOutcome = true
		}
	case logscan.Failed:
		c.recordOutcome(line, Failed)
	case logscan.Canceled:
		c.recordOutcome(line, Canceled)
	default:
		c.addOutput(line)
	}
	step := c.current
	if line.Timestamp != nil {
		if step.startTimestamp == nil {
			step.startTimestamp = slices.Clone(line.Timestamp)
		}
		step.endTimestamp = append(step.endTimestamp[:0], line.Timestamp...)
	}
}

func (c *collector) recordOutcome(line *logscan.Line, outcome Outcome) {
	step := c.current
	step.Outcome = max(step.Outcome, outcome)
	step.hasOutcome = true
	c.jobPassed = false
	step.sampler.add(line, c.context)
}

func (c *collector) addOutput(line *logscan.Line) {
	blank := len(line.Text) == 0
	if c.current.hasOutcome && line.Role != logscan.Error {
		if blank {
			return
		}
		// Output after an outcome line does not belong to that step.
		c.closeStep()
		c.openStep(logscan.Cleanup, "")
	}
	step := c.current
	afterTraced := c.lastLineWasTrace
	c.lastLineWasTrace = false
	switch {
	case line.Role == logscan.Command:
		command := strings.TrimLeft(string(line.Text), "+$ ")
		if !blank && line.Text[0] == '+' {
			// The shell traces each part of a pipeline separately, so consecutive traces may
			// be incomplete commands.
			c.lastLineWasTrace = !IsSetupCommand(command)
			if afterTraced {
				command = ""
			}
		}
		c.context = &Context{Stage: c.context.Stage, Command: command}
	case line.Role == logscan.Error:
		step.linesSinceError = 0
	case !blank && step.linesSinceError >= 0 && line.Timestamp != nil:
		// The continuation lines of an annotation have no timestamp.
		step.linesSinceError++
	}
	step.sampler.add(line, c.context)
}

func (c *collector) openStep(role logscan.Role, title string) {
	step := &bufferedStep{sampler: &lineSampler{}, canFailSilently: role == logscan.Action, linesSinceError: -1}
	if n := len(c.freeSamplers) - 1; n >= 0 {
		step.sampler = c.freeSamplers[n]
		c.freeSamplers = c.freeSamplers[:n]
	}
	step.Title = title
	step.Cleanup = role == logscan.Cleanup
	if role == logscan.Step {
		step.Script = []string{strings.TrimPrefix(title, "Run ")}
	}
	if !step.Cleanup {
		c.stepCount++
	}
	step.position = c.stepCount
	c.current = step
	c.context = &Context{}
}

// closeStep stores the current step in the list for its outcome, or releases it.
func (c *collector) closeStep() {
	step := c.current
	if !step.hasOutcome && step.Script == nil && step.linesSinceError >= 0 && step.linesSinceError <= maxErrorDistance {
		step.Outcome = Failed
	}
	switch {
	case step.Outcome == Failed && step.precedes(c.since):
		if len(c.allowedFailures) == failedStepsAtEachEnd {
			c.omittedAllowedCount++
		}
		c.allowedFailures = c.appendWithLimit(c.allowedFailures, step, failedStepsAtEachEnd, 0)
	case step.Outcome == Failed:
		if len(c.failed) == 0 && isExitOnlyScript(step.Script) {
			// The script propagates the result of a step that was allowed to fail or has no outcome.
			c.omittedCount = c.omittedAllowedCount
			c.failed = c.allowedFailures
			c.allowedFailures = nil
			if len(c.failed) == 0 {
				c.includePreviousStep()
			}
		}
		// Of the services that mark steps, only GitHub has timestamps and stops at a failure.
		runsCommands := step.Script != nil && !isExitOnlyScript(step.Script)
		step.Resumed = len(c.failed) > 0 && runsCommands && step.startTimestamp != nil
		if len(c.failed) == MaxFailedSteps {
			c.omittedCount++
		}
		c.failed = c.appendWithLimit(c.failed, step, MaxFailedSteps, failedStepsAtEachEnd)
	case step.Cleanup || step.sampler.isEmpty():
		c.releaseSampler(step)
	case step.Outcome == Canceled || step.Outcome == Unknown && step.canFailSilently:
		c.undetermined = c.appendWithLimit(c.undetermined, step, maxUndeterminedSteps, 0)
	default:
		c.releaseSampler(c.lastPassed)
		step.Outcome = Passed
		c.lastPassed = step
	}
}

// includePreviousStep keeps the step before the current one, though it was not marked as failed.
func (c *collector) includePreviousStep() {
	var previous *bufferedStep
	if n := len(c.undetermined) - 1; n >= 0 && c.undetermined[n].position == c.stepCount-1 {
		previous = c.undetermined[n]
		c.undetermined = c.undetermined[:n]
	} else if c.lastPassed != nil && c.lastPassed.position == c.stepCount-1 {
		previous = c.lastPassed
		c.lastPassed = nil
	}
	if previous != nil {
		previous.Outcome = Unknown
		previous.ContributesToFailure = true
		c.failed = append(c.failed, previous)
	}
}

// appendWithLimit appends step to list. If list has limit elements, it first removes list[evictIndex].
func (c *collector) appendWithLimit(list []*bufferedStep, step *bufferedStep, limit, evictIndex int) []*bufferedStep {
	if len(list) == limit {
		c.releaseSampler(list[evictIndex])
		list = slices.Delete(list, evictIndex, evictIndex+1)
	}
	return append(list, step)
}

func (c *collector) releaseSampler(step *bufferedStep) {
	if step != nil {
		step.sampler.reset()
		c.freeSamplers = append(c.freeSamplers, step.sampler)
	}
}

func (c *collector) selectSteps(knownFailed bool) []*bufferedStep {
	if c.jobPassed && !knownFailed {
		return nil
	}
	if len(c.failed) > 0 {
		return c.failed
	}
	if len(c.allowedFailures) > 0 {
		c.undetermined = slices.DeleteFunc(
			c.undetermined,
			func(step *bufferedStep) bool { return step.precedes(c.since) },
		)
		if len(c.undetermined) == 0 {
			c.omittedCount = c.omittedAllowedCount
			return c.allowedFailures
		}
	}
	index := slices.IndexFunc(c.undetermined, func(step *bufferedStep) bool { return step.Outcome == Canceled })
	if index >= 0 {
		return c.undetermined[index : index+1]
	}
	// Once a step fails, only a few that always run can follow it.
	isTooEarly := func(step *bufferedStep) bool { return c.stepCount-step.position >= maxUndeterminedSteps }
	candidates := slices.DeleteFunc(c.undetermined, isTooEarly)
	if !knownFailed || c.lastPassed == nil {
		return candidates
	}
	if len(candidates) == 0 || c.lastPassed.position > candidates[len(candidates)-1].position {
		candidates = append(candidates, c.lastPassed)
	}
	return candidates
}
