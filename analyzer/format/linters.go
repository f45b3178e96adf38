package format

import "strings"

// linterRules are for linters with a layout of their own, and final counts.
var linterRules = []rule{
	{
		format: "shellcheck", kind: Lint, keywords: []string{"^In "},
		match: newPattern(`^In (?P<file>.+) line (?P<line>\d+):$`), read: readShellcheck,
	},
	{
		format: "biome", kind: Lint, keywords: []string{" ━━━━━━━━━━"}, read: readBiome,
		match: newPattern(`^(?P<file>\S+?\.\w+)(?::(?P<line>\d+):\d+)? (?P<type>[\w/]+) +(?:FIXABLE +)?━+$`),
	},
	{
		format: "pre-commit", kind: Lint, keywords: []string{"..Failed"}, match: newPattern(`\.\.Failed$`),
		read: readPreCommit,
	},
	{
		format: "pre-commit", kind: Lint, keywords: []string{"^pre-commit hook(s) made changes"}, summary: true,
		remedy: preCommitRemedy,
	},
	{
		format: "annotation", kind: Lint, keywords: []string{"^::error ", "^::warning "}, read: readAnnotation,
		match: newPattern(`^::(?:error|(?P<warning>warning)) (?:.*,)?file=(?P<file>[^,]+?)(?:,(?:.*,)?line=` +
			`(?P<line>\d+))?(?:,.*?)?::(?P<message>.*?)(?:%0A.*)?$`),
	},
	{
		format: "checkstyle", kind: Lint, keywords: []string{".java:["},
		match: newPattern(`^(?P<file>\S+):\[(?P<line>\d+)(?:,\d+)?\] \(\w+\) (?P<message>(?P<type>\w+): .*)`),
	},
	{
		format: "spotbugs", kind: Lint, keywords: []string{".java:[line"},
		match: newPattern(`^(?P<message>.*?)(?: \[[^\]]+\])? (?:\w+ )*[Aa]t (?P<file>\w+\.java):\[lines? ` +
			`(?P<line>\d+).* (?P<type>[A-Z_0-9]+)$`),
	},
	{format: "pmd", kind: Lint, keywords: []string{"^PMD Failure: "}, match: newPattern(`Rule:(?P<type>\w+)`)},
	{
		format: "phpcs", kind: Lint, keywords: []string{"| ERROR ", "| WARNING "},
		match: newPattern(`^\d+ \| (?:ERROR|(?P<warning>WARNING)) +\| (?:\[.\] )?(?P<message>.*)`), read: readPHPCS,
	},
	{
		format: "phpstan", kind: Lint, keywords: []string{"^Line  "}, match: newPattern(`^Line +\S+\.php`),
		read: readPHPStan,
	},
	{
		format: "tslint", kind: Lint, keywords: []string{"]: "},
		match: newPattern(`^(?:ERROR: )?(?:\((?P<type>[\w-]+)\) )?(?P<file>\S+\.\w+)\[(?P<line>\d+), \d+\]: ` +
			`(?P<message>.*)`),
	},
	{
		format: "bandit", kind: Lint, keywords: []string{"^>> Issue: ["},
		match: newPattern(`^>> Issue: \[(?P<type>[\w:]+)\] (?P<message>.*)`), read: readBandit,
	},
	{
		format: "psalm", kind: Lint, keywords: []string{"psalm.dev/"},
		match: newPattern(`^(?:ERROR|(?P<warning>INFO)): (?P<type>\w+) - (?P<file>\S+):(?P<line>\d+):\d+ - ` +
			`(?P<message>.*?) \(see \S+\)$`),
	},
	{
		format: "pydocstyle", kind: Lint, keywords: []string{" in public ", " in private ", " at module level:"},
		match: newPattern(`^(?P<file>\S+\.py):(?P<line>\d+) .*:$`), read: readNextLine,
	},
	{
		format: "sqlfluff", kind: Lint, keywords: []string{"^== ["},
		match: newPattern(`^== \[(?P<file>.+)\] FAIL$`), read: readSQLFluff,
	},
	{
		format: "dart", kind: Lint, keywords: []string{" • "},
		match: newPattern(`^(?:error|(?P<warning>warning|info)) • (?P<message>.*) • (?P<file>\S+):` +
			`(?P<line>\d+):\d+ • (?P<type>\w+)$`),
	},
	{
		format: "commitlint", kind: Lint, keywords: []string{"^✖  "},
		match: newPattern(`^✖ +(?P<message>.*) \[(?P<type>[a-z-]+)\]$`),
	},
	{
		format: "ruff", kind: Lint, keywords: []string{"^[*] "}, match: newPattern(`fixable with .*--fix`),
		summary: true, remedy: "ruff check --fix",
	},
	{
		format: "summary", kind: Lint, summary: true,
		keywords: []string{
			"^Found ", "^✖ ", " offense", " issues:", "^Checkstyle ends", "Issues found: ",
			" informations", "^Summary: ",
		},
		match: newPattern(`^Found (?:\d+ warnings? and )?[1-9]\d* errors?\b|^✖ \d+ problems? \([1-9]|` +
			`, [1-9]\d* offenses? detected|^[1-9]\d* issues:$` +
			`|^Checkstyle ends with|Issues found: [1-9]|^[1-9]\d* errors?, \d+ warnings?, |^Summary: [1-9]\d* error`),
	},
	{
		format: "eslint", kind: Lint, keywords: []string{"^ESLint found too many warnings"}, summary: true,
		read: readWarningsAsErrors,
	},
	{format: "eslint", kind: Lint, keywords: []string{"^ESLint couldn't ", "^No files matching the pattern "}},
	{
		format: "golangci-lint", kind: Lint, keywords: []string{"issues found"},
		match: newPattern(`^(?:Error: )?issues found$`), summary: true,
	},
	{
		format: "golangci-lint", kind: Lint, keywords: []string{`^level=error msg="`},
		match: newPattern(`^level=error msg="(?P<message>.*?)"?$`),
	},
	{
		format: "knip", kind: Lint, keywords: []string{"^Unused ", "^Unlisted ", "^Unresolved imports"},
		match: newPattern(`^[\w ]+ \(\d+\)$`), read: readKnip,
	},
}

