package format

import "strings"

// FindStackLines reports, for each of lines, whether it is a frame of a stack
// trace in one of the formats that [Parse] reads.
func FindStackLines(lines []string) []bool {
	p := newParser(lines)
	isStackLine := make([]bool, len(lines))
	for i, line := range p.lines {
		if _, ok := p.parseGoFrame(i); ok && isGoCall(line) {
			isStackLine[i] = true
			isStackLine[i+1] = true
			continue
		}
		_, isPythonFrame := parsePythonFrame(line)
		if isPythonFrame || isFrame(line) || isGoroutine(line) {
			isStackLine[i] = true
		}
	}
	return isStackLine
}

// isGoCall reports whether line has the form of the function above a location in a Go stack.
func isGoCall(line string) bool {
	function, _, _ := strings.Cut(line, "(")
	return hasPrefix(line, "created by ") || hasSuffix(line, ")") && !strings.Contains(function, " ")
}
