package format

import "strings"

// A diff in a log is mostly that of a formatter, or of git showing that
// generated files are stale.
var diffRules = []rule{
	{format: "diff", kind: Lint, keywords: []string{"^diff ", "^--- "}, read: readDiff},
	{format: "git", kind: Lint, keywords: []string{"^Changes not staged for commit:"}, read: readGitStatus},
}

var (
	diffHunk    = newPattern(`^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@`)
	gitModified = newPattern(`^(?:modified|deleted): +(?P<file>.+)`)
)

// readDiff reads the changes to one file.
func readDiff(p *parser, f *Finding) bool {
	after := p.findLine(f.Start+1, f.Start+6, newPrefixMatcher("+++ "))
	if after < 0 || !hasPrefix(p.lines[after-1], "--- ") || !diffHunk.matches(p.lineAt(after+1)) {
		return false
	}
	file, _, _ := strings.Cut(strings.TrimSpace(p.lines[after][len("+++"):]), "\t")
	file = strings.TrimSuffix(strings.TrimPrefix(file, "b/"), ":after")
	if !strings.ContainsAny(file, "./") || file == "/dev/null" {
		file, _, _ = strings.Cut(strings.TrimPrefix(p.lines[after-1][len("--- "):], "a/"), "\t")
	}
	// Assertions print diffs too, headed "expected" and "actual".
	if !strings.ContainsAny(file, "./") && !hasPrefix(p.lines[after-1], "--- a/") {
		return false
	}
	f.Frames = []Frame{newFrame(file, parseLineNumber(diffHunk.findFirstGroup(p.lines[after+1])), "")}
	f.Message = "Diff in " + file
	if hasSuffix(p.lines[after-1], ".go.orig") {
		f.Format = "gofmt"
		f.Message = file + " is not formatted"
		f.Remedy = "gofmt -w " + file
	}
	if hasSuffix(file, "go.mod", "go.sum") {
		f.Remedy = "go mod tidy"
	}
	f.End = p.findHunksEnd(after + 1)
	p.addDiffExcerpt(f, after+1, f.End)
	return true
}

// findHunksEnd returns the end of the hunks that start at line i, from the line counts in their headers.
func (p *parser) findHunksEnd(i int) int {
	for hasPrefix(p.lineAt(i), "@@ ") {
		m := diffHunk.findGroups(p.lines[i])
		if m == nil {
			break
		}
		size := func(s string) int { return parseLineNumber(s) + 1 - min(len(s), 1) } // It is 1 when left out.
		baseIndent := p.getIndent(i)
		before := size(m[2])
		after := size(m[3])
		for i++; i < len(p.lines) && (before > 0 || after > 0); i++ {
			switch line := p.lines[i]; {
			case line == "" || p.getIndent(i) > baseIndent:
				before--
				after--
			case line[0] == '-':
				before--
			case line[0] == '+':
				after--
			case line[0] != '\\':
				return i
			}
		}
	}
	return i
}

// addDiffExcerpt shows the first lines of a diff that add or remove some text.
func (p *parser) addDiffExcerpt(f *Finding, from, to int) {
	for i := from; i < to && len(f.Excerpt) < maxDetailLines; i++ {
		if len(p.lines[i]) > 1 && hasPrefix(p.lines[i], "+", "-") {
			f.Excerpt = append(f.Excerpt, i)
		}
	}
}

func readGitStatus(p *parser, f *Finding) bool {
	first := p.findLine(f.Start, f.Start+5, gitModified.matches)
	if first < 0 {
		return false
	}
	for f.End = first; gitModified.fillFinding(f, p.lineAt(f.End)); {
		f.End++
	}
	p.setHeadline(f, first)
	p.addExcerptLines(f, first, f.End, maxDetailLines)
	return true
}
