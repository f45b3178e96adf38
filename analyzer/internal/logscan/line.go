package logscan

// A Role is the function of a line in a job's log.
type Role uint8

// The roles of a line.
const (
	// Output is what a program printed.
	Output Role = iota
	// Error and Warning are output that a program annotated with that severity.
	Error
	Warning
	// Command is the echo of a shell command that is about to run.
	Command
	// Stage names the part of the job that follows.
	Stage
	// Metadata is output of the CI service itself, such as an environment dump.
	Metadata

	// Step opens a step that runs a script, and will be marked Failed if it fails.
	// The text is its title, which holds the script's first line.
	Step
	// Section opens such a step without showing its script.
	Section
	// Action opens a step that can fail with an Error line alone, or with no mark.
	Action
	// Cleanup opens a step that runs after the job's work.
	Cleanup
	// Script is a line of the script that the step will run.
	Script

	// Passed, Failed and Canceled are the outcome of the open step, as the service reports it.
	Passed
	Failed
	Canceled
	// JobPassed marks the whole job as passed, regardless of earlier lines.
	JobPassed
)

// A Line is one line of a log, without terminal codes, in valid UTF-8.
type Line struct {
	// Number starts at 1 and counts LF only, so lines separated by a bare CR have the same number.
	Number int
	Role   Role
	Text   []byte
	// Overflow is the part of a line of more than MaxLineBytes bytes that follows Text.
	Overflow []byte
	// Truncated is set when the line continues even after Overflow.
	Truncated bool
	// Timestamp is the service's RFC 3339 time of the line, if it gave one.
	Timestamp []byte
}
