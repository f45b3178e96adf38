package format

import "strings"

var goTestRules = []rule{
	{
		format: "gotest", kind: Test, keywords: []string{"^--- FAIL: "},
		match: newPattern(`^--- FAIL: (?P<test>\S+)`), read: readGoTest,
	},
	{
		format: "gotest", kind: Test, keywords: []string{"^=== FAIL: "},
		match: newPattern(`^=== FAIL: \S+ (?P<test>\S+) (?:\(re-run \d+\) )?\(`), read: readGotestsum,
	},
	{
		format: "gotest", kind: Test, keywords: []string{"^FAIL\t", "^FAIL "},
		match: newPattern(`^FAIL\s+\S+\s+(?:[\d.]+s|\[\w+ failed\])$`), summary: true,
	},
	{
		format: "gotest", kind: Test, keywords: []string{`"Action":"fail"`},
		match: newPattern(`^\{.*"Test":"(?P<test>[^"]+)"`), read: readGoTestEvent,
	},
	{
		format: "ginkgo", kind: Test, keywords: []string{"^[FAIL] ", "^[Fail] ", "^[PANICKED!] "},
		match: newPattern(`^\S+ (?P<test>.*\[It\] .*)$`), summary: true, read: readBlock,
	},
	{
		format: "ginkgo", kind: Test, keywords: []string{"^[FAILED] "},
		match: newPattern(`^\[FAILED\] (?P<message>.*)$`), read: readGinkgo,
	},
}

var (
	goTestLog     = newPattern(`^(?P<file>[\w./-]+\.go):(?P<line>\d+):(?: (?P<message>.*))?$`)
	goTestFailure = newPattern(`(?i)\b(?:want|got|expect|fail|error|err\b|mismatch|should|diff|timed? ?out|` +
		`unexpected)`)
	goTestEvent    = newPattern(`"Output":"\s+(?P<file>[\w.-]+\.go):(?P<line>\d+): (?P<message>.*?)(?:\\n)?"[,}]`)
	ginkgoLocation = newPattern(`^In \[\w+\] at: (?P<file>\S+):(?P<line>\d+)`)
)

func isGoTestMark(line string) bool {
	return hasPrefix(line, "=== ", "--- FAIL", "--- PASS", "--- SKIP", "panic: ", "FAIL\t", "ok  \t", "DONE ") ||
		line == "FAIL" || line == "PASS"
}

// readGoTest reads a failed test. What it logged is indented under this
// line, or with -v it came earlier, under "=== RUN".
func readGoTest(p *parser, f *Finding) bool {
	resultLine := f.Start
	name := f.Tests[0]
	f.End = p.findBlockEnd(resultLine, isGoTestMark)
	if p.extractGoTestError(f, resultLine+1) {
		return true
	}
	if next := p.lineAt(f.End); hasPrefix(next, "panic: ") {
		crash := Finding{Start: f.End, End: f.End + 1}
		goPanic.fillFinding(&crash, next)
		readGoPanic(p, &crash)
		p.setHeadline(f, crash.Start)
		f.End = crash.End
		f.Message = crash.Message
		f.ErrorType = crash.ErrorType
		f.Frames = crash.Frames
		f.Excerpt = append(f.Excerpt, crash.Excerpt...)
		return true
	}
	if output, ok := p.takeGoTestOutput(name, resultLine); ok {
		earlier := *f
		earlier.Start = output[0]
		earlier.Headline = output[0]
		earlier.End = output[1]
		if output[1] == resultLine {
			earlier.End = resultLine + 1
			earlier.Headline = resultLine
		}
		if p.extractGoTestError(&earlier, output[0]+1) {
			if earlier.End > resultLine {
				*f = earlier
				return true
			}
			p.addFinding(earlier)
			f.Summary = true
		}
	}
	// A parent fails with its subtests, and they are the ones to name.
	if hasPrefix(p.lineAt(f.End), "--- ") && strings.Contains(p.lineAt(f.End), ": "+name+"/") && !f.Summary {
		f.Summary = true
		f.Tests = nil
	}
	return true
}

