package format

var unittestRules = []rule{
	{
		format: "unittest", kind: Test, keywords: []string{"^FAIL: ", "^ERROR: ", "^FAIL [", "^ERROR ["},
		match: newPattern(`^(?:FAIL|ERROR)(?: \[[\d.]+s\])?: (?P<test>.+)$`), read: readUnittest,
	},
	{
		format: "unittest", kind: Test, keywords: []string{"^FAILED ("},
		match: newPattern(`^FAILED \((?:\w[\w ]*=\d+(?:, )?)+\)$`), summary: true,
	},
}

func isUnittestSeparator(line string) bool {
	return hasPrefix(line, "====================", "--------------------")
}

// readUnittest reads a report of unittest or nose:
//
//	======================================================================
//	FAIL: test_total (test_cart.CartTest.test_total)
//	----------------------------------------------------------------------
//	Traceback (most recent call last):
func readUnittest(p *parser, f *Finding) bool {
	separator := p.findLine(f.Start+1, f.Start+4, newPrefixMatcher("--------------------"))
	if separator < 0 {
		return false
	}
	f.Excerpt = []int{f.Start}
	f.End = separator + 1
	// A module that failed to load has a message before its traceback, and test output may be interleaved.
	isHeaderOrSeparator := func(line string) bool { return isTraceback(line) || isUnittestSeparator(line) }
	heading := p.findLine(separator+1, separator+2*maxMessageLines, isHeaderOrSeparator)
	if heading < 0 || isUnittestSeparator(p.lines[heading]) || !p.extractTraceback(f, heading) {
		if isException(p.lineAt(separator + 1)) {
			f.End++
			p.setExceptionHeadline(f, separator+1)
		}
		return hasPrefix(p.lineAt(f.Start-1), "====================")
	}
	if next := p.findLine(f.End, f.End+maxReportLines, isUnittestSeparator); next >= 0 {
		p.addExcerptLines(f, f.End, next, maxDetailLines)
		f.End = next
	}
	return true
}
