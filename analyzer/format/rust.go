package format

import (
	"slices"
	"strings"
)

var rustRules = []rule{
	{
		format: "rust-panic", kind: Crash, keywords: []string{" panicked at "}, match: newPattern(`^thread '`),
		read: readRustPanic,
	},
	{
		format: "rust-panic", kind: Crash, keywords: []string{" has overflowed its stack"},
		match: newPattern(`^thread '`),
	},
}

var (
	// Before Rust 1.73 the message came first, in quotes.
	rustPanic = newPattern(`^thread '.*?'(?: \(\d+\))? panicked at (?:'(?P<message>.*?)(?:', (?P<file>\S+):` +
		`(?P<line>\d+)(?::\d+)?)?|(?P<file>\S+?):(?P<line>\d+):\d+:)$`)
	rustPanicEnd = newPattern(`', (?P<file>\S+\.rs):(?P<line>\d+):\d+$`)
	rustFunction = newPattern(`^\d+: +(?:0x[0-9a-f]+ - )?(.+)$`)
)

func readRustPanic(p *parser, f *Finding) bool {
	p.extractRustPanic(f, f.Start)
	return true
}

func (p *parser) extractRustPanic(f *Finding, i int) {
	p.setHeadline(f, i)
	rustPanic.fillFinding(f, p.lines[i])
	f.ErrorType = "panic"
	end := p.findOrEnd(i+1, i+maxMessageLines, func(line string) bool {
		return line == "" || hasPrefix(line, "note: ", "stack backtrace:", "thread '", "test ", "error: ", "FAILED")
	})
	if strings.HasSuffix(p.lines[i], ":") && end > i+1 {
		p.setHeadline(f, i+1)
	} else if len(f.Frames) == 0 {
		rustPanicEnd.fillFinding(f, p.lines[end-1])
	}
	p.addExcerptLines(f, i+1, end, maxDetailLines)
	if p.lineAt(end) == "stack backtrace:" {
		end = p.readRustBacktrace(f, end+1)
	}
	f.End = max(f.End, end)
}

func (p *parser) readRustBacktrace(f *Finding, i int) (end int) {
	var frames []Frame
	function := ""
	for ; i < len(p.lines); i++ {
		if frame, ok := parseFrame(p.lines[i]); ok {
			frame.Function = function
			if isProjectFrame(frame) && !slices.ContainsFunc(f.Frames, isProjectFrame) {
				f.Frames = []Frame{frame}
				f.Excerpt = append(f.Excerpt, i)
			}
			frames = append(frames, frame)
			continue
		}
		function = rustFunction.findFirstGroup(p.lines[i])
		if function == "" {
			break
		}
	}
	if slices.ContainsFunc(frames, isProjectFrame) {
		f.Frames = frames
	}
	return i
}
