package format

import "strings"

// ESLint's default layout, which yamllint, stylelint, Vale and Next.js share,
// names a file and then lists its problems.
var eslintRules = []rule{{
	// xo and awesome-lint put the mark first.
	format: "eslint", kind: Lint, keywords: []string{"^✖ ", "^⚠ "}, read: readStylish,
	match: newPattern(`^(?:✖|(?P<warning>⚠)) +\d+:\d+ +(?P<message>.+?) {2,}(?P<type>[\w@/.:-]+)$`),
}, {
	format: "eslint", kind: Lint, keywords: append([]string{"^Line "}, digitKeywords...), read: readStylish,
	match: newPattern(`^(?:Line )?\d+:\d+(?:-\d+:\d+)?(?::|\s+(?:[Ee]rror:?|✖|×|` +
		`(?P<warning>[Ww]arning:?|⚠|suggestion)))\s+(?P<message>.+?)(?:\s{2,}\(?(?P<type>[\w@/.-]+)\)?)?$`),
}}

func readStylish(p *parser, f *Finding) bool {
	row := strings.TrimLeft(strings.TrimPrefix(p.lines[f.Start], "Line "), "✖⚠ ")
	line, _, _ := strings.Cut(row, ":")
	file := p.lineAt(f.Start - 1)
	if previous := p.findAdjacentFinding(f.Start, f.Format); previous != nil && len(previous.Frames) > 0 {
		file = previous.Frames[0].File
	} else if f.Start > p.nextUnclaimed && strings.Contains(file, ".") && !strings.Contains(file, " ") {
		f.Start--
		f.Excerpt = []int{f.Start}
		file, _ = splitLocation(file)
	} else {
		return f.ErrorType != ""
	}
	f.Frames = []Frame{newFrame(file, parseLineNumber(line), "")}
	return true
}
