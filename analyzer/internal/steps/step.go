// Package steps reduces a log of any size to the few steps that may have failed, and each of
// those to a bounded number of parsed lines.
package steps

import (
	"strings"

	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/internal/logscan"
)

// An Outcome is the result of a step according to the log.
type Outcome uint8

// The outcomes of a step.
const (
	// Unknown is a step without an outcome line, or a log without steps.
	Unknown Outcome = iota
	Passed
	Canceled
	Failed
)

// A Step is the part of a job that has one outcome.
type Step struct {
	Title string
	// Script is the start of the shell script that the step ran, if it ran one.
	Script  []string
	Outcome Outcome
	// Cleanup marks a step that follows the job's work.
	Cleanup bool
	// Resumed marks a script that ran and failed after an earlier step had failed. The earlier
	// step was then usually allowed to fail.
	Resumed bool
	// LaterStepCount counts the steps that ran after this one, other than to clean up.
	LaterStepCount int
	// Lines are the lines that the sampler kept, in order.
	Lines []Line
	// Findings are in the order of their first line, and index into Lines.
	Findings []format.Finding
	// DroppedCounts counts, by template, the keyword lines that are not among Lines.
	DroppedCounts map[TemplateHash]int
	// Dropped records the lines that are not among Lines.
	Dropped DroppedLines
	// ContributesToFailure marks a step that failed, or whose result a failed step propagates.
	ContributesToFailure bool
}

// CountDroppedBefore returns the number of lines that the sampler dropped between Lines[index-1] and Lines[index].
func (s *Step) CountDroppedBefore(index int) int {
	return s.Lines[index].Ordinal - s.Lines[index-1].Ordinal - 1
}

// A Line is a line of a step, without CI markup or wrapper prefixes.
type Line struct {
	// Number is the line's number in the log, from 1.
	Number int
	// Ordinal counts the step's lines before this one, kept or not.
	Ordinal int
	Role    logscan.Role
	Text    string
	// RawText is Text with its wrapper prefixes and its Overflow, before any redaction.
	RawText string
	// Overflow is the end of a long line, which is neither parsed nor shown.
	Overflow string
	// Truncated is set when the end of the line is not even in Overflow.
	Truncated bool
	// Source is the wrapper's prefix, which identifies each of several interleaved programs.
	Source    string
	Timestamp string
	Template  TemplateHash
	// InBaseline marks a line that a passing run also printed.
	InBaseline bool
	*Context
}

// A Context is the stage and command that were running when a line was printed.
type Context struct {
	Stage string
	// Command is the last one that the shell echoed.
	Command string
}

// IsBlank reports whether the line has only white space.
func (l *Line) IsBlank() bool { return strings.TrimSpace(l.Text) == "" }
