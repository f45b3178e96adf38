package format

import "strings"

var mochaRules = []rule{
	{
		format: "mocha", kind: Test, keywords: []string{" failing"}, match: newPattern(`^[1-9]\d* failing$`),
		summary: true,
	},
	{format: "jasmine", kind: Test, keywords: digitKeywords, match: numberedTitle, read: readJasmine},
	{format: "mocha", kind: Test, keywords: digitKeywords, match: numberedTitle, read: readMocha},
	{
		format: "karma", kind: Test, keywords: []string{" FAILED"},
		match: newPattern(`^(?:\w+ ?)+ [\d.]+ \([^)]+\) (?P<test>.+) FAILED$`), read: readIndentedError,
	},
	{format: "ava", kind: Test, keywords: []string{"^✘ [fail]: "}, match: newPattern(`^✘ \[fail\]: (?P<test>.+)$`)},
}

var numberedTitle = newPattern(`^\d+\) (?P<test>.+)$`)

// readMocha reads a title, which may span several lines of increasing indentation, and its error:
//
//  1. cart
//     adds prices:
//     AssertionError: expected 1 to equal 2
func readMocha(p *parser, f *Finding) bool {
	last := f.Start
	for !strings.HasSuffix(p.lines[last], ":") {
		last++
		if last > f.Start+maxMessageLines || p.getIndent(last) <= p.getIndent(last-1) {
			return false
		}
	}
	isFrameOrTitle := func(line string) bool { return isFrame(line) || numberedTitle.matches(line) }
	f.End = p.findOrEnd(last+1, last+maxReportLines, isFrameOrTitle)
	message := p.findLine(last+1, last+3, isNonBlank)
	previousEnd := p.findLastLine(f.Start-4, f.Start, isNonBlank) + 1
	followsMochaReport := p.findAdjacentFinding(previousEnd, f.Format) != nil
	switch {
	case isFrame(p.lineAt(f.End)):
		f.End = p.findStackEnd(f.End)
	case message >= 0 && (isException(p.lines[message]) || followsMochaReport):
		f.End = max(message+1, min(f.End, p.findBlockEnd(f.Start, numberedTitle.matches)))
	default:
		return false
	}
	title := append([]string{f.Tests[0]}, p.lines[f.Start+1:last+1]...)
	f.Tests[0] = strings.TrimSuffix(strings.Join(title, " "), ":")
	p.addExcerptLines(f, f.Start, last+1, maxDetailLines)
	p.extractError(f, last+1)
	return true
}

func readJasmine(p *parser, f *Finding) bool {
	if p.lineAt(f.Start+1) != "Message:" {
		return false
	}
	f.End = p.findBlockEnd(f.Start, numberedTitle.matches)
	stack := p.findOrEnd(f.Start, f.End, newPrefixMatcher("Stack:"))
	if f.Start+2 < stack {
		p.setExceptionHeadline(f, f.Start+2)
		p.addMessageExcerpt(f, f.Start+3, stack)
	}
	p.readFrames(f, stack)
	return true
}
