package analyzer

import (
	"time"

	"example.com/culprit/analyzer/format"
)

// A Failure is one cause found in a log. All of its text is redacted.
type Failure struct {
	Kind format.Kind `json:"kind"`
	// Headline says in one line what went wrong.
	Headline string `json:"headline"`
	// HeadlineLine and Lines start at 1, in the log as given, split on LF.
	HeadlineLine int `json:"headline_line"`
	// Lines are the inclusive ranges that a reader should see.
	Lines [][2]int `json:"lines"`
	// Excerpt is the fewest lines that explain the failure.
	Excerpt string `json:"excerpt"`
	// Trace is the tool's whole report, if it has more lines than Excerpt.
	Trace string `json:"trace,omitempty"`
	// ErrorType is the exception class, lint rule or error code.
	ErrorType string   `json:"error_type,omitempty"`
	Tests     []string `json:"tests"`
	// Frames come innermost first.
	Frames []format.Frame `json:"frames"`
	// Fingerprint is equal for the same error in different runs.
	Fingerprint string `json:"fingerprint"`
	// Count is how many failures in the log share this cause.
	Count int `json:"count"`
	// Generic marks a line, such as an exit code, that says a step failed but
	// not why. Two generic failures need not share a cause.
	Generic bool `json:"generic,omitempty"`
	// Remedy is a command that the tool suggests.
	Remedy string `json:"remedy,omitempty"`
	// Command is the shell command that failed, when the log shows it.
	Command string `json:"command,omitempty"`
	// Step is the title that the log gives the failed step.
	Step string `json:"-"`
	// Time is when the headline was printed, or zero when the log has no times.
	Time time.Time `json:"-"`
	// Items are the things that failed, the most specific first. The items of all
	// of a log's failures cover everything that failed in its failed steps.
	Items []Item `json:"-"`
	// Incomplete is set when Items may lack a failure: a limit dropped something
	// that may be one, or the log or a test report could not be read to its end.
	Incomplete bool `json:"-"`
}

// Location returns the innermost frame in the project's own code, and whether there is one.
func (f Failure) Location() (format.Frame, bool) {
	for _, frame := range f.Frames {
		if !frame.Dependency && frame.File != "" {
			return frame, true
		}
	}
	return format.Frame{}, false
}
