package format

var rubyRules = []rule{{
	format: "rake", kind: Crash, read: readRake,
	keywords: []string{"^rake aborted!", "rails aborted!", "^rails aborted!"},
}, {
	format: "ruby", kind: Crash, keywords: []string{":in `", ":in '"}, read: readRuby,
	match: newPattern("^(?P<file>\\S+):(?P<line>\\d+):in [`'][^']*': (?P<message>.*?(?:\\(" +
		"(?P<type>[A-Z][\\w:]*)\\))?)$"),
}}

func readRuby(p *parser, f *Finding) bool {
	stack := p.findLine(f.Start+1, f.Start+maxMessageLines, newPrefixMatcher("from "))
	if stack >= 0 && isFrame(p.lines[stack]) {
		f.End = p.findStackEnd(stack)
		p.readFrames(f, stack)
		if isProjectFrame(f.Frames[0]) {
			f.Excerpt = nil // The headline has the location.
		}
	}
	return f.ErrorType != "" || f.End > f.Start+1
}

func readRake(p *parser, f *Finding) bool {
	if stack := p.findStackStart(f.Start + 1); stack >= 0 {
		f.End = p.findStackEnd(stack)
	} else {
		f.End = min(f.Start+2, len(p.lines))
	}
	p.extractError(f, f.Start+1)
	f.Summary = hasPrefix(f.Message, "Command failed with status")
	return true
}
