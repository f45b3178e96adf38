package format

import "strings"

var googleTestRules = []rule{
	{
		format: "googletest", kind: Test, keywords: []string{": Failure"},
		match: newPattern(`^(?:unknown file|(?P<file>.+):(?P<line>\d+)): Failure$`), read: readGoogleTest,
	},
	{format: "googletest", kind: Test, keywords: []string{"^[  FAILED  ] "}, match: googleTestResult, summary: true},
	{
		format: "catch2", kind: Test, keywords: []string{": FAILED:"},
		match: newPattern(`^(?P<file>.+):(?P<line>\d+): FAILED:$`), read: readCatch,
	},
	{
		format: "ctest", kind: Test, keywords: []string{"***Failed", "***Exception", "***Timeout", "***Not Run"},
		match: newPattern(`Test +#\d+: (?P<test>.+?) \.*\*\*\*`), summary: true,
	},
	{
		format: "ctest", kind: Test, keywords: []string{"^The following tests FAILED:"}, summary: true,
		read: newTestListReader(newPattern(`^\d+ - (.+) \([\w ]+\)`)),
	},
	{
		format: "xctest", kind: Test, keywords: []string{".swift:", ": error: -["},
		match: newPattern(`^(?P<file>.+):(?P<line>\d+): error: (?:-\[(?P<test>.+?)\]|(?P<test>\S+)) : (?P<message>.*)`),
	},
}

var googleTestResult = newPattern(`^\[  FAILED  \] (?P<test>[\w/]+\.[\w/]+)`)

func readGoogleTest(p *parser, f *Finding) bool {
	f.End = p.findOrEnd(f.Start+1, f.Start+maxReportLines, func(line string) bool {
		return hasPrefix(line, "[  FAILED  ]", "[ RUN ") || hasSuffix(line, ": Failure")
	})
	if f.End > f.Start+1 {
		p.setHeadline(f, f.Start+1)
		p.addExcerptLines(f, f.Start+2, f.End, maxDetailLines)
		if strings.HasSuffix(f.Message, ":") {
			f.Message = p.joinLines(f.Start+1, f.End)
		}
	}
	resultLine := p.findLine(f.End, f.End+maxReportLines, newPrefixMatcher("[  FAILED  ]", "[ RUN "))
	if resultLine >= 0 {
		googleTestResult.fillFinding(f, p.lines[resultLine])
		if resultLine == f.End && len(f.Tests) > 0 {
			f.Excerpt = append(f.Excerpt, resultLine)
			f.End = resultLine + 1
		}
	}
	return true
}

func readCatch(p *parser, f *Finding) bool {
	f.End = p.findOrEnd(f.Start, f.Start+maxMessageLines, isBlank)
	p.setHeadline(f, p.findLine(f.Start+1, f.End, isNonBlank))
	p.addExcerptLines(f, f.Start+1, f.End, maxDetailLines)
	return true
}
