package format

// readBlock adds the lines indented under the first line to f and its excerpt.
func readBlock(p *parser, f *Finding) bool {
	f.End = p.findBlockEnd(f.Start, matchNothing)
	p.addExcerptLines(f, f.Start+1, f.End, maxDetailLines)
	return true
}

// newTestListReader makes a reader for a final list, whose entries name one failed
// test each, in the first group of entry.
func newTestListReader(entry *pattern) func(*parser, *Finding) bool {
	return func(p *parser, f *Finding) bool {
		first := p.skipUntil(f.Start+1, isNonBlank)
		f.End = p.skipWhile(first, entry.matches)
		for i := first; i < f.End; i++ {
			f.Tests = append(f.Tests, entry.findFirstGroup(p.lines[i]))
		}
		if len(f.Tests) == 0 {
			return false
		}
		p.setHeadline(f, first)
		p.addExcerptLines(f, first, f.End, maxDetailLines)
		return true
	}
}

// readNextLine is for a header whose message comes under it.
func readNextLine(p *parser, f *Finding) bool {
	if next := p.findLine(f.Start+1, f.Start+3, isNonBlank); next >= 0 {
		f.End = next + 1
		p.setHeadline(f, next)
	}
	return true
}

var bareLocation = newPattern(`^(?P<file>\S+\.\w+):(?P<line>\d+)(?::\d+)?:?$`)

// readLocationAbove extends f backward to the location, which Next.js and svelte-check print first.
func readLocationAbove(p *parser, f *Finding) bool {
	if f.Start > p.nextUnclaimed && bareLocation.fillFinding(f, p.lines[f.Start-1]) {
		f.Start--
		f.Excerpt = []int{f.Start}
	}
	return true
}

// readRequirementList is for a header over a list of unmet requirements.
func readRequirementList(p *parser, f *Finding) bool {
	readBlock(p, f)
	p.setHeadline(f, p.findLine(f.Start+1, f.End, isNonBlank))
	return f.End > f.Start+1
}

// readCauses reads the chain of causes that Rust programs print under an error,
// and their hint. The first line is often only "failed to fetch".
func readCauses(p *parser, f *Finding) bool {
	first := f.Headline
	f.End = p.findBlockEnd(first, func(line string) bool {
		return isTraceback(line) || hasPrefix(line, "error", "Error", "ERROR", "× ") || isDiagnostic(line)
	})
	f.End = p.findOrEnd(first, f.End, isBlank)
	rest := p.lineAt(first + 1)
	if f.End > first+1 && p.getIndent(first+1) == p.getIndent(first)+len("error: ") {
		f.Message += " " + rest // uv wraps long messages.
	}
	for {
		next := p.findLine(f.End, f.End+2, isNonBlank)
		if next < 0 || !hasPrefix(p.lines[next], "Caused by:", "hint: ", "help: ") {
			break
		}
		f.End = p.findBlockEnd(next, newContainsMatcher(" panicked at ", "error: "))
	}
	for i := first + 1; i < f.End && len(f.Excerpt) < maxDetailLines-1; i++ {
		if p.lines[i] != "" && p.lines[i] != "Caused by:" {
			f.Excerpt = append(f.Excerpt, i)
		}
	}
	f.Excerpt = append(f.Excerpt, p.findLastLine(first, f.End, isNonBlank))
	return true
}

// readWarningsAsErrors reads a line that states that warnings failed the run, and changes the
// preceding consecutive warnings to errors.
func readWarningsAsErrors(p *parser, f *Finding) bool {
	recent := p.getRecentFindings()
	below := f.Start
	for n := len(recent) - 1; n >= 0; n-- {
		isNear := below-recent[n].End < 2*maxMessageLines
		if recent[n].Kind != f.Kind || !recent[n].Warning || !isNear {
			break
		}
		recent[n].Warning = false
		below = recent[n].Start
	}
	return true
}
