package format

var phpRules = []rule{
	{
		format: "php", kind: Crash, keywords: []string{"Fatal error: "}, read: readPHP,
		match: newPattern(`^(?:PHP )?Fatal error: +(?:Uncaught (?P<message>(?P<type>[\w\\]+).*)|` +
			`(?P<message>.*)) in (?P<file>\S+?)(?::| on line )(?P<line>\d+)$`),
	},
	{
		format: "php", kind: Compile, keywords: []string{"Parse error: "},
		match: newPattern(`^(?:PHP )?Parse error: +(?P<message>.*) in (?P<file>\S+) on line (?P<line>\d+)$`),
	},
}

func readPHP(p *parser, f *Finding) bool {
	if p.lineAt(f.End) == "Stack trace:" {
		f.End = p.skipWhile(f.End+1, newPrefixMatcher("#", "thrown in "))
		p.readFrames(f, f.Start+2)
	}
	return true
}
