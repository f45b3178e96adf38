package format

import "strings"

var cargoTestRules = []rule{
	{
		format: "cargotest", kind: Test, keywords: []string{"^---- "},
		match: newPattern(`^---- (?P<test>.+) stdout ----$`), read: readCargoTest,
	},
	{
		format: "cargotest", kind: Test, keywords: []string{"... FAILED"},
		match: newPattern(`^test (?P<test>.+?)(?: - should panic)? \.\.\. FAILED$`), summary: true,
	},
	{
		format: "cargotest", kind: Test, keywords: []string{"^failures:"}, summary: true,
		read: newTestListReader(newPattern(`^([\w#]+(?:::[\w#]+)*|\S+\.rs - .*\(line \d+\))$`)),
	},
	{format: "cargotest", kind: Test, keywords: []string{"^test result: FAILED."}, summary: true},
	{
		format: "cargotest", kind: Test, keywords: []string{
			"^error: test failed", "^error: doctest failed",
			"^error: test run failed",
		},
		summary: true,
	},
	{
		format: "nextest", kind: Test, keywords: []string{"FAIL [", "^SIG", "^TIMEOUT [", "^ABORT ["},
		match: nextestResult, read: readNextest,
	},
}

var (
	nextestResult = newPattern(`^(?:TRY \d+ )?(?:FAIL|SIG[A-Z]+|TIMEOUT|` +
		`ABORT) \[ *[\d.]+s\] (?:\([ \d/─]+\) )?\S+ (?P<test>\S+)$`)
	nextestStatus = newPattern(`^(?:TRY \d+ )?(?:[A-Z]+|Summary) \[[ >]*[\d.]+s\] |^(?:Cancell?ing|────────)`)
)

func readCargoTest(p *parser, f *Finding) bool {
	f.End = p.skipUntil(f.Start+1, func(line string) bool {
		isNextTest := hasPrefix(line, "---- ") && hasSuffix(line, " stdout ----")
		return isNextTest || line == "failures:" || hasPrefix(line, "test result: ")
	})
	// Scripts print such separators too, but not after these lines or around a panic.
	above := p.findLastLine(f.Start-3, f.Start, isNonBlank)
	isListed := p.lineAt(above) == "failures:" || p.findAdjacentFinding(above+1, f.Format) != nil
	p.extractRustTestError(f)
	return isListed || f.ErrorType != ""
}

// extractRustTestError finds the panic or returned error in what a test printed.
func (p *parser) extractRustTestError(f *Finding) {
	if panicked := p.findLine(f.Start, f.End, newContainsMatcher(" panicked at ")); panicked >= 0 {
		p.extractRustPanic(f, panicked)
		return
	}
	failed := p.findLine(f.Start, f.End, newPrefixMatcher("Error: ", "error", "note: test did not panic"))
	if failed >= 0 {
		p.setHeadline(f, failed)
		p.addExcerptLines(f, failed+1, f.End, 3)
	}
}

func readNextest(p *parser, f *Finding) bool {
	output := p.findLine(f.Start+1, f.Start+3, isNonBlank)
	if output < 0 || !contains(strings.ToLower(p.lines[output]), "stdout", "stderr", "output ─") {
		f.Summary = true
		return true
	}
	f.End = p.skipUntil(output, func(line string) bool {
		return contains(line, "s] ", "Cancel", "────") && nextestStatus.matches(line)
	})
	p.extractRustTestError(f)
	return true
}
