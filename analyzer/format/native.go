package format

import "strings"

// nativeRules are for linkers, native build systems and native crashes.
var nativeRules = []rule{
	{
		format: "sanitizer", kind: Crash, keywords: []string{"Sanitizer: "}, read: readSanitizer,
		match: newPattern(`^(?:==\d+== ?)?(?:ERROR|WARNING): (?P<message>\w+Sanitizer: ` +
			`(?P<type>detected memory leaks|data race|[\w-]+).*)`),
	},
	{
		format: "valgrind", kind: Crash, keywords: []string{
			"== Invalid ", "== Conditional jump",
			" are definitely lost in ",
		}, match: newPattern(`^==\d+== (?P<message>.*)`),
	},
	{
		format: "assert", kind: Crash, keywords: []string{": Assertion "},
		match: newPattern(`(?P<file>[^\s:]+):(?P<line>\d+): .*: (?P<message>Assertion .* failed)\.$`),
	},
	{
		format: "terminate", kind: Crash, keywords: []string{"^terminate called "},
		match: newPattern(`^terminate called (?:.* of '(?P<type>.+)')?`), read: readTerminate,
	},
	{
		format: "crash", kind: Crash, keywords: []string{"^FATAL ERROR: "},
		match: newPattern(`^FATAL ERROR: (?P<message>.*)`),
	},
	{
		format: "crash", kind: Crash, keywords: []string{"^#  SIG", "^#  EXCEPTION_"},
		match: newPattern(`^#  (?P<message>(?P<type>\w+) \(0x.*)`),
	},
	{
		format: "crash", kind: Crash, keywords: []string{
			"error while loading shared libraries: ",
			"' not found (required by ", "^dyld: ", "^dyld[", "*** stack smashing", "^double free or corruption",
		},
	},
	{
		format: "ld", kind: Compile, read: readBlock,
		keywords: []string{
			"undefined reference to ", "multiple definition of ", "ld: cannot find ", "ld: library ",
			"ld: error: ", "ld.lld: error: ", "^Undefined symbols for ",
		},
		match: newPattern(`^(?:.*: )?(?P<message>(?:undefined|multiple|cannot|library|Undefined|duplicate|` +
			`unable) .*)`),
	},
	{
		format: "ld", kind: Compile, keywords: []string{
			"error: ld returned ", "error: linker command failed",
			"^ld: symbol(s) not found",
		}, summary: true,
	},
	{
		format: "werror", kind: Compile, keywords: []string{
			"Failing due to -Werror",
			"warnings being treated as errors", "warnings found and -Werror specified",
		}, summary: true,
		read: readWarningsAsErrors,
	},
	{
		format: "cc", kind: Compile, keywords: []string{": error: ", ": fatal error: "},
		match: newPattern(`^\S*(?:gcc|g\+\+|clang|clang\+\+|cc|c\+\+|cc1\w*)(?:-\d+)?: (?:fatal )?error: ` +
			`(?P<message>.*)`),
	},
	{
		format: "xcodebuild", kind: Compile, keywords: []string{"^❌"},
		match: newPattern(`^❌\S* +(?P<file>/.+?):(?P<line>\d+):\d+: (?P<message>.*)`),
	},
	{
		format: "cmake", kind: Compile, keywords: []string{"^CMake Error"},
		match: newPattern(`^CMake Error(?: at (?P<file>.+):(?P<line>\d+)|: (?P<message>.*))?`), read: readCMake,
	},
	{format: "cmake", kind: Compile, keywords: []string{"^-- Configuring incomplete"}, summary: true},
	{
		format: "configure", kind: Compile, keywords: []string{"^configure: error: "},
		match: newPattern(`^configure: error: (?P<message>.*)`),
	},
}

func readSanitizer(p *parser, f *Finding) bool {
	stack := p.findLine(f.Start+1, f.Start+maxMessageLines, isFrame)
	if stack < 0 {
		return true
	}
	f.End = p.skipWhile(stack, newPrefixMatcher("#"))
	f.Excerpt = []int{stack - 1}
	p.readFrames(f, stack)
	last := p.findLine(f.End, f.End+maxReportLines, newContainsMatcher("Sanitizer: "))
	if last >= 0 && hasPrefix(p.lines[last], "SUMMARY: ") {
		f.End = last + 1
		f.Excerpt = append(f.Excerpt, last)
		// The summary has the source location, and the first line only addresses.
		f.Message = strings.TrimPrefix(p.lines[last], "SUMMARY: ")
	}
	return true
}

func readTerminate(p *parser, f *Finding) bool {
	if description, ok := strings.CutPrefix(p.lineAt(f.End), "what():"); ok {
		p.setHeadline(f, f.End)
		f.End++
		f.Message = f.ErrorType + ": " + strings.TrimSpace(description)
	}
	return true
}

// readCMake rejoins the first paragraph, which CMake wraps.
func readCMake(p *parser, f *Finding) bool {
	f.End = p.findBlockEnd(f.Start, newPrefixMatcher("CMake Error"))
	end := p.findOrEnd(f.Start+1, min(f.End, f.Start+5), isBlank)
	if f.Message == "" && end > f.Start+1 {
		p.setHeadline(f, f.Start+1)
		f.Message = p.joinLines(f.Start+1, end)
	}
	p.addExcerptLines(f, f.Start+1, end, maxDetailLines)
	return true
}
