package format

import "strings"

var rspecRules = []rule{
	{format: "rspec", kind: Test, keywords: digitKeywords, match: numberedTitle, read: readRSpec},
	{format: "rspec", kind: Other, keywords: []string{"^An error occurred "}, read: readRSpec},
	{
		format: "rspec", kind: Test, keywords: []string{"^rspec "},
		match: newPattern(`^rspec '?(?P<file>[^\s:\[]+)(?::(?P<line>\d+)|\S+) # (?P<test>.+)$`), summary: true,
	},
	{
		format: "rspec", kind: Test, keywords: []string{" example"},
		match: newPattern(`^\d+ examples?, (?:[1-9]\d* failure|.* errors? occurred)`), summary: true,
	},
	{
		format: "minitest", kind: Test, keywords: []string{"Failure:", "Error:"},
		match: newPattern(`^(?:\d+\) )?(?:Failure|Error):$`), read: readMinitest,
	},
	{
		format: "minitest", kind: Test, keywords: []string{" assertions, "},
		match: newPattern(`^\d+ (?:runs|tests), .*\b[1-9]\d* (?:failures|errors)`), summary: true,
	},
}

var (
	rubyClass    = newPattern(`^((?:[A-Z]\w*::)*[A-Z]\w*):(?: |$)`)
	minitestName = newPattern(`^(?P<test>.+#.+?|\w+\([\w:]+\))(?: +\[(?P<file>.+):(?P<line>\d+)\]:?|:)$`)
)

func readRSpec(p *parser, f *Finding) bool {
	source := p.findLine(f.Start+1, f.Start+4, newPrefixMatcher("Failure/Error:", "Got "))
	// A pending example has its reason first, as a comment.
	if source < 0 || hasPrefix(p.lineAt(f.Start+1), "# ") {
		return false
	}
	stack := p.findOrEnd(source, source+maxReportLines, func(line string) bool {
		return isFrame(line) || numberedTitle.matches(line) || hasPrefix(line, "Finished in ", "An error occurred ")
	})
	f.End = p.findStackEnd(stack)
	message := source + 1
	if p.lines[source] == "Failure/Error:" { // The source takes several lines.
		message = p.findOrEnd(source, stack, isBlank)
	}
	f.Excerpt = []int{source}
	p.extractError(f, message)
	if class := rubyClass.findFirstGroup(p.lines[f.Headline]); class != "" {
		f.ErrorType = class
	}
	return true
}

func readMinitest(p *parser, f *Finding) bool {
	if !minitestName.fillFinding(f, p.lineAt(f.Start+1)) {
		return false
	}
	f.End = p.findOrEnd(f.Start+2, f.Start+maxReportLines, isBlank)
	f.Headline = f.Start + 1
	p.extractError(f, f.Start+2)
	f.ErrorType = strings.TrimPrefix(rubyClass.findFirstGroup(f.Message), "Expected")
	return true
}
