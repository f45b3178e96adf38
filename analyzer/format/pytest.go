package format

import (
	"path"
	"slices"
	"strings"
)

var pytestRules = []rule{
	{format: "pytest", kind: Test, keywords: []string{"^_"}, match: pytestHeading, read: readPytestSection},
	{
		format: "pytest", kind: Test, keywords: []string{"= PASSES =", "= XFAILURES =", "= XPASSES ="},
		read: skipPytestPart,
	},
	// A section without its header.
	{format: "pytest", kind: Test, keywords: []string{"^E   "}, read: readPytestErrors},
	{
		format: "pytest", kind: Test, keywords: []string{
			"^FAILED ", "^ERROR ", "^SUBFAIL", "] FAILED ",
			"] ERROR ",
		}, summary: true,
		match: newPattern(`^(?:\[gw\d+\] )?(?:\[ *\d+%\] )?(?:FAILED|ERROR|SUBFAIL\S*) (?:\[[\d.]+s\] )?` +
			`(?P<test>[^\s:]+\.(?:py|rst|md|txt|ipynb)(?:::[^\s\[]+(?:\[.*?\])?)?)(?: - (?P<message>.*))?$`),
		read: readPytestSummary,
	},
	{
		format: "pytest", kind: Test, keywords: []string{" FAILED", " ERROR"}, summary: true,
		match: newPattern(`^(?P<test>[^\s:]+\.py::[^\s\[]+(?:\[.*\])?) (?:<- \S+ )?(?:FAILED|ERROR)(?: +\[[^\]]*\])*$`),
	},
	{
		format: "pytest", kind: Test, keywords: []string{" failed", " error"}, summary: true,
		match: newPattern(`^=* ?(?P<message>(?:\d+ \w+, )*[1-9]\d* (?:failed|` +
			`errors?)(?:, \d+ [\w -]+)* in [\d.]+ ?s[\w (:)]*?) ?=*$`),
	},
	{
		format: "pytest", kind: Other, keywords: []string{"! KeyboardInterrupt !"},
		match: newPattern(`^!+ (?P<message>KeyboardInterrupt) !+$`),
	},
	{format: "pytest", kind: Test, keywords: []string{"^+++"}, match: newPattern(`^\++ (?P<message>Timeout) \++$`)},
	{format: "pytest", kind: Other, keywords: []string{"^INTERNALERROR> "}, read: readPytestInternalError},
}

var (
	pytestHeading  = newPattern(`^_+ ([^_ ].*|_+[^_ ].*) _+$`)
	pytestLocation = newPattern(`^(\S+\.\w+):(\d+):(?: in (\S+)| [A-Z][\w.]*)?$`)
	pytestPhase    = newPattern(`^(?:ERROR (?:at (?:setup|teardown) of|collecting) |\[doctest\] )`)
)

func isPytestError(line string) bool { return line == "E" || hasPrefix(line, "E  ", "E\t") }

func isPytestPartHeading(line string) bool {
	return hasPrefix(line, "== ", "===", "!!!") && strings.Trim(line, "=!") != "" && hasSuffix(line, "=", "!")
}

// skipPytestPart skips the sections of tests that did not fail.
func skipPytestPart(p *parser, f *Finding) bool {
	p.nextUnclaimed = p.skipUntil(f.End, isPytestPartHeading)
	return false
}

func endsPytestSection(line string) bool {
	return hasPrefix(line, "_") && pytestHeading.matches(line) ||
		isPytestPartHeading(line) ||
		hasPrefix(line, "-") && contains(line, "- coverage: ", "- generated xml file") ||
		hasPrefix(line, "FAILED ") && strings.Contains(line, "::")
}

func readPytestSection(p *parser, f *Finding) bool {
	title := pytestHeading.findFirstGroup(p.lines[f.Start])
	f.End = p.skipUntil(f.Start+1, endsPytestSection)
	// What the test printed comes last, and may hold other errors.
	isCaptureHeader := func(line string) bool { return hasPrefix(line, "-") && contains(line, "- Captured ") }
	captured := p.findLine(f.Start, f.End, isCaptureHeader)
	if captured < 0 {
		captured = f.End
	}
	f.Excerpt = []int{f.Start}
	native := p.findLine(f.Start, captured, isTraceback)
	switch {
	case p.extractPytestError(f, captured):
	case strings.HasPrefix(title, "[doctest] "):
		p.extractDoctestError(f, captured)
	case native >= 0 && p.extractTraceback(f, native):
	case captured > f.Start+1 && contains(strings.ToLower(title), "test") && !contains(title, "coverage:", " summary"):
		// pytest.fail without a traceback, a strict xfail or a crashed worker.
		isMessage := func(line string) bool { return line != "" && !hasPrefix(line, "[gw") }
		p.setHeadline(f, p.findLine(f.Start+1, captured, isMessage))
	default:
		return false
	}
	f.Tests = []string{buildPytestName(title, f.Frames)}
	return true
}

// buildPytestName makes a node id from a section's title and the outermost frame.
func buildPytestName(title string, frames []Frame) string {
	name := pytestPhase.compile().ReplaceAllString(title, "")
	if contains(title, "collecting ", "[doctest] ") {
		return name
	}
	function, parameters, ok := strings.Cut(name, "[")
	name = strings.ReplaceAll(function, ".", "::")
	if ok {
		name += "[" + parameters
	}
	if len(frames) > 0 {
		file := frames[len(frames)-1].File
		if base := path.Base(file); !path.IsAbs(file) && (hasPrefix(base, "test") || hasSuffix(base, "_test.py")) {
			return file + "::" + name
		}
	}
	return name
}

