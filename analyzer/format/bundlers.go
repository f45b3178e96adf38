package format

var bundlerRules = []rule{
	{
		format: "webpack", kind: Compile, keywords: []string{"^ERROR in ", "^ERROR["}, read: readWebpack,
		match: newPattern(`^ERROR(?:\[(?P<type>\w+)\])? in (?:(?P<file>[^\s:(]+\.\w+)(?:[ :(](?P<line>\d+)\S*)?$)?`),
	},
	{format: "webpack", kind: Compile, keywords: []string{"^Module not found: "}},
	{
		format: "esbuild", kind: Compile, keywords: []string{"^✘ [ERROR] ", "^X [ERROR] "},
		match: newPattern(`ERROR\] (?P<message>.*)`), read: readEsbuild,
	},
	{format: "vite", kind: Compile, keywords: []string{"^error during build:"}, read: readVite},
	{
		format: "tsc", kind: Compile, keywords: []string{"^error TS"},
		match: newPattern(`^error (?P<type>TS\d+): (?P<message>.*)`), read: readBlock,
	},
	{format: "next", kind: Compile, keywords: []string{"^Type error: "}, read: readLocationAbove},
}

func readWebpack(p *parser, f *Finding) bool {
	isEnd := func(line string) bool { return line == "" || hasPrefix(line, "ERROR") }
	f.End = p.findOrEnd(f.Start+1, f.Start+maxReportLines, isEnd)
	if len(f.Frames) > 0 {
		isMessage := func(line string) bool { return !hasPrefix(line, "Module build failed", "Module Error") }
		p.setHeadline(f, p.findLine(f.Start+1, f.End, isMessage))
	}
	return true
}

func readEsbuild(p *parser, f *Finding) bool {
	f.End = p.findBlockEnd(f.Start, matchNothing)
	if location := p.findLine(f.Start, f.End, bareLocation.matches); location >= 0 {
		bareLocation.fillFinding(f, p.lines[location])
		p.addExcerptLines(f, location, f.End, 3)
	}
	return true
}

func readVite(p *parser, f *Finding) bool {
	readNextLine(p, f)
	if stack := p.findStackStart(f.Headline); stack >= 0 {
		f.End = p.findStackEnd(stack)
	}
	return true
}
