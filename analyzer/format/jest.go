package format

import "strings"

var jestRules = []rule{
	{format: "jest", kind: Test, keywords: []string{"^● "}, match: newPattern(`^● (?P<test>.+)$`), read: readJest},
	{
		format: "jest", kind: Test, keywords: []string{
			"^No tests found, exiting with code 1",
			"^No test files found, exiting with code 1",
		},
	},
	{
		format: "jest", kind: Test, keywords: []string{"^Tests:", "^Test Suites:"},
		match: newPattern(`^Test[\w ]+: +\d+ failed`), summary: true,
	},
}

var jestSuite = newPattern(`^FAIL +(?:\S+ +)??(\S+\.\w+)(?: \(.*\))?$`)

func readJest(p *parser, f *Finding) bool {
	title := f.Tests[0]
	f.End = p.findBlockEnd(f.Start, newPrefixMatcher("● "))
	if title == "Console" {
		// The console output of tests is not a failure.
		p.nextUnclaimed = f.End
		return false
	}
	// systemd also draws this bullet, but leaves no blank line under it.
	if p.lineAt(f.Start+1) != "" || hasPrefix(title, "Deprecation Warning", "Validation Warning") {
		return false
	}
	if f.End == f.Start+1 { // Indentation was lost.
		isFrameOrTitle := func(line string) bool { return isFrame(line) || hasPrefix(line, "● ") }
		stack := p.findLine(f.End, f.End+2*maxMessageLines, isFrameOrTitle)
		if stack >= 0 {
			f.End = p.findStackEnd(stack)
		}
	}
	p.extractError(f, f.Start+1)
	if strings.HasSuffix(title, "Error:") || title == "Validation Error" {
		f.Kind = Other
		f.Tests = nil
	}
	if title == "Test suite failed to run" {
		f.Tests = nil
		if suite := p.findLastLine(f.Start-3, f.Start, jestSuite.matches); suite >= p.nextUnclaimed {
			f.Start = suite
			f.Tests = []string{jestSuite.findFirstGroup(p.lines[suite])}
			f.Excerpt = append(f.Excerpt, suite)
		}
	}
	return true
}