// extractPytestError reads the last run of "E" lines before end, which is the last
// exception of a chain, and the locations that lead to it.
func (p *parser) extractPytestError(f *Finding, end int) bool {
	last := p.findLastLine(f.Start, end, isPytestError)
	if last < 0 {
		return false
	}
	first := last
	for first > f.Start && isPytestError(p.lines[first-1]) {
		first--
	}
	message := func(i int) string { return strings.TrimSpace(p.lines[i][1:]) }
	f.Headline = first
	if hasPrefix(message(first), `File "`) { // A syntax error comes after its source.
		f.Headline = last
	}
	f.Message = message(f.Headline)
	if strings.HasSuffix(f.Message, ":") && f.Headline < last {
		next := p.findOrEnd(f.Headline+1, last, func(line string) bool { return line != "E" })
		f.Message = strings.TrimSpace(f.Message + " " + message(next))
	}
	f.ErrorType = pythonException.findFirstGroup(f.Message)
	if hasPrefix(f.Message, "assert ") {
		f.ErrorType = "AssertionError"
	}
	for i := first; i <= min(last, first+maxDetailLines); i++ {
		if message(i) != "" {
			f.Excerpt = append(f.Excerpt, i)
		}
	}
	chain := max(f.Start, p.findLastLine(f.Start, first, isExceptionChainSeparator))
	if chain > f.Start {
		f.Excerpt = append(f.Excerpt, p.findLine(f.Start, chain, isPytestError))
	}
	p.readPytestFrames(f, chain, end)
	return true
}

// readPytestFrames also shows the project's innermost location and its source,
// which is marked ">" above it in the long style and follows it in the short.
func (p *parser) readPytestFrames(f *Finding, from, to int) {
	projectLine := -1
	source := -1
	marked := -1
	for i := from; i < to; i++ {
		line := p.lines[i]
		if hasPrefix(line, "> ") {
			marked = i
		}
		if !strings.Contains(line, ":") {
			continue
		}
		m := pytestLocation.findGroups(line)
		if m == nil {
			continue
		}
		frame := newFrame(m[1], parseLineNumber(m[2]), m[3])
		f.Frames = append(f.Frames, frame)
		if isProjectFrame(frame) {
			projectLine = i
			source = marked
			if m[3] != "" {
				source = i + 1
			}
		}
	}
	slices.Reverse(f.Frames)
	f.Excerpt = append(f.Excerpt, projectLine, source)
}

func (p *parser) extractDoctestError(f *Finding, end int) {
	resultLine := p.findLine(f.Start, end, newPrefixMatcher("Expected", "UNEXPECTED EXCEPTION", "Differences"))
	if resultLine < 0 {
		return
	}
	p.setHeadline(f, resultLine)
	f.Message = p.joinLines(resultLine, p.findOrEnd(resultLine, end, isBlank))
	p.addExcerptLines(f, resultLine-1, end, maxDetailLines)
	p.readPytestFrames(f, resultLine, end)
}

func readPytestErrors(p *parser, f *Finding) bool {
	f.End = p.skipWhile(f.Start, isPytestError)
	if next := p.findLine(f.End, f.End+2, pytestLocation.matches); next >= 0 {
		f.End = next + 1
	}
	if above := p.findLastLine(max(p.nextUnclaimed, f.Start-3), f.Start, pytestLocation.matches); above >= 0 {
		f.Start = above
	}
	return p.extractPytestError(f, f.End)
}

func readPytestSummary(_ *parser, f *Finding) bool {
	f.ErrorType = parseExceptionType(f.Message)
	return true
}

func readPytestInternalError(p *parser, f *Finding) bool {
	f.End = p.skipWhile(f.Start, newPrefixMatcher("INTERNALERROR>"))
	message := func(line string) string { return strings.TrimSpace(strings.TrimPrefix(line, "INTERNALERROR>")) }
	f.Headline = max(
		f.Start,
		p.findLastLine(f.Start, f.End, func(line string) bool { return isException(message(line)) }),
	)
	f.Message = message(p.lines[f.Headline])
	f.ErrorType = parseExceptionType(f.Message)
	return true
}

// qualifyPytestNames gives sections the node ids of the final summary, as a
// section's title leaves out the file.
func qualifyPytestNames(findings []Finding) {
	withoutFile := func(id string) string {
		if file, name, ok := strings.Cut(id, "::"); ok && strings.HasSuffix(file, ".py") {
			return name
		}
		return id
	}
	ids := map[string]string{}
	for _, f := range findings {
		if f.Format != "pytest" || !f.Summary || len(f.Tests) == 0 {
			continue
		}
		name := withoutFile(f.Tests[0])
		if other, seen := ids[name]; seen && other != f.Tests[0] {
			ids[name] = "" // Two files have a test of this name.
		} else {
			ids[name] = f.Tests[0]
		}
	}
	for _, f := range findings {
		if f.Format == "pytest" && !f.Summary && len(f.Tests) > 0 {
			if id := ids[withoutFile(f.Tests[0])]; id != "" {
				f.Tests[0] = id
			}
		}
	}
}
