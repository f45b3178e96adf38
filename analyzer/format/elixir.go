package format

var elixirRules = []rule{
	{
		format: "exunit", kind: Test, keywords: []string{") test ", ") doctest ", ") property "},
		match: exunitHeading, read: readExUnit,
	},
	{format: "mix", kind: Lint, keywords: []string{"mix format failed due to --check-formatted"}, remedy: "mix format"},
	{format: "elixir", kind: Crash, keywords: []string{"^** ("}, match: elixirError, read: readElixir},
}

var (
	exunitHeading  = newPattern(`^\d+\) (?P<test>(?:test|doctest|property) .+ \([\w.]+\))$`)
	elixirError    = newPattern(`^\*\* (?P<message>\((?P<type>[\w.]+)\) .*)`)
	elixirLocation = newPattern(`^(?P<file>\S+\.exs?):(?P<line>\d+)$`)
)

func readExUnit(p *parser, f *Finding) bool {
	f.End = p.findBlockEnd(f.Start, exunitHeading.matches)
	if f.End < f.Start+3 || !elixirLocation.fillFinding(f, p.lines[f.Start+1]) {
		return false
	}
	p.setHeadline(f, f.Start+2)
	elixirError.fillFinding(f, f.Message)
	p.addExcerptLines(f, f.Start+1, p.findOrEnd(f.Start, f.End, newPrefixMatcher("stacktrace:")), maxDetailLines)
	return true
}

func readElixir(p *parser, f *Finding) bool {
	f.End = p.findBlockEnd(f.Start, matchNothing)
	p.addExcerptLines(f, f.Start+1, f.End, 2)
	return true
}
