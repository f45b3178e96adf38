// Package format parses what tools print when they fail: traces, test
// reports, diagnostics and installer errors. Each format has its own file.
//
// Parsers read lines without CI markup, color codes and wrapper prefixes. They report every
// finding. The analyzer decides which one ended the job.
package format

// Kind is the category of a failure.
type Kind string

// The kinds of failure.
const (
	Test           Kind = "test"
	Compile        Kind = "compile"
	Lint           Kind = "lint"
	Crash          Kind = "crash"
	Dependency     Kind = "dependency"
	Infrastructure Kind = "infrastructure"
	Other          Kind = "error"
)

// A Frame is a location in source code that a failure points to.
type Frame struct {
	File string `json:"file"`
	// Line starts at 1, and is 0 when the tool gave none.
	Line     int    `json:"line,omitempty"`
	Function string `json:"function,omitempty"`
	// Dependency marks code of a library or runtime, not of the project.
	Dependency bool `json:"dependency,omitempty"`
}

// A Finding is one failure as one tool reported it. Positions are indexes
// into the lines given to [Parse].
type Finding struct {
	// Format names the parser, such as "pytest".
	Format string
	Kind   Kind
	// Start and End bound the whole report of the failure; End is exclusive.
	Start, End int
	// Headline is the line that best describes the error.
	Headline int
	// Message is the headline without the tool's decoration.
	Message string
	// Excerpt lists, in order, the fewest lines that explain the failure.
	Excerpt []int
	// ErrorType is the exception class, lint rule or error code.
	ErrorType string
	// Tests are the failed tests, named as their runner names them.
	Tests []string
	// Frames come innermost first.
	Frames []Frame
	// Remedy is the command that the tool suggests, such as "go mod tidy".
	Remedy string
	// Summary marks a final list, count or exit status, which only repeats
	// failures that the tool reported earlier.
	Summary bool
	// Warning marks a diagnostic that fails a job only under strict settings, and an error
	// that was retried successfully.
	Warning bool
}
