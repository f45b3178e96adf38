package extract

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"example.com/culprit/action/internal/config"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer"
)

// watchForHints returns a reader of log, and a function to call once that has been
// read, which returns the hints whose text a program printed.
func watchForHints(hints []config.Hint, log io.Reader) (io.Reader, func() []config.Hint) {
	if len(hints) == 0 {
		return log, func() []config.Hint { return nil }
	}
	pipeReader, pipeWriter := io.Pipe()
	result := make(chan []config.Hint)
	go func() {
		isPrinted := map[string]bool{}
		for line := range analyzer.ScanOutputLines(pipeReader) {
			for _, hint := range hints {
				if bytes.Contains(line, []byte(hint.When)) {
					isPrinted[hint.When] = true
				}
			}
		}
		_, _ = io.Copy(io.Discard, pipeReader) // The analyzer must not block if the scan ended early.
		result <- slices.DeleteFunc(slices.Clone(hints), func(hint config.Hint) bool { return !isPrinted[hint.When] })
	}()
	return io.TeeReader(log, pipeWriter), func() []config.Hint {
		pipeWriter.Close()
		return <-result
	}
}

// assignHints gives each failure the first hint that its own text contains. One that
// was printed elsewhere in the log goes to the job's likeliest cause.
func assignHints(failures []report.Failure, hints, printed []config.Hint) {
	for i := range failures {
		failure := &failures[i]
		text := strings.Join(append([]string{failure.Headline, failure.Excerpt, failure.Trace}, failure.Tests...), "\n")
		isInText := func(hint config.Hint) bool { return strings.Contains(text, hint.When) }
		if index := slices.IndexFunc(hints, isInText); index >= 0 {
			failure.Hint = &hints[index]
		}
		printed = slices.DeleteFunc(printed, isInText)
	}
	if len(failures) > 0 && failures[0].Hint == nil && len(printed) > 0 {
		failures[0].Hint = &printed[0]
	}
}
