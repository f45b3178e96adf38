package format

import "strings"

// scannerRules are for tools that search code and configuration for unsafe patterns.
var scannerRules = []rule{
	{
		format: "gosec", kind: Lint, keywords: []string{"] - G"},
		match: newPattern(`^\[(?P<file>.+):(?P<line>\d+)(?:-\d+)?\] - (?P<message>(?P<type>G\d+) .*)`),
	},
	{
		format: "checkov", kind: Lint, keywords: []string{"^Check: CKV"},
		match: newPattern(`^Check: (?P<message>(?P<type>\w+): .*)`), read: readCheckov,
	},
	{
		format: "gitleaks", kind: Lint, keywords: []string{"^RuleID: "},
		match: newPattern(`^RuleID: +(?P<type>\S+)$`), read: readGitleaks,
	},
	{format: "gitleaks", kind: Lint, keywords: []string{"WRN leaks found: "}, summary: true},
}

var checkovLocation = newPattern(`^File: /?(?P<file>.+):(?P<line>\d+)-\d+$`)

// readCheckov skips the checks that passed, which are listed alike.
func readCheckov(p *parser, f *Finding) bool {
	if !hasPrefix(p.lineAt(f.Start+1), "FAILED for resource") {
		return false
	}
	f.End = p.findOrEnd(f.Start+1, min(p.findBlockEnd(f.Start, matchNothing), f.Start+maxDetailLines), isBlank)
	checkovLocation.fillFinding(f, p.lineAt(p.findLine(f.Start, f.End, newPrefixMatcher("File: "))))
	p.addExcerptLines(f, f.Start+1, f.End, 2)
	return true
}

// readGitleaks shows the rule and the location, and never the secret above them.
func readGitleaks(p *parser, f *Finding) bool {
	file := p.findLine(f.Start, f.Start+4, newPrefixMatcher("File: "))
	if file < 0 || !hasPrefix(p.lineAt(file+1), "Line: ") {
		return false
	}
	value := func(i int) string { return strings.TrimSpace(p.lines[i][len("File:"):]) }
	f.End = file + 2
	f.Excerpt = []int{file, file + 1}
	f.Frames = []Frame{newFrame(value(file), parseLineNumber(value(file+1)), "")}
	f.Message = "Possible secret (" + f.ErrorType + ") in " + value(file)
	return true
}
