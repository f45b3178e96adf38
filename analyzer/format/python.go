package format

import (
	"slices"
	"strings"
)

var pythonRules = []rule{
	{
		format: "doctest", kind: Test, keywords: []string{`^File "`},
		match: newPattern(`^File "(?P<file>.+)", line (?P<line>\d+), in (?P<test>\S+)$`), read: readDoctest,
	},
	{format: "python", kind: Crash, keywords: []string{"Traceback (most recent call last):"}, read: readTraceback},
	// A syntax error has no header, and neither has a truncated traceback.
	{format: "python", kind: Crash, keywords: []string{`^File "`}, match: pythonFrame, read: readTraceback},
	{
		format: "python", kind: Other, keywords: []string{": No module named ", ": can't open file "},
		match: newPattern(`^\S*python[\d.]*(?:\.exe)?: (?P<message>.*)`),
	},
	{format: "python", kind: Crash, keywords: []string{"^Fatal Python error: "}, read: readPythonFault},
}

var (
	pythonFrame     = newPattern(`^File "([^"]+)", line (\d+)(?:,? in (.+))?$`)
	pythonException = newPattern(`^((?:[\w<>]+\.)*_*[A-Z]\w*|(?:\w+\.)+\w+)(?::(?: |$)|$)`)
)

func parsePythonFrame(line string) (Frame, bool) {
	if !strings.HasPrefix(line, `File "`) {
		return Frame{}, false
	}
	m := pythonFrame.findGroups(line)
	if m == nil {
		return Frame{}, false
	}
	return newFrame(m[1], parseLineNumber(m[2]), m[3]), true
}

func isTraceback(line string) bool {
	return strings.HasSuffix(line, "Traceback (most recent call last):")
}

func isExceptionChainSeparator(line string) bool {
	return hasPrefix(line, "During handling of the above exception", "The above exception was the direct cause")
}

// A traceback is one link of a chain.
type traceback struct {
	// frames come innermost first.
	frames []Frame
	// projectLine is the line of the project's innermost frame, or -1.
	projectLine int
	// exceptionLine is the line of the exception, or -1 if that is cut off.
	exceptionLine, end int
}

// trimGroupMargin strips the margin that an exception group draws.
func trimGroupMargin(line string) string {
	if hasPrefix(line, "| ") || line == "|" {
		return strings.TrimSpace(line[1:])
	}
	return line
}

func (p *parser) parseTraceback(i int) traceback {
	tb := traceback{projectLine: -1, exceptionLine: -1}
	if isTraceback(p.lines[i]) {
		i++
	}
	// Issues often lose indentation, so distinguish source from the exception by its syntax and by the next line.
	for sinceFrame := 0; i < len(p.lines) && sinceFrame < maxMessageLines; i++ {
		line := trimGroupMargin(p.lines[i])
		if frame, ok := parsePythonFrame(line); ok {
			tb.frames = append(tb.frames, frame)
			tb.end = i + 1
			sinceFrame = 0
			if isProjectFrame(frame) {
				tb.projectLine = i
			}
			continue
		}
		if isTraceback(line) {
			break
		}
		isUnderFrame := sinceFrame == 0 && p.getIndent(i) > p.getIndent(tb.end-1)
		isSource := isUnderFrame || hasPrefix(trimGroupMargin(p.lineAt(i+1)), `File "`, "^", "~")
		if isException(line) || !isSource && pythonException.matches(line) {
			tb.exceptionLine = i
			tb.end = i + 1
			break
		}
		sinceFrame++
	}
	slices.Reverse(tb.frames)
	return tb
}

func readTraceback(p *parser, f *Finding) bool {
	f.Frames = nil
	if !p.extractTraceback(f, f.Start) {
		return false
	}
	// Frames without an exception are a thread dump or a truncated report.
	f.Warning = f.ErrorType == ""
	if slices.Contains([]string{"SyntaxError", "IndentationError", "TabError"}, f.ErrorType) {
		f.Kind = Compile
	}
	return true
}

