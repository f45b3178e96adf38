package format

// runnerRules are for test runners with simple reports.
var runnerRules = []rule{
	{
		format: "julia", kind: Test, keywords: []string{"Test Failed at ", "Error During Test at "}, read: readJulia,
		match: newPattern(`^(?:(?P<test>.+): )?(?:Test Failed|Error During Test) at (?P<file>.+):(?P<line>\d+)$`),
	},
	{
		format: "dart-test", kind: Test, keywords: []string{" [E]"},
		match: newPattern(`^\d+:\d+ \+\d+(?: ~\d+)? -\d+: (?P<test>.+) \[E\]$`), read: readParagraph,
	},
	{
		format: "dart-test", kind: Test, keywords: []string{" (failed)"},
		match: newPattern(`^❌ (?P<test>.+) \(failed\)$`), read: readParagraph,
	},
	{
		format: "pest", kind: Test, keywords: []string{"^FAILED  "},
		match: newPattern(`^FAILED  (?P<test>\S+ > .+?)(?: {2,}\w+)?$`), read: readParagraph,
	},
	{
		format: "testthat", kind: Test, keywords: []string{"── Failure (", "── Error ("}, read: readParagraph,
		match: newPattern(`^── \w+ \('?(?P<file>[^:]+):(?P<line>\d+):\d+'?\): (?P<test>.+?)(?: ─+)?$`),
	},
	{
		format: "forge", kind: Test, keywords: []string{"^[FAIL"},
		match: newPattern(`^\[FAIL(?:\. Reason)?: (?P<message>.*)\] (?P<test>\w+)\(`),
	},
	{
		format: "meson", kind: Test, keywords: []string{" FAIL ", " TIMEOUT "},
		match: newPattern(`^\d+/\d+ (?P<test>.+?) +(?:FAIL|TIMEOUT) +[\d.]+s\b`), summary: true,
	},
}

// readParagraph reads the message that follows a test's name, up to a blank line.
func readParagraph(p *parser, f *Finding) bool {
	f.End = p.findOrEnd(f.Start+1, f.Start+maxMessageLines, func(line string) bool {
		return line == "" || hasPrefix(line, "── ", "❌", "✅") || hasSuffix(line, " [E]")
	})
	p.extractError(f, f.Start+1)
	return true
}

func readJulia(p *parser, f *Finding) bool {
	isEnd := func(line string) bool { return line == "" || hasPrefix(line, "Stacktrace:", "Test Summary:") }
	f.End = p.findOrEnd(f.Start+1, f.Start+maxMessageLines, isEnd)
	isMessage := func(line string) bool { return !hasPrefix(line, "Got exception outside", "Test threw exception") }
	p.setHeadline(f, p.findLine(f.Start+1, f.End, isMessage))
	p.addExcerptLines(f, f.Start+1, f.End, maxDetailLines)
	return true
}
