package format

import "strings"

var tapRules = []rule{
	{
		format: "tap", kind: Test, keywords: []string{"^not ok "},
		match: newPattern(`^not ok (?:\d+ )?(?:- )?(?P<test>.+?)(?: # time=.*)?$`), read: readTAP,
	},
	{
		format: "node-test", kind: Test, keywords: []string{"^✖ "},
		match: newPattern(`^✖ (?P<test>.+) \([\d.]+ms\)$`), read: readNodeTest,
	},
}

var (
	tapLocation = newPattern(`^(?:location: '|at: .*?\(?|test at |# \(in test file )` +
		`(?P<file>[^\s'(]+?)(?::|, line )(?P<line>\d+)`)
	tapDirective = newPattern(`(?i) # (?:todo|skip)`)
)

// readTAP reads a failed test point and the YAML block or comments under it.
func readTAP(p *parser, f *Finding) bool {
	if tapDirective.matches(p.lines[f.Start]) {
		return false
	}
	f.End = p.findBlockEnd(f.Start, newPrefixMatcher("not ok ", "ok "))
	if f.End == f.Start+1 {
		isComment := func(line string) bool {
			return hasPrefix(line, "# ") &&
				!hasPrefix(line, "# Subtest", "# tests ")
		}
		f.End = p.skipWhile(f.End, isComment)
		p.addExcerptLines(f, f.Start+1, f.End, maxDetailLines)
	}
	for i := f.Start + 1; i < f.End; i++ {
		key, value, _ := strings.Cut(p.lines[i], ": ")
		value = strings.Trim(value, ` '"`)
		switch key {
		case "failureType":
			if value == "subtestsFailed" {
				f.Summary = true
				f.Tests = nil
			}
		case "name":
			f.ErrorType = value
		case "expected", "actual", "found", "wanted":
			f.Excerpt = append(f.Excerpt, i)
		case "error", "message":
			p.setHeadline(f, i)
			if !hasPrefix(value, "|", ">") {
				f.Message = value
			} else if end := min(f.End, p.findBlockEnd(i, matchNothing)); end > i+1 {
				f.Headline = i + 1
				f.Message = p.lines[i+1]
				p.addExcerptLines(f, i+2, end, maxDetailLines)
				i = end - 1
			}
		case "stack":
			if len(f.Excerpt) == 0 { // Nothing else says why.
				p.extractError(f, i+1)
			}
			return true
		default:
			if len(f.Frames) == 0 && tapLocation.fillFinding(f, p.lines[i]) {
				f.Excerpt = append(f.Excerpt, i)
			}
		}
	}
	return true
}

// readNodeTest reads the spec reporter of node:test, which gives each failure
// again at the end, under "test at".
func readNodeTest(p *parser, f *Finding) bool {
	f.End = p.findBlockEnd(f.Start, newPrefixMatcher("✖ ", "✔ ", "▶ "))
	if f.End == f.Start+1 { // A suite, or a test whose error comes only at the end.
		f.Summary = true
		f.Tests = nil
		return true
	}
	p.extractError(f, f.Start+1)
	if len(f.Frames) == 0 {
		tapLocation.fillFinding(f, p.lineAt(f.Start-1))
	}
	return true
}
