// Package logscan removes the markup that a CI service or a wrapping tool adds to a program's
// output, and assigns a role to each line.
package logscan

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// MaxLineBytes is the maximum length of Line.Text.
	MaxLineBytes = 1200
	// maxRawLineBytes leaves room for the color codes and notes around MaxLineBytes bytes.
	maxRawLineBytes = 16 << 10
	bufferSize      = 64 << 10
)

// A serviceParser reads the markup of one CI service.
type serviceParser interface {
	// matchesLine reports whether the line shows that the log is this service's.
	matchesLine(line *Line) bool
	// classifyLine sets the line's role and takes the service's marks off its text.
	classifyLine(line *Line)
}

// A Scanner streams the lines of a log from any supported CI service, or none.
type Scanner struct {
	raw      *bufio.Scanner
	line     Line
	plain    []byte
	service  serviceParser
	services []serviceParser
	// lineFeedCount counts the LFs consumed. overlong is set while the rest of a line is skipped.
	lineFeedCount int
	overlong      bool
	inDiff        bool
	// isPlain is set when the line just split off has nothing to remove.
	isPlain bool
}

// NewScanner reads log as UTF-8, or as UTF-16 if it starts with that byte order mark.
func NewScanner(log io.Reader) *Scanner {
	text := transform.NewReader(bufio.NewReaderSize(log, bufferSize), unicode.BOMOverride(transform.Nop))
	s := &Scanner{
		raw:      bufio.NewScanner(text),
		services: []serviceParser{&githubParser{}, &gitlabParser{}, &travisParser{}, &jenkinsParser{}},
	}
	s.raw.Buffer(make([]byte, 2*maxRawLineBytes), 0)
	s.raw.Split(s.splitLine)
	return s
}

// Scan advances to the next line, and reports whether there is one.
func (s *Scanner) Scan() bool {
	if !s.raw.Scan() {
		return false
	}
	line := &s.line
	line.Role = Output
	line.Text = s.raw.Bytes()
	if !s.isPlain {
		s.plain = appendPlain(s.plain[:0], line.Text)
		line.Text = s.plain
	}
	line.Timestamp, line.Text = cutTimestamp(line.Text)
	for i := 0; s.service == nil && i < len(s.services); i++ {
		if s.services[i].matchesLine(line) {
			s.service = s.services[i]
		}
	}
	if s.service != nil {
		s.service.classifyLine(line)
	} else {
		classifyPlainLine(line)
	}
	if line.Role == Output {
		s.classifyShellTrace(line)
	}
	line.Text, line.Overflow = cutOverflow(line.Text)
	line.Truncated = s.overlong
	return true
}

// Line returns the current line, which is valid until the next Scan.
func (s *Scanner) Line() *Line { return &s.line }

// Err returns the error that ended the scan early, if any.
func (s *Scanner) Err() error { return s.raw.Err() }

// classifyPlainLine reads tool output without CI markup. It may still contain GitHub workflow commands.
func classifyPlainLine(line *Line) {
	text := line.Text
	if !hasPrefix(text, "::") {
		return
	}
	command, message, ok := bytes.Cut(text[2:], []byte("::"))
	switch {
	case !ok:
	case hasPrefix(command, "error"):
		line.Role = Error
		line.Text = message
	case hasPrefix(command, "warning"):
		line.Role = Warning
		line.Text = message
	default:
		line.Role = Metadata
	}
}

// classifyShellTrace marks the "+ command" lines of a shell run with -x, but not the added lines of a diff.
func (s *Scanner) classifyShellTrace(line *Line) {
	text := line.Text
	if len(text) < len("+ ls") {
		return
	}
	isDiffLine := text[0] == ' ' || text[0] == '+' || text[0] == '-'
	s.inDiff = hasPrefix(text, "@@ ") || s.inDiff && isDiffLine
	startsProgram := 'a' <= text[2] && text[2] <= 'z' || text[2] == '.' || text[2] == '/'
	if !s.inDiff && hasPrefix(text, "+ ") && startsProgram {
		line.Role = Command
	}
}
