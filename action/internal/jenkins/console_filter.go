package jenkins

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"example.com/culprit/action/internal/ci"
)

const (
	// pipelinePrefix starts the lines that the analyzer skips as Jenkins' own markup.
	pipelinePrefix = "[Pipeline] "
	pipelineEnd    = pipelinePrefix + "End of Pipeline"
	lineBufferSize = 64 << 10
)

// startsWith reports whether line starts with prefix, after an optional timestamp.
func startsWith(line []byte, prefix string) bool {
	const maxTimestampLength = 40
	return bytes.Contains(line[:min(len(line), maxTimestampLength+len(prefix))], []byte(prefix))
}

func isTimeoutLine(line []byte) bool {
	return startsWith(line, "Cancelling nested steps due to timeout") ||
		startsWith(line, "Timeout has been exceeded") ||
		startsWith(line, "Build timed out (after")
}

// A lineFilter is called with each line of a console in turn, and may keep state.
type lineFilter func(line []byte) bool

// newOutsideStageFilter selects what other stages printed, whose errors did not fail the
// build. The error that Jenkins prints after the Pipeline's end belongs to the stage.
func newOutsideStageFilter(stageName string) lineFilter {
	depth := 0
	hasEnded := false
	return func(line []byte) bool {
		switch {
		case depth == 0 && startsWith(line, pipelinePrefix+"{ ("+stageName+")"):
			depth++
		case depth > 0 && startsWith(line, pipelinePrefix+"{"):
			depth++
		case depth > 0 && startsWith(line, pipelinePrefix+"}"):
			depth--
		case startsWith(line, pipelineEnd):
			hasEnded = true
		}
		return depth == 0 && !hasEnded && !startsWith(line, pipelinePrefix)
	}
}

// excludeLines marks the selected lines of a log as markup, which the analyzer skips.
// They are not removed, so that line numbers and dependency versions are preserved.
func excludeLines(open ci.Opener, newFilter func() lineFilter) ci.Opener {
	return func(ctx context.Context) (io.ReadCloser, error) {
		log, err := open(ctx)
		if err != nil {
			return nil, err
		}
		reader, writer := io.Pipe()
		go func() {
			defer log.Close()
			output := bufio.NewWriterSize(writer, lineBufferSize)
			isExcluded := newFilter()
			err := forEachLine(log, func(line []byte) {
				// The writer keeps its first error for Flush.
				if isExcluded(line) {
					_, _ = output.WriteString(pipelinePrefix)
				}
				_, _ = output.Write(line)
				_ = output.WriteByte('\n')
			})
			writer.CloseWithError(errors.Join(err, output.Flush()))
		}()
		return reader, nil
	}
}

// forEachLine passes only the first lineBufferSize bytes of a longer line.
func forEachLine(text io.Reader, visit func(line []byte)) error {
	lines := bufio.NewReaderSize(text, lineBufferSize)
	isContinuation := false
	for {
		line, isPrefix, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if !isContinuation {
			visit(line)
		}
		isContinuation = isPrefix
	}
}
