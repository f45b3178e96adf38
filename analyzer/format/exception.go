package format

import (
	"cmp"
	"slices"
	"strings"
)

// The JVM, Node and .NET all print an exception and then its "at" lines:
//
//	java.lang.IllegalStateException: checkout failed
//		at shop.Cart.main(Cart.java:6)
//	Caused by: java.lang.NumberFormatException: For input string: "x"
var exceptionRules = []rule{
	{format: "exception", kind: Crash, keywords: []string{"Error", "Exception"}, read: readException},
	{format: "exception", kind: Crash, keywords: []string{"^at "}, read: readStack},
}

var (
	exceptionPrefix = newPattern(`^(?:Exception in thread "[^"]*" |Unhandled [eE]xception[.:] |Uncaught |` +
		`Caused(?: by)?: |\[cause\]: |---> |Cause: )+`)
	// exceptionClass finds a class above a stack, whatever its name or the log prefix before it.
	exceptionClass = newPattern(`^((?:[a-z]\w*\.){2,}[A-Z][\w$]*)(?:: |:?$)|(?:^| )((?:\w+\.)*\w+(?:Error|` +
		`Exception))(?:: |:?$)`)
	nodeErrorCode = newPattern(`^ \[([A-Z_]+)\]:`)
	// sourceExcerpt matches the numbered source lines that tools print around an error.
	sourceExcerpt = newPattern(`^(?:[>›❯] *)?\d* *[|│]`)
)

// parseExceptionType returns the class that line starts with, as in "KeyError: 1".
func parseExceptionType(line string) string {
	line = trimExceptionPrefix(line)
	end := strings.IndexFunc(line, func(r rune) bool { return !isWordRune(r) && !strings.ContainsRune(`.$\`, r) })
	if end < 0 {
		end = len(line)
	}
	name := line[:end]
	rest := line[end:]
	if !hasSuffix(name, "Error", "Exception", "Failure", "Throwable") {
		return ""
	}
	if rest == "" || hasPrefix(rest, ": ", " : ") || rest == ":" {
		return name
	}
	if hasPrefix(rest, " [") && strings.Contains(rest, "]:") {
		return cmp.Or(nodeErrorCode.findFirstGroup(rest), name)
	}
	if hasPrefix(rest, " (0x", " at ") && name != "Error" && name != "Exception" {
		return name
	}
	return ""
}

func isWordRune(r rune) bool {
	isLetter := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
	return isLetter || r == '_' || '0' <= r && r <= '9'
}

func isException(line string) bool { return parseExceptionType(line) != "" }

func trimExceptionPrefix(line string) string {
	if !hasPrefix(line, "Exception in", "Unhandled", "Uncaught", "Cause", "[cause]", "---> ") {
		return line
	}
	return exceptionPrefix.compile().ReplaceAllString(line, "")
}

func isCause(line string) bool {
	return hasPrefix(line, "Caused by: ", "Caused: ", "[cause]: ", "---> ")
}

func readException(p *parser, f *Finding) bool {
	name := parseExceptionType(p.lines[f.Start])
	if name == "" {
		return false
	}
	// With -e or --stacktrace, a build tool throws its final message again.
	f.Summary = hasPrefix(name, "org.apache.maven.lifecycle.", "org.apache.maven.plugin.", "org.gradle.api.")
	stack := p.findStackStart(f.Start)
	if stack < 0 {
		// Without a stack, accept the line only if it has a class and a message.
		f.Message = trimExceptionPrefix(p.lines[f.Start])
		f.ErrorType = name
		return name != "Error" && name != "Failure" && strings.Contains(f.Message, ": ")
	}
	f.End = p.findStackEnd(stack)
	p.extractError(f, f.Start)
	f.Format = identifyRuntime(p.lines[stack])
	p.includeNodeSource(f)
	return true
}

// readStack reads a stack whose first line names no exception, or is missing.
func readStack(p *parser, f *Finding) bool {
	stack := f.Start
	if !isFrame(p.lines[stack]) || !isFrame(p.lineAt(stack+1)) {
		return false
	}
	switch named := p.findLastLine(max(p.nextUnclaimed, stack-maxMessageLines), stack, exceptionClass.matches); {
	case named >= 0:
		f.Start = named
	case stack > p.nextUnclaimed && strings.ContainsFunc(p.lines[stack-1], isWordRune) &&
		!hasSuffix(p.lines[stack-1], "trace:", "Trace:"):
		f.Start = stack - 1
	default: // Frames with no message are the tail of something else.
		p.nextUnclaimed = p.skipWhile(stack, isFrame)
		return false
	}
	f.Headline = f.Start
	f.End = p.findStackEnd(stack)
	p.extractError(f, f.Start)
	f.Format = identifyRuntime(p.lines[stack])
	return true
}

// findStackStart finds the first frame of the exception on line i, or -1.
func (p *parser) findStackStart(i int) int {
	next := p.findLine(i+1, i+maxMessageLines, func(line string) bool {
		return isFrame(line) || isException(line) && !isCause(line)
	})
	if next < 0 || !isFrame(p.lines[next]) {
		return -1
	}
	return next
}

// findStackEnd returns the end of the stack at line i, with its causes.
func (p *parser) findStackEnd(i int) int {
	for ; i < len(p.lines); i++ {
		line := p.lines[i]
		switch {
		case isCause(line) || hasPrefix(line, "Suppressed: "):
			if stack := p.findStackStart(i); stack > 0 {
				i = stack
			}
		case hasPrefix(line, "at ", "... ", "--- End of ") || isFrame(line):
		default:
			return i
		}
	}
	return i
}

func identifyRuntime(frame string) string {
	switch {
	case contains(frame, ".java:", ".kt:", ".scala:", ".groovy:", "(Native Method)", "(Unknown Source)"):
		return "jvm"
	case contains(frame, ":line ", "at System.", "at Microsoft."):
		return "dotnet"
	case contains(frame, ".php"):
		return "php"
	case contains(frame, ":in "):
		return "ruby"
	case contains(frame, "js:", ".jsx:", ".ts:", ".tsx:", "node:", "<anonymous>"):
		return "node"
	}
	return "exception"
}

// includeNodeSource adds the source line that Node prints above an uncaught error.
func (p *parser) includeNodeSource(f *Finding) {
	caret := p.findLastLine(max(f.Start-3, p.nextUnclaimed+2), f.Start, newPrefixMatcher("^"))
	if caret < 0 {
		return
	}
	file, line := splitLocation(p.lines[caret-2])
	if line == 0 {
		return
	}
	f.Start = caret - 2
	// A syntax error has the project's file here and nowhere in its stack.
	frame := newFrame(file, line, "")
	if isProjectFrame(frame) && !slices.ContainsFunc(f.Frames, isProjectFrame) {
		f.Frames = slices.Insert(f.Frames, 0, frame)
		f.Excerpt = append(f.Excerpt, f.Start, f.Start+1)
	}
}

func isOutermostException(line string) bool { return isException(line) && !isCause(line) }
