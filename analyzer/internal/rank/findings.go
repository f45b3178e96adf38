package rank

import (
	"slices"

	"example.com/culprit/analyzer/format"
)

// IsPrimaryFailure reports whether f is neither a warning nor a summary.
func IsPrimaryFailure(f *format.Finding) bool { return f != nil && !f.Warning && !f.Summary }

// genericFormats are the formats that any program can print.
var genericFormats = []string{
	"message", "exception", "infrastructure", "advice", "diff", "shell", "annotation", "coverage", "permission",
	"crash",
}

// IsToolSpecific reports whether f is a primary failure in a specific tool's format, rather than a generic one.
func IsToolSpecific(f *format.Finding) bool {
	return IsPrimaryFailure(f) && !slices.Contains(genericFormats, f.Format)
}

// IsCheckKind reports whether failures of this kind come from a test, compiler or linter,
// which prints them only when it fails.
func IsCheckKind(kind format.Kind) bool {
	return kind == format.Test || kind == format.Compile || kind == format.Lint
}