const preCommitRemedy = "pre-commit run --all-files"

var (
	shellcheckNote = newPattern(`^\^[-^]* (?P<message>(?P<type>SC\d+)(?: \(\w+\))?: .*)`)
	sqlfluffRow    = newPattern(`^L: *\d+ \| P: *\d+ \| +(?P<type>\w+) \| (?P<message>.*)`)
	phpstanRow     = newPattern(`^:?(\d+) +(.*)`)
)

func readShellcheck(p *parser, f *Finding) bool {
	note := f.Start + 2
	if !shellcheckNote.fillFinding(f, p.lineAt(note)) {
		return false
	}
	f.Headline = note
	f.End = p.skipWhile(note, newPrefixMatcher("^"))
	p.addExcerptLines(f, f.Start, f.End, maxDetailLines)
	return true
}

func readBiome(p *parser, f *Finding) bool {
	f.End = p.findBlockEnd(f.Start, newContainsMatcher(" ━━━━━━━━━━"))
	if message := p.findLine(f.Start+1, f.End, isNonBlank); message >= 0 {
		p.setHeadline(f, message)
		mark, rest, _ := strings.Cut(f.Message, " ")
		f.Message = rest
		f.Warning = mark != "×" && mark != "✖"
		f.Excerpt = append(f.Excerpt, p.findLine(message, f.End, newPrefixMatcher("> ")))
	}
	if f.ErrorType == "format" || strings.HasSuffix(f.ErrorType, "organizeImports") {
		f.Remedy = "biome check --write"
	}
	return true
}

// readPreCommit reads the header of a failed hook. Other rules parse its output, so it is a
// summary unless the hook modified files.
func readPreCommit(p *parser, f *Finding) bool {
	isField := newPrefixMatcher("- hook id: ", "- exit code: ", "- duration: ", "- files were modified")
	f.End = p.skipWhile(f.Start+1, isField)
	f.ErrorType = strings.TrimPrefix(p.lineAt(f.Start+1), "- hook id: ")
	hookName := strings.TrimRight(strings.TrimSuffix(p.lines[f.Start], "Failed"), ".")
	f.Message = hookName + " failed"
	f.Summary = true
	if p.lineAt(f.End-1) == "- files were modified by this hook" {
		f.Message = hookName + ": files were modified by this hook"
		f.Summary = false
		f.Remedy = preCommitRemedy
	}
	p.addExcerptLines(f, f.Start+1, f.End, maxDetailLines)
	if hasPrefix(p.lineAt(f.End+1), "Fixing ", "Rewriting ", "reformatted ") && !f.Summary {
		p.addExcerptLines(f, f.End+1, f.End+2, 1)
		f.End += 2
	}
	return f.End > f.Start+1
}

