package jenkins

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"

	"example.com/culprit/action/internal/ci"
)

// A consoleSummary is what Jenkins itself printed in a console.
type consoleSummary struct {
	// runner is empty unless the build ran on exactly one agent.
	runner           string
	isTimedOut       bool
	hasStartedBuilds bool
	// errorMessages are those of error steps, in the order of their failure.
	errorMessages []string
}

// errorMessagePattern matches the build's error, and those of other parallel branches.
var errorMessagePattern = regexp.MustCompile(`(?:(ERROR):|Also: +hudson\.AbortException:) (.+)`)

func summarizeConsole(ctx context.Context, open ci.Opener) (consoleSummary, error) {
	var summary consoleSummary
	log, err := open(ctx)
	if err != nil {
		return summary, err
	}
	defer log.Close()
	runners := map[string]bool{}
	hasEnded := false
	err = forEachLine(log, func(line []byte) {
		switch {
		case startsWith(line, "Running on "):
			_, rest, _ := strings.Cut(string(line), "Running on ")
			if runner, _, ok := strings.Cut(rest, " in "); ok && len(runners) < 2 {
				runners[runner] = true
				summary.runner = runner
			}
		case isTimeoutLine(line):
			summary.isTimedOut = true
		case startsWith(line, "Starting building: "):
			summary.hasStartedBuilds = true
		case startsWith(line, pipelineEnd):
			hasEnded = true
		case hasEnded:
			summary.addErrorMessage(line)
		}
	})
	if len(runners) != 1 {
		summary.runner = ""
	}
	return summary, err
}

// addErrorMessage ignores a line without a message, and the message of a failed shell step.
func (s *consoleSummary) addErrorMessage(line []byte) {
	groups := errorMessagePattern.FindSubmatch(line)
	if groups == nil || bytes.HasPrefix(groups[2], []byte("script returned exit code")) {
		return
	}
	index := len(s.errorMessages)
	isFirstFailure := groups[1] != nil
	if isFirstFailure {
		index = 0
	}
	s.errorMessages = slices.Insert(s.errorMessages, index, strings.TrimSpace(string(groups[2])))
}
