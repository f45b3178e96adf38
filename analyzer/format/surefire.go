package format

import (
	"slices"
	"strings"
)

var surefireRules = []rule{
	{
		format: "surefire", kind: Test, keywords: []string{"^Tests run: "},
		match: newPattern(`(?:Failures|Errors): [1-9]`), summary: true,
	},
	{
		format: "surefire", kind: Test, keywords: []string{"<<< FAILURE!", "<<< ERROR!"},
		match: newPattern(`^(?P<test>.+?) +(?:-- )?Time elapsed: `), read: readSurefire,
	},
	{
		format: "surefire", kind: Test, keywords: []string{
			"^Failed tests:", "^Tests in error:", "^Failures:",
			"^Errors:",
		},
		summary: true, read: readSurefireList,
	},
	{format: "surefire", kind: Test, keywords: []string{"^Flakes:", "^Flaked tests:"}, read: markSurefireFlakyTests},
	// Ant's JUnit task, and JUnit 4's own runner.
	{
		format: "junit", kind: Test, keywords: []string{"^Testcase: "},
		match: newPattern(`^Testcase: (?P<test>.+?):\s+(?:FAILED|Caused an ERROR)$`), read: readSurefire,
	},
	{
		format: "junit", kind: Test, keywords: []string{"^Testcase: "},
		match: newPattern(`^Testcase: (?P<test>.+) took [\d.,]+ sec$`), read: readAntPlain,
	},
	{
		format: "junit", kind: Test, keywords: digitKeywords,
		match: newPattern(`^\d+\) (?P<test>[^ (]+\([\w.$]+\))$`), read: readSurefire,
	},
}

var (
	junit4Name    = newPattern(`^(.+)\(((?:[^\s.(),]+\.)+[A-Z][\w$]*|[A-Z][\w$]*Test\w*)\)$`)
	surefireEntry = newPattern(`^(?:([^\s(:]+(?:\[.*?\])?\([^\s()]+\))(?::|$)|` +
		`([\w.$]+[.>#][\w$]+(?:\[[^\]]*\])?)(?:[:>(]| »|$)|([\w.$]+) »)`)
)

// normalizeJVMTestName writes JUnit 4's "method(Class)" as "Class.method", the form of
// every later runner.
func normalizeJVMTestName(name string) string {
	if m := junit4Name.findGroups(name); m != nil {
		return m[2] + "." + m[1]
	}
	return name
}

func readSurefire(p *parser, f *Finding) bool {
	f.Tests[0] = normalizeJVMTestName(f.Tests[0])
	next := p.findLine(f.Start+1, f.Start+4*maxMessageLines, func(line string) bool {
		return isFrame(line) || contains(line, "<<< ") ||
			hasPrefix(line, "Running ", "Results", "Tests run: ", "Testcase: ")
	})
	if next >= 0 && isFrame(p.lines[next]) {
		f.End = p.findStackEnd(next)
	} else if isException(p.lineAt(f.End)) {
		f.End++
	}
	p.extractError(f, f.Start+1)
	return true
}

// readAntPlain reads Ant's plain format, which lists every test and prints the result of a
// failed one on the next line.
func readAntPlain(p *parser, f *Finding) bool {
	if resultLine := p.lineAt(f.End); resultLine != "FAILED" && resultLine != "Caused an ERROR" {
		return false
	}
	return readSurefire(p, f)
}

// parseSurefireList returns the tests that the list headed by line i names.
func (p *parser) parseSurefireList(i int) (tests []string, first, end int) {
	first = -1
	end = i + 1
	_, inline, _ := strings.Cut(p.lines[i], ":") // Old versions start the list on its header.
	for j := i; j < len(p.lines) && j < end+maxMessageLines; j++ {
		line := p.lines[j]
		if j == i {
			line = strings.TrimSpace(inline)
		} else if hasPrefix(line, "Tests run: ", "Failed tests:", "Tests in error:", "Failures:", "Errors:", "Flake") {
			break
		}
		// TestNG, running JUnit tests, repeats the name after "on instance".
		if _, instance, ok := strings.Cut(line, " on instance "); ok {
			line = instance[:strings.IndexByte(instance, ')')+1]
		}
		name := surefireEntry.findFirstGroup(line)
		if name == "" || isException(line) || j > i && p.getIndent(j) > p.getIndent(i)+3 {
			continue
		}
		tests = append(tests, normalizeJVMTestName(name))
		end = j + 1
		if first < 0 {
			first = j
		}
	}
	return tests, first, end
}

func readSurefireList(p *parser, f *Finding) bool {
	// Other runners have such headers too, but not Surefire's level tag.
	if hasPrefix(p.lines[f.Start], "Failures:", "Errors:") && p.getLevel(f.Start) != "error" {
		return false
	}
	var first int
	f.Tests, first, f.End = p.parseSurefireList(f.Start)
	if first < 0 {
		return false
	}
	p.setHeadline(f, first)
	p.addExcerptLines(f, first, f.End, maxDetailLines)
	f.Tests = p.qualifySurefireNames(f.Tests)
	return true
}

// qualifySurefireNames restores the packages, which the list leaves out, from the
// reports above it.
func (p *parser) qualifySurefireNames(tests []string) []string {
	for n, short := range tests {
		for _, f := range slices.Backward(p.getRecentFindings()) {
			if !f.Summary && len(f.Tests) == 1 && strings.HasSuffix(f.Tests[0], "."+short) {
				tests[n] = f.Tests[0]
				break
			}
		}
	}
	return tests
}

// markSurefireFlakyTests turns the reports of tests that passed on a rerun into
// warnings. The list itself is no finding.
func markSurefireFlakyTests(p *parser, f *Finding) bool {
	flaky, _, end := p.parseSurefireList(f.Start)
	p.markRetriedTests(flaky, func(reported, flaky string) bool { return reported == flaky })
	p.nextUnclaimed = end
	return false
}