// readAnnotation reads a workflow command that the runner did not render.
func readAnnotation(p *parser, f *Finding) bool {
	if d, ok := parseDiagnostic(f.Message); ok {
		f.Message = d.message
		f.Frames = []Frame{newFrame(d.file, d.line, "")}
	}
	identifyLinter(f)
	// Test runners annotate the failures that they also print in full.
	if contains(p.lines[f.Start], " › ", " > ", "%0A    at ") {
		f.Kind = Test
		f.Summary = true
	}
	return true
}

// readKnip reads a list whose header counts its lines.
func readKnip(p *parser, f *Finding) bool {
	heading, count, _ := strings.Cut(strings.TrimSuffix(p.lines[f.Start], ")"), " (")
	f.End = p.findOrEnd(f.End, f.End+min(parseLineNumber(count), maxReportLines), isBlank)
	f.Message = heading + ": " + p.joinLines(f.Start+1, min(f.End, f.Start+2))
	p.addExcerptLines(f, f.Start+1, f.End, maxDetailLines)
	return f.End > f.Start+1
}

func readSQLFluff(p *parser, f *Finding) bool {
	f.End = p.skipWhile(f.End, newPrefixMatcher("L:", "|"))
	p.setHeadline(f, f.Start+1)
	p.addExcerptLines(f, f.Start+1, f.End, maxDetailLines)
	if !sqlfluffRow.fillFinding(f, p.lineAt(f.Start+1)) {
		return false
	}
	if rest, isWrapped := strings.CutPrefix(p.lineAt(f.Start+2), "| "); isWrapped {
		f.Message += " " + rest
	}
	f.Frames[0].Line = parseLineNumber(strings.Fields(p.lines[f.Start+1][len("L:"):])[0])
	return true
}

func readBandit(p *parser, f *Finding) bool {
	f.End = p.findBlockEnd(f.Start, matchNothing)
	if location := p.findLine(f.Start, f.End, newPrefixMatcher("Location: ")); location >= 0 {
		bareLocation.fillFinding(f, strings.TrimPrefix(p.lines[location], "Location: "))
		f.Excerpt = []int{location}
	}
	return true
}

// readPHPCS rejoins a row of its table, and looks above the table for the file.
func readPHPCS(p *parser, f *Finding) bool {
	f.End = p.skipWhile(f.End, newPrefixMatcher("|"))
	for _, row := range p.lines[f.Start+1 : min(f.End, f.Start+maxDetailLines)] {
		f.Message += " " + strings.TrimLeft(row, "| ")
	}
	p.addExcerptLines(f, f.Start, f.End, maxDetailLines)
	line, _, _ := strings.Cut(p.lines[f.Start], " ")
	if previous := p.findAdjacentFinding(f.Start, f.Format); previous != nil && len(previous.Frames) > 0 {
		f.Frames = []Frame{newFrame(previous.Frames[0].File, parseLineNumber(line), "")}
	} else if file, ok := strings.CutPrefix(p.lineAt(f.Start-4), "FILE: "); ok {
		f.Frames = []Frame{newFrame(file, parseLineNumber(line), "")}
	}
	return true
}

func readPHPStan(p *parser, f *Finding) bool {
	first := f.Start + 2
	row := phpstanRow.findGroups(p.lineAt(first))
	if row == nil {
		return false
	}
	f.Frames = []Frame{newFrame(strings.Fields(p.lines[f.Start])[1], parseLineNumber(row[1]), "")}
	f.End = p.skipUntil(first, func(line string) bool { return line == "" || hasPrefix(line, "---") })
	p.setHeadline(f, first)
	f.Message = row[2]
	p.addExcerptLines(f, first, f.End, maxDetailLines)
	return true
}