// takeGoTestOutput returns the last range of lines that test name logged before resultLine,
// with its header. Each range is returned once.
func (p *parser) takeGoTestOutput(name string, resultLine int) (output [2]int, ok bool) {
	if p.goOutput == nil {
		p.goOutput = map[string][][2]int{}
		for i, line := range p.lines {
			if !hasPrefix(line, "=== RUN ", "=== CONT ", "=== NAME ") {
				continue
			}
			if end := p.skipUntil(i+1, isGoTestMark); end > i+1 {
				test := line[strings.LastIndexByte(line, ' ')+1:]
				p.goOutput[test] = append(p.goOutput[test], [2]int{i, end})
			}
		}
	}
	for len(p.goOutput[name]) > 0 && p.goOutput[name][0][0] < resultLine {
		output = p.goOutput[name][0]
		ok = true
		p.goOutput[name] = p.goOutput[name][1:]
	}
	return output, ok
}

// extractGoTestError selects the headline among a test's log lines. Go prints t.Log and
// t.Error alike, so it prefers testify's report, then the first line that matches
// goTestFailure, then the last line.
func (p *parser) extractGoTestError(f *Finding, from int) bool {
	isLog := func(line string) bool { return strings.Contains(line, ".go:") && goTestLog.matches(line) }
	entry := p.findLastLine(from, f.End, isLog)
	testifyLine := p.findLine(from, f.End, newPrefixMatcher("Error Trace:"))
	if testifyLine >= 0 && p.extractTestifyError(f, testifyLine) {
		return true
	}
	if entry < 0 {
		return false
	}
	isFailureLog := func(line string) bool { return isLog(line) && goTestFailure.matches(line) }
	errorEntry := p.findLine(max(from, entry-3*maxDetailLines), entry+1, isFailureLog)
	if errorEntry >= 0 {
		entry = errorEntry
	}
	p.setHeadline(f, entry)
	goTestLog.fillFinding(f, p.lines[entry])
	p.addExcerptLines(f, entry+1, min(f.End, p.findBlockEnd(entry, isLog)), maxDetailLines)
	return true
}

// extractTestifyError reads the fields of the report that starts on line trace.
func (p *parser) extractTestifyError(f *Finding, trace int) bool {
	end := p.findOrEnd(trace+1, f.End, newPrefixMatcher("Error Trace:"))
	message := p.findLine(trace, end, newPrefixMatcher("Error: ", "Error:\t"))
	if message < 0 {
		return false
	}
	file, line := splitLocation(strings.TrimSpace(strings.TrimPrefix(p.lines[trace], "Error Trace:")))
	f.Frames = []Frame{newFrame(file, line, "")}
	details := p.findOrEnd(message, end, newPrefixMatcher("Diff:", "Test:", "Messages:"))
	p.setHeadline(f, message)
	f.Message = strings.TrimPrefix(p.joinLines(message, details), "Error: ")
	p.addExcerptLines(f, message, details, maxDetailLines)
	f.Excerpt = append(f.Excerpt, trace, p.findLine(message, end, newPrefixMatcher("Messages:")))
	return true
}

func readGotestsum(p *parser, f *Finding) bool {
	f.End = p.skipUntil(f.Start+1, isGoTestMark)
	f.Summary = !p.extractGoTestError(f, f.Start+1)
	return true
}

// readGoTestEvent reads the output of go test -json.
func readGoTestEvent(p *parser, f *Finding) bool {
	f.Message = "--- FAIL: " + f.Tests[0]
	test := `"Test":"` + f.Tests[0] + `"`
	logged := p.findLastLine(max(p.nextUnclaimed, f.Start-maxMessageLines), f.Start, func(line string) bool {
		return strings.Contains(line, test) && goTestEvent.matches(line)
	})
	if logged >= 0 {
		f.Start = logged
		f.Headline = logged
		goTestEvent.fillFinding(f, p.lines[logged])
	}
	return true
}

func readGinkgo(p *parser, f *Finding) bool {
	location := p.findLine(f.Start+1, f.Start+2*maxMessageLines, newPrefixMatcher("In [", "[FAILED] "))
	if location < 0 || !ginkgoLocation.fillFinding(f, p.lines[location]) {
		return false
	}
	f.End = location + 1
	f.Excerpt = []int{location}
	f.Message = strings.TrimPrefix(p.joinLines(f.Start, location), "[FAILED] ")
	p.addExcerptLines(f, f.Start+1, location, maxDetailLines)
	return true
}
