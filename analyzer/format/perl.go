package format

var perlRules = []rule{
	{
		format: "perl", kind: Test, keywords: []string{"^#   Failed test"},
		match: newPattern(`^# +(?P<message>Failed test(?: '(?P<test>.+)')?.*)`), read: readTestMore,
	},
	{
		format: "perl", kind: Test, keywords: []string{"(Wstat: "},
		match: newPattern(`^\S+ +\(Wstat: (?:[1-9]|.*Failed: [1-9])`), summary: true,
	},
	{format: "perl", kind: Test, keywords: []string{"^# Looks like you"}, summary: true},
	{
		format: "perl", kind: Crash, keywords: []string{".pm line ", ".pl line ", ".t line ", ".PL line "},
		match: newPattern(`^(?P<message>[^#].*) at (?P<file>\S+) line (?P<line>\d+)(?:, <\w+> line \d+)?\.$`),
		read:  readPerlMessage,
	},
}

var perlLocation = newPattern(`at (?P<file>\S+) line (?P<line>\d+)\.$`)

func readTestMore(p *parser, f *Finding) bool {
	f.End = p.skipWhile(f.End, func(line string) bool {
		return hasPrefix(line, "#") && !hasPrefix(line, "# Looks like", "#   Failed test")
	})
	if location := p.findLine(f.Start, min(f.End, f.Start+2), perlLocation.matches); location >= 0 {
		perlLocation.fillFinding(f, p.lines[location])
	}
	p.addExcerptLines(f, f.Start+1, f.End, maxDetailLines)
	return true
}

// readPerlMessage marks the most common warnings, which Perl prints in the format of a fatal error.
func readPerlMessage(_ *parser, f *Finding) bool {
	f.Warning = contains(f.Message, "deprecated", "uninitialized", "redefined", "experimental")
	return true
}
