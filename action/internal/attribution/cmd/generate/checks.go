package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// baseline is a check that passed at a range's head, and its result there.
type baseline struct {
	check
	result commandResult
}

// runBaselines sets up the checkout and runs p's checks. It omits the lint checks that fail,
// because older commits often violate the rules of a newer linter.
func (w workspace) runBaselines(ctx context.Context, p project) ([]baseline, error) {
	defer waitForNextSecond(time.Now())
	timeout := time.Duration(p.TimeoutSeconds) * time.Second

	var baselines []baseline
	setup := check{Name: "setup", Command: p.Setup}
	for _, c := range append([]check{setup}, p.Checks...) {
		result, err := w.runCommand(ctx, c.Command, timeout)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		case !result.passed && !c.Lint:
			return nil, fmt.Errorf("%s fails at the head:\n%s", c.Name, getTail(result.output))
		case result.passed && c != setup:
			baselines = append(baselines, baseline{c, result})
		}
	}
	return baselines, nil
}

// runChecks runs each check after the shell command fault, and returns the jobs that fail.
// A check that hangs or floods its output gives no job.
func (w workspace) runChecks(ctx context.Context, baselines []baseline, fault string) ([]job, error) {
	var jobs []job
	for _, b := range baselines {
		script := b.Command
		if fault != "" {
			script = fault + "; " + script
		}
		timeout := 3*b.result.duration + 5*time.Second
		result, err := w.runCommand(ctx, script, timeout)
		switch {
		case errors.Is(err, context.DeadlineExceeded), errors.Is(err, errOutputLimit):
			continue
		case err != nil:
			return nil, fmt.Errorf("%s: %w", b.Name, err)
		case !result.passed && result.output != "":
			jobs = append(jobs, job{Name: b.Name, Command: b.Command, Output: result.output, BaseOutput: b.result.output})
		}
	}
	return jobs, nil
}

// waitForNextSecond returns in a later second than start. Some build caches, such as Python's
// bytecode, would miss an edit that keeps a file's size and modification time in seconds.
func waitForNextSecond(start time.Time) {
	const clockTolerance = 20 * time.Millisecond
	nextSecond := start.Truncate(time.Second).Add(time.Second)
	time.Sleep(time.Until(nextSecond) + clockTolerance)
}

func getTail(output string) string {
	const tailBytes = 500
	return output[max(len(output)-tailBytes, 0):]
}
