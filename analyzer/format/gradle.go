package format

import "strings"

var gradleRules = []rule{
	{
		format: "gradle", kind: Other, keywords: []string{"^> Task ", "^:"},
		match: newPattern(`^(?:> Task )?:\S+ FAILED$`), summary: true,
	},
	{format: "gradle", kind: Test, keywords: []string{" FAILED"}, match: gradleTest, read: readGradleTest},
	{
		format: "gradle", kind: Test, keywords: []string{" completed, "},
		match: newPattern(`^\d+ tests? completed, \d+ failed`), summary: true,
	},
	{format: "gradle", kind: Other, keywords: []string{"^* What went wrong:"}, read: readGradleFailure},
}

var (
	gradleTest = newPattern(`^(?:Gradle (?:suite|Test \w+(?: \w+)?) > )*(?:Gradle test > )?` +
		`(?P<test>\S.* > .+?) FAILED(?: \([\d.]+m?s\))?$`)
	gradleExceptionLocation = newPattern(` at (?P<file>\S+\.\w+):(?P<line>\d+)$`)
	gradleScriptLocation    = newPattern(`^(?:Build|Settings|Script)(?: file)? '(?P<file>.+)' line: (?P<line>\d+)`)
)

func readGradleTest(p *parser, f *Finding) bool {
	if first, rest, _ := strings.Cut(f.Tests[0], " > "); !strings.Contains(first, " ") {
		f.Tests[0] = first + "." + rest
	}
	readIndentedError(p, f)
	// A message of several lines is not indented, but its stack is.
	isFrameOrResult := func(line string) bool { return isFrame(line) || hasSuffix(line, "FAILED", "PASSED") }
	stack := p.findLine(f.End, f.End+maxMessageLines, isFrameOrResult)
	if len(f.Frames) == 0 && stack >= 0 && isFrame(p.lines[stack]) {
		f.End = p.findStackEnd(stack)
		p.extractError(f, f.Start+1)
	}
	if len(f.Frames) == 0 {
		gradleExceptionLocation.fillFinding(f, p.lines[f.Headline])
	}
	return true
}

// readGradleFailure reads the chain of reasons, of which the deepest is the most specific:
//
//	Execution failed for task ':compileJava'.
//	> Could not resolve all files for configuration ':compileClasspath'.
//	   > Could not find junit:junit:99.
func readGradleFailure(p *parser, f *Finding) bool {
	first := f.Start + 1
	isEnd := newPrefixMatcher("* Try:", "* Exception is:", "* What went wrong:", "BUILD FAILED")
	f.End = p.findOrEnd(first, first+4*maxMessageLines, isEnd)
	reason := p.findLine(first, f.End, isNonBlank)
	if reason < 0 {
		return false
	}
	f.Excerpt = []int{reason}
	for i := reason + 1; i < f.End; i++ {
		if !hasPrefix(p.lines[i], "> ") {
			continue
		}
		if len(f.Excerpt) > 1 && p.getIndent(i) <= p.getIndent(reason) {
			break
		}
		reason = i
		f.Excerpt = append(f.Excerpt, i)
	}
	f.Headline = reason
	f.Message = strings.TrimPrefix(p.lines[reason], "> ")
	p.addExcerptLines(f, reason+1, f.End, 4)
	gradleScriptLocation.fillFinding(f, p.lineAt(f.Start-2))
	p.classifyBuildStep(f)
	return true
}

// classifyBuildStep sets f.Kind from a build tool's final message, and f.Summary if the
// message only refers to earlier errors.
func (p *parser) classifyBuildStep(f *Finding) {
	var shown strings.Builder
	for _, i := range append(f.Excerpt, f.Headline) {
		shown.WriteString(strings.ToLower(p.lineAt(i)))
	}
	switch s := shown.String(); {
	case contains(s, "could not resolve", "could not be resolved", "could not find artifact", "non-resolvable",
		"could not transfer"):
		f.Kind = Dependency
	case contains(s, "enforcer rules have failed"):
		f.Kind = Dependency
		f.Summary = true
	case contains(s, "failing tests", "test failures"):
		f.Kind = Test
		f.Summary = true
	case contains(s, "compilation fail", "compilation error"):
		f.Kind = Compile
		f.Summary = true
	case contains(s, "finished with non-zero exit value", "process exited with an error"):
		f.Summary = true
	case contains(s, "a problem occurred "): // While reading the build script.
	case contains(s, "reported by checkstyle", "checkstyle violation", "rule violations were found",
		"pmd violation", " bugs and ", " weighted issues", "lint found "):
		f.Kind = Lint
		f.Summary = true
	case contains(s, "spotless", "checkstyle", "ktlint", "detekt", "spotbugs", "pmd", "lint", "format", "license"):
		f.Kind = Lint
	}
}
