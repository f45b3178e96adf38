package format

import "strings"

var playwrightRules = []rule{
	{format: "playwright", kind: Test, keywords: []string{" › "}, match: playwrightHeading, read: readPlaywright},
	{
		format: "playwright", kind: Test, keywords: []string{" failed"}, match: newPattern(`^\d+ failed$`),
		summary: true, read: newTestListReader(playwrightEntry),
	},
	{
		format: "playwright", kind: Test, keywords: []string{" flaky"}, match: newPattern(`^\d+ flaky$`),
		read: markPlaywrightFlakyTests,
	},
}

const playwrightTitle = `(?P<test>(?:\[[^\]]+\] › )?\S+:\d+:\d+ › .+?)[ ─=]*$`

var (
	playwrightHeading = newPattern(`^\d+\) ` + playwrightTitle)
	playwrightEntry   = newPattern(`^` + playwrightTitle)
)

func readPlaywright(p *parser, f *Finding) bool {
	end := p.findBlockEnd(f.Start, playwrightHeading.matches)
	f.End = p.findOrEnd(f.Start+1, end, newPrefixMatcher("Retry #", "attachment #", "Error Context:"))
	p.extractError(f, f.Start+1)
	f.End = end
	return true
}

// markPlaywrightFlakyTests turns the reports of tests that passed on a retry
// into warnings. A report's title may go on to name a step.
func markPlaywrightFlakyTests(p *parser, f *Finding) bool {
	if newTestListReader(playwrightEntry)(p, f) {
		isSameTest := func(report, flaky string) bool {
			return report == flaky ||
				strings.HasPrefix(report, flaky+" › ")
		}
		p.markRetriedTests(f.Tests, isSameTest)
		p.nextUnclaimed = f.End
	}
	return false
}
