package format

var vitestRules = []rule{
	{format: "vitest", kind: Test, keywords: []string{"^FAIL "}, match: vitestHeading, read: readVitest},
	{
		format: "vitest", kind: Test, keywords: []string{"^Test Files ", "^Tests "},
		match: newPattern(`^Test[\w ]+  \d+ failed`), summary: true,
	},
}

var vitestHeading = newPattern(`^FAIL +(?:\|[^|]+\| +|\S+ +)??(?:(?P<test>\S+\.\w+ > .+)|(?P<test>\S+) \[ \S+ \])$`)

func readVitest(p *parser, f *Finding) bool {
	// Tests that failed alike share one report.
	body := f.Start + 1
	for vitestHeading.fillFinding(f, p.lineAt(body)) {
		body++
	}
	f.End = p.skipUntil(body, newPrefixMatcher("⎯", "FAIL ", "Test Files "))
	p.extractError(f, body)
	return true
}
