package format

// docsRules are for documentation builders and link checkers. Sphinx's
// "file:line: WARNING:" lines are ordinary diagnostics.
var docsRules = []rule{
	{
		format: "sphinx", kind: Lint, keywords: []string{": WARNING: ", ": ERROR: ", ": CRITICAL: "},
		match: newPattern(`^(?P<file>\S+\.\w+):(?:docstring of [\w.]+:\d*:)?:? (?:` +
			`(?P<warning>WARNING)|ERROR|CRITICAL): (?P<message>.*?)(?: \[(?P<type>[\w.]+)\])?$`),
	},
	{
		format: "sphinx", kind: Lint, read: readNextLine,
		keywords: []string{
			"^Warning, treated as error:", "^Extension error:", "^Extension error (",
			"^Configuration error:", "^Theme error:", "^Sphinx error:",
		},
	},
	{
		format: "sphinx", kind: Lint, keywords: []string{"^build finished with problems"}, summary: true,
		read: readWarningsAsErrors,
	},
	{
		format: "sphinx", kind: Lint, keywords: []string{") broken "},
		match: newPattern(`^\(.*line +\d+\) (?P<message>broken .*)`),
	},
	{
		format: "mkdocs", kind: Lint, keywords: []string{"^WARNING -  ", "^ERROR   -  "},
		match: newPattern(`^(?:(?P<warning>WARNING)|ERROR) +- +(?P<message>.*)`),
	},
	{
		format: "mkdocs", kind: Lint, keywords: []string{"warnings in strict mode"}, summary: true,
		read: readWarningsAsErrors,
	},
	{
		format: "lychee", kind: Lint, keywords: []string{
			"] http", "] <http", "] file:", "] <file:", "^file://",
			"^http",
		}, read: readLink,
		match: newPattern(`^(?:[*✗] )?(?:\[(?P<type>[45]\d\d|ERR|ERROR|` +
			`TIMEOUT)\] )?<?\w+://\S+(?: \(at [\d:]+\))? \| `),
	},
	{format: "lychee", kind: Lint, keywords: []string{"^🔍 "}, match: newPattern(`🚫 [1-9]`), summary: true},
	{
		format: "markdown-link-check", kind: Lint, keywords: []string{"^[✖] "},
		match: newPattern(`^\[✖\] (?P<message>.*)`),
	},
	{
		format: "htmlproofer", kind: Lint, keywords: []string{"^* At "},
		match: newPattern(`^\* At (?P<file>\S+):(?P<line>\d+):$`), read: readNextLine,
	},
	{format: "pyspelling", kind: Lint, keywords: []string{"^Misspelled words:"}, read: readPySpelling},
	{
		format: "tex", kind: Compile, keywords: []string{
			"^! LaTeX Error: ", "^! Undefined control", "^! Missing ",
			"^! Package ",
		}, match: newPattern(`^! (?P<message>.*)`), read: readTeX,
	},
	{
		format: "docusaurus", kind: Lint, keywords: []string{
			"^- Broken link on source page",
			"^- Broken anchor on source page",
		}, read: readBlock,
	},
}

var lycheeInput = newPattern(`^\[(?P<file>.+)\]:$`)

func readLink(p *parser, f *Finding) bool {
	if previous := p.findAdjacentFinding(f.Start, f.Format); previous != nil {
		f.Frames = append(f.Frames, previous.Frames...)
	} else if f.Start > p.nextUnclaimed && lycheeInput.fillFinding(f, p.lines[f.Start-1]) {
		f.Start--
		f.Excerpt = []int{f.Start}
	}
	return f.ErrorType != "" || p.getLevel(f.Headline) == "error"
}

// readPySpelling reads a file's name, and its words between two separators.
func readPySpelling(p *parser, f *Finding) bool {
	first := f.Start + 3
	if !hasPrefix(p.lineAt(first-1), "-----") || p.lineAt(first) == "" {
		return false
	}
	f.End = p.findOrEnd(first+1, first+maxReportLines, newPrefixMatcher("-----"))
	p.setHeadline(f, first)
	f.Message = "Misspelled words: " + p.joinLines(first, f.End)
	f.Excerpt = append(f.Excerpt, f.Start+1)
	p.addExcerptLines(f, first, f.End, maxDetailLines)
	return true
}

func readTeX(p *parser, f *Finding) bool {
	if source := p.findLine(f.Start+1, f.Start+maxDetailLines, newPrefixMatcher("l.")); source >= 0 {
		f.End = source + 1
		f.Excerpt = []int{source}
	}
	return true
}
