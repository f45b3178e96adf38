package format

var phpunitRules = []rule{
	{format: "phpunit", kind: Test, keywords: []string{"::t", "Test::"}, match: phpunitHeading, read: readPHPUnit},
	{
		format: "phpunit", kind: Test, keywords: []string{"^There w"},
		match: newPattern(`^There (?:was|were) \d+ (?:skipped|incomplete|risky) test`), read: skipPHPUnitList,
	},
	{
		format: "phpunit", kind: Test, keywords: []string{"^Tests: "},
		match: newPattern(`^Tests: \d+, Assertions: \d+.*(?:Errors|Failures): `), summary: true,
	},
}

var phpunitHeading = newPattern(`^\d+\) (?P<test>[\w\\]+::\w+(?: with data set (?:#\d+|"[^"]*"))?)(?: \(.*)?$`)

func endsPHPUnitList(line string) bool {
	return line == "--" || hasPrefix(line, "FAILURES!", "ERRORS!", "WARNINGS!", "OK, but", "OK (", "There was ",
		"There were ")
}

func readPHPUnit(p *parser, f *Finding) bool {
	f.End = p.skipUntil(f.Start+1, func(line string) bool {
		return endsPHPUnitList(line) || contains(line, "::") && phpunitHeading.matches(line)
	})
	p.extractError(f, f.Start+1)
	return true
}

// skipPHPUnitList skips tests that are listed like failures but are none.
func skipPHPUnitList(p *parser, f *Finding) bool {
	p.nextUnclaimed = p.skipUntil(f.Start+1, endsPHPUnitList)
	return false
}
