package format

import "strings"

var formatterRules = []rule{
	{
		format: "ruff", kind: Lint, keywords: []string{"^Would reformat: "},
		match: newPattern(`^Would reformat: (?P<file>.+)`), remedy: "ruff format",
	},
	{
		format: "black", kind: Lint, keywords: []string{"^would reformat "},
		match: newPattern(`^would reformat (?P<file>.+)`), remedy: "black .",
	},
	{
		format: "black", kind: Lint, keywords: []string{"^error: cannot format "},
		match: newPattern(`^error: (?P<message>cannot format (?P<file>.+?): .*)`),
	},
	{
		format: "summary", kind: Lint, keywords: []string{" would be reformatted"},
		match: newPattern(`^[1-9]\d* files? would be`), summary: true,
	},
	{
		format: "isort", kind: Lint, keywords: []string{"Imports are incorrectly sorted"}, remedy: "isort .",
		match: newPattern(`^ERROR: (?P<message>(?P<file>.+) Imports are incorrectly sorted.*)`),
	},
	{
		format: "prettier", kind: Lint, keywords: []string{"^Code style issues found "}, read: readPrettier,
		remedy: "prettier --write .",
	},
	{
		format: "prettier", kind: Lint, keywords: []string{": SyntaxError: "}, read: readBlock,
		match: newPattern(`^(?P<file>\S+\.\w+): (?P<message>(?P<type>SyntaxError): .*\((?P<line>\d+):\d+\))$`),
	},
	{
		format: "rustfmt", kind: Lint, keywords: []string{"^Diff in "}, read: readRustfmt, remedy: "cargo fmt",
		match: newPattern(`^(?P<message>Diff in (?P<file>.+?)(?::| at line )(?P<line>\d+)):$`),
	},
	{
		format: "stylua", kind: Lint, keywords: []string{"^Diff in "},
		match: newPattern(`^(?P<message>Diff in (?P<file>.+\.luau?)):$`), read: readNumberedDiff, remedy: "stylua .",
	},
	// Deno and dprint.
	{
		format: "dprint", kind: Lint, keywords: []string{"^from "}, match: newPattern(`^from (?P<file>\S+\.\w+):$`),
		read: readNumberedDiff,
	},
	{
		format: "summary", kind: Lint, keywords: []string{" not formatted file"}, match: newPattern(`Found [1-9]`),
		summary: true,
	},
	{
		format: "swiftformat", kind: Lint, keywords: []string{"^Source input did not pass lint check"},
		summary: true, read: readWarningsAsErrors, remedy: "swiftformat .",
	},
	{
		format: "dart", kind: Lint, keywords: []string{"^Changed "},
		match: newPattern(`^Changed (?P<file>\S+\.dart)$`), remedy: "dart format .",
	},
}

// readPrettier extends f backward over the file names, which are ordinary warnings until the final line.
func readPrettier(p *parser, f *Finding) bool {
	for f.Start > p.nextUnclaimed && p.getLevel(f.Start-1) == "warning" && !strings.Contains(p.lines[f.Start-1], " ") {
		f.Start--
	}
	for _, file := range p.lines[f.Start:f.Headline] {
		f.Frames = append(f.Frames, newFrame(file, 0, ""))
	}
	p.addExcerptLines(f, f.Start, f.Headline, maxDetailLines)
	return true
}

// readRustfmt reads a diff whose blank lines may have lost their one space.
func readRustfmt(p *parser, f *Finding) bool {
	isDiffLine := func(i int) bool {
		return p.lines[i] == "" || p.getIndent(i) > p.getIndent(f.Start) || hasPrefix(p.lines[i], "+", "-")
	}
	for f.End < len(p.lines) && isDiffLine(f.End) {
		f.End++
	}
	p.addDiffExcerpt(f, f.Start+1, f.End)
	return true
}

var numberedChange = newPattern(`^[\d ]+\| ?[+-]`)

// readNumberedDiff reads a diff whose lines start with their numbers.
func readNumberedDiff(p *parser, f *Finding) bool {
	f.End = p.skipWhile(f.End, isSourceOrEllipsis)
	for i := f.Start + 1; i < f.End && len(f.Excerpt) < maxDetailLines; i++ {
		if numberedChange.matches(p.lines[i]) {
			f.Excerpt = append(f.Excerpt, i)
		}
	}
	f.Message = "Diff in " + f.Frames[0].File
	return len(f.Excerpt) > 0
}

func isSourceOrEllipsis(line string) bool {
	return line == "..." || hasPrefix(strings.TrimLeft(line, "0123456789 "), "|")
}
