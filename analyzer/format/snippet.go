package format

import "strings"

// rustc's diagnostic layout is also that of clippy, ruff, typos, oxlint and others: a message,
// a pointer to the location, and marked source.
//
//	error[E0308]: mismatched types
//	 --> src/main.rs:2:18
var snippetRules = []rule{
	{format: "snippet", kind: Lint, read: readSnippet},
	{
		format: "rustc", kind: Compile, read: readCouldNotCompile,
		keywords: []string{
			"^error: could not compile ", "^error: Could not compile ", "^error: aborting due to ",
			"^error: could not document ",
		},
	},
}

var (
	snippetPointer = newPattern(`^(?:-->|╭▸|┌─|[╭,][─-]\[) ?(?P<file>[^\s\]]+?):(?P<line>\d+)(?::\d+)?\]?$`)
	snippetHeading = newPattern(`^(?:(?:error|(?P<warning>warning|help|info))(?:\[(?P<type>[^\]]+)\])?: ` +
		`(?P<message>.*)` +
		`|(?:[×x]|(?P<warning>[⚠!])) (?:(?P<type>[\w/-]+\([\w/-]+\)): )?(?P<message>.*)` +
		`|(?P<message>(?P<type>[A-Z]+\d+|[a-z-]+):? .*))$`)
	rustLint = newPattern("rust-clippy/.*#(\\w+)|`(?:#\\[(?:deny|warn|forbid)\\(|-[DW] )([\\w:-]+)")
)

func isSnippetPointer(line string) bool {
	// The first byte rejects most lines.
	if line == "" || strings.IndexByte("-,\xe2", line[0]) < 0 {
		return false
	}
	return hasPrefix(line, "--> ", "╭", "┌─", ",-[") && snippetPointer.matches(line)
}

func readSnippet(p *parser, f *Finding) bool {
	pointer := f.Start + 1
	if !isSnippetPointer(p.lineAt(pointer)) || hasPrefix(p.lines[f.Start], "note: ") {
		return false
	}
	snippetHeading.fillFinding(f, p.lines[f.Start])
	snippetPointer.fillFinding(f, p.lines[pointer])
	for f.End = pointer + 1; p.lineAt(f.End) != ""; f.End++ {
		line := p.lines[f.End]
		isNote := hasPrefix(line, "note: ", "help: ", "...")
		isSource := p.getIndent(f.End) > p.getIndent(f.Start) || isDigit(line[0]) || line[0] == '|'
		if !isNote && (isSnippetPointer(p.lineAt(f.End+1)) || !isSource) {
			break
		}
	}
	f.Excerpt = []int{pointer}
	if marks := p.findLine(pointer+1, f.End, isSnippetMark); marks >= 0 {
		f.Excerpt = append(f.Excerpt, marks-1, marks)
	}
	switch {
	case strings.HasSuffix(f.Frames[0].File, ".rs") && !strings.Contains(f.Message, "` should be `"):
		p.identifyRustLint(f)
	case f.ErrorType == "unformatted":
		f.Format = "ruff"
		f.Remedy = "ruff format"
		f.Message = "Would reformat: " + f.Frames[0].File
	case strings.Contains(f.Message, " [*] "):
		f.Format = "ruff"
		f.Remedy = "ruff check --fix"
		f.Message = strings.Replace(f.Message, " [*]", "", 1)
	}
	return true
}

// readCouldNotCompile marks f as a summary, unless a signal terminated the compiler.
func readCouldNotCompile(p *parser, f *Finding) bool {
	readCauses(p, f)
	f.Summary = !contains(p.lineAt(f.End-1), "(signal: ")
	if !f.Summary {
		f.Kind = Other
	}
	return true
}

// isSnippetMark reports whether line underlines the source line above it.
func isSnippetMark(line string) bool {
	return hasPrefix(line, "|", "·", ":", "│", "╰╴") && contains(line, "^", "━", "──")
}

func (p *parser) identifyRustLint(f *Finding) {
	f.Format = "rustc"
	f.Kind = Compile
	notes := strings.Join(p.lines[f.Start:min(f.End, f.Start+4*maxMessageLines)], "\n")
	if f.ErrorType != "" || !contains(notes, "clippy", "`#[", "`-D ") {
		return
	}
	f.Kind = Lint
	f.ErrorType = strings.ReplaceAll(rustLint.findFirstGroup(notes), "-", "_")
	if strings.Contains(notes, "clippy") {
		f.Format = "clippy"
		f.ErrorType = "clippy::" + strings.TrimPrefix(f.ErrorType, "clippy::")
	}
}