// extractTraceback reads the chain of tracebacks at line i. The last one ended
// the program, so it gives the headline; the first one is its cause.
func (p *parser) extractTraceback(f *Finding, i int) bool {
	first := p.parseTraceback(i)
	if first.end == 0 {
		return false
	}
	last := first
	for last.exceptionLine >= 0 {
		isLinkOrHeader := func(line string) bool { return isExceptionChainSeparator(line) || isTraceback(line) }
		link := p.findLine(last.end, last.end+maxMessageLines, isLinkOrHeader)
		heading := p.findLine(link+1, link+3, isTraceback)
		if link < 0 || !isExceptionChainSeparator(p.lines[link]) || heading < 0 {
			break
		}
		next := p.parseTraceback(heading)
		if next.exceptionLine < 0 {
			break
		}
		last = next
	}
	f.End = max(f.End, last.end)
	f.Frames = last.frames
	if last.projectLine >= 0 {
		f.Excerpt = append(f.Excerpt, last.projectLine)
		if !hasPrefix(trimGroupMargin(p.lineAt(last.projectLine+1)), `File "`) {
			f.Excerpt = append(f.Excerpt, last.projectLine+1)
		}
	}
	if last.exceptionLine < 0 {
		return true
	}
	f.Excerpt = append(f.Excerpt, first.exceptionLine)
	f.Headline = last.exceptionLine
	f.Message = trimGroupMargin(p.lines[last.exceptionLine])
	f.ErrorType = pythonException.findFirstGroup(f.Message)
	if hasPrefix(p.lineAt(last.end), "+-+-") {
		p.readGroupMembers(f, last.end)
	}
	return true
}

// readGroupMembers shows the exceptions in a group. The first is the headline,
// since the group's own message only counts them.
func (p *parser) readGroupMembers(f *Finding, from int) {
	end := p.skipWhile(from, newPrefixMatcher("|", "+-"))
	f.End = max(f.End, end)
	group := f.Headline
	for i := from; i < end && len(f.Excerpt) < maxDetailLines+3; i++ {
		line := trimGroupMargin(p.lines[i])
		if !isException(line) {
			continue
		}
		f.Excerpt = append(f.Excerpt, i)
		if f.Headline == group {
			p.setHeadline(f, i)
			f.Message = line
			f.ErrorType = parseExceptionType(line)
			if start := p.findLastLine(from, i, isTraceback); start >= 0 {
				f.Frames = append(p.parseTraceback(start).frames, f.Frames...)
			}
		}
	}
}

func readDoctest(p *parser, f *Finding) bool {
	if p.lineAt(f.Start+1) != "Failed example:" {
		return false
	}
	f.End = p.findOrEnd(f.Start, f.Start+maxReportLines, newPrefixMatcher("**********", "----------"))
	p.setExceptionHeadline(f, f.Start+1)
	p.addExcerptLines(f, f.Start+2, f.End, maxDetailLines)
	return true
}

// readPythonFault reads faulthandler's dump, which has the innermost call first.
func readPythonFault(p *parser, f *Finding) bool {
	f.End = p.skipWhile(f.Start+1, func(line string) bool {
		return line == "" || hasPrefix(line, `File "`, "Thread 0x", "Current thread ", "Stack (", "Garbage-collecting")
	})
	current := max(f.Start, p.findLine(f.Start, f.End, newPrefixMatcher("Current thread ")))
	for i := current + 1; i < f.End && !hasPrefix(p.lines[i], "Thread 0x"); i++ {
		if frame, ok := parsePythonFrame(p.lines[i]); ok {
			if f.Excerpt == nil && isProjectFrame(frame) {
				f.Excerpt = []int{i}
			}
			f.Frames = append(f.Frames, frame)
		}
	}
	return true
}
