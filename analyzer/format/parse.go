package format

import (
	"cmp"
	"slices"
	"sync"
)

// loadRuleIndex indexes the rules of every format on first use. If two rules accept a line the
// earlier one applies, so specific rules precede general ones.
var loadRuleIndex = sync.OnceValue(func() *ruleIndex {
	return newRuleIndex(slices.Concat(
		// Test runners.
		pytestRules, unittestRules, goTestRules, surefireRules,
		jestRules, vitestRules, playwrightRules, tapRules, cargoTestRules,
		elixirRules, denoBunRules, rspecRules, phpunitRules, mochaRules, gradleRules, googleTestRules, dotnetRules,
		runnerRules, coverageRules,
		// Traces.
		pythonRules, goPanicRules, rustRules, rubyRules, phpRules, perlRules, luaRules,
		// Builds and checks.
		snippetRules, mavenRules, sbtRules, nativeRules, wrapperRules, bundlerRules, linterRules, eslintRules,
		formatterRules, diffRules, docsRules, auditRules, scannerRules, terraformRules,
		// Installers.
		npmRules, pipRules, installerRules, dockerRules, gitRules,
		// Layouts that many tools share.
		diagnosticRules, shellRules, exceptionRules, actionsRules, messageRules, infrastructureRules,
	))
})

// Parse returns the findings among lines, in the order of their first line.
// The lines may start or end in the middle of a report. Parse is safe for
// concurrent use, and takes time in proportion to its input.
func Parse(lines []string) []Finding {
	p := newParser(lines)
	index := loadRuleIndex()
	var matched []int
	for i := 0; i < len(p.lines); i = max(i+1, p.nextUnclaimed) {
		matched = index.findRules(p.lines[i], matched[:0])
		for _, n := range matched {
			// A rule may also skip lines without adding a finding.
			if index.rules[n].apply(p, i) || p.nextUnclaimed > i {
				break
			}
		}
	}
	qualifyPytestNames(p.findings)
	slices.SortStableFunc(p.findings, func(a, b Finding) int { return cmp.Compare(a.Start, b.Start) })
	return p.findings
}
