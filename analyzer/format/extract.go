package format

import (
	"slices"
	"strings"
)

// extractError reads the layout that most runtimes and test runners share, in lines [from,
// f.End): a message, optional source, and a stack with its causes.
func (p *parser) extractError(f *Finding, from int) {
	stack := p.findLine(from, f.End, isFrame)
	if stack < 0 {
		stack = f.End
	}
	message := p.findLine(from, stack, isNonBlank)
	exceptionLine := p.findLine(from, min(stack, message+3), isException)
	if exceptionLine >= 0 && !isCause(p.lines[exceptionLine]) {
		message = exceptionLine
	} else if f.Kind == Test && from < stack && stack < f.End && isOutermostException(p.lines[stack-1]) {
		// The test's own output came first.
		message = stack - 1
	}
	if message >= 0 {
		p.setExceptionHeadline(f, message)
		p.addMessageExcerpt(f, message+1, stack)
	}
	cause := p.readFrames(f, from)
	// A failed assertion is more specific than the exception that it wraps.
	if cause >= 0 && !contains(f.ErrorType, "Assertion", "Comparison") {
		p.setExceptionHeadline(f, cause)
	}
	// An exception about another program quotes that program's reason.
	stderrLine := p.findLine(f.Headline+1, p.findOrEnd(f.Headline, f.End, isFrame), newPrefixMatcher("stderr: "))
	if stderrLine >= 0 && f.Kind == Crash {
		p.setHeadline(f, stderrLine)
		f.Message = strings.TrimPrefix(f.Message, "stderr: ")
	}
}

// setExceptionHeadline makes line i the headline, joined to the next line if it
// only introduces that.
func (p *parser) setExceptionHeadline(f *Finding, i int) {
	p.setHeadline(f, i)
	f.Message = trimExceptionPrefix(f.Message)
	f.ErrorType = parseExceptionType(f.Message)
	if f.ErrorType == "" {
		f.ErrorType = exceptionClass.findFirstGroup(f.Message)
	}
	next := p.findLine(i+1, min(i+3, f.End), isNonBlank)
	if next > 0 && strings.HasSuffix(f.Message, ":") && !isFrame(p.lines[next]) &&
		!hasPrefix(p.lines[next], "+ ", "- ") {
		f.Message += " " + p.lines[next]
	}
}

// addMessageExcerpt shows the rest of a message, such as its expected and actual
// values. Of quoted source it shows only the marked line.
func (p *parser) addMessageExcerpt(f *Finding, from, to int) {
	remaining := maxDetailLines
	for i := from; i < to && remaining > 0; i++ {
		line := p.lines[i]
		if line == "" || strings.Trim(line, "^~-") == "" || sourceExcerpt.matches(line) && !hasPrefix(line, ">") {
			continue
		}
		f.Excerpt = append(f.Excerpt, i)
		remaining--
	}
}

// readFrames collects the frames from line from on, those of the deepest cause
// first, and shows the first that is the project's. It returns the line of the
// deepest cause that has a message, or -1.
func (p *parser) readFrames(f *Finding, from int) (cause int) {
	var frames []Frame
	var lines []int
	cause = -1
	next := 0        // Where the next frame goes.
	suppressed := -1 // The indentation of the suppressed exception being skipped.
	for i := from; i < f.End; i++ {
		line := p.lines[i]
		if suppressed >= 0 && p.getIndent(i) >= suppressed {
			continue
		}
		suppressed = -1
		switch {
		case hasPrefix(line, "Suppressed: "):
			suppressed = p.getIndent(i)
		case isCause(line):
			frames = frames[:min(len(frames), maxFrames)]
			lines = lines[:min(len(lines), maxFrames)]
			next = 0
			if cause < 0 || strings.Contains(trimExceptionPrefix(line), ": ") {
				cause = i
			}
		case next < maxFrames:
			if frame, ok := parseFrame(line); ok && frame.File != "" {
				frames = slices.Insert(frames, next, frame)
				lines = slices.Insert(lines, next, i)
				next++
			}
		}
	}
	existing := len(f.Frames)
	f.Frames = append(f.Frames, frames...)
	markJVMProjectFrames(f)
	if n := slices.IndexFunc(f.Frames[existing:], isProjectFrame); n >= 0 {
		f.Excerpt = append(f.Excerpt, lines[n])
	}
	return cause
}

// readIndentedError extracts the error from the block indented under a test's name.
func readIndentedError(p *parser, f *Finding) bool {
	f.End = p.findBlockEnd(f.Start, matchNothing)
	p.extractError(f, f.Start+1)
	return true
}
