package format

import "strings"

var mavenRules = []rule{
	{
		format: "maven", kind: Other, keywords: []string{"^Failed to execute goal "}, read: readMaven,
		match: newPattern(`^Failed to execute goal (?:[^:\s]+:(?P<type>[^:\s]+):\S+ \([^)]*\) )?(?:on project ` +
			`\S+: ?)?(?P<message>.*?)(?: -> \[Help \d+\])?$`),
	},
	{
		format: "maven", kind: Dependency,
		keywords: []string{
			"^Non-resolvable ", " could not be resolved: ", "^No plugin found for prefix",
			"^Could not find artifact ", "^Could not transfer artifact ",
		},
		match: newPattern(`^(?P<message>(?:Non-resolvable|Plugin|No plugin|Unresolveable|` +
			`Could not) .*?)(?: -> \[Help \d+\])?$`),
	},
	{format: "maven", kind: Dependency, keywords: []string{"^Rule "}, match: enforcerRule, read: readEnforcer},
	{format: "maven", kind: Crash, keywords: []string{"^The forked VM terminated without"}},
}

var enforcerRule = newPattern(`^Rule \d+: (?:\S+\.)?(?P<type>\w+)\S* failed with message:`)

// isMavenErrorDetail is false for blank lines and for lines that only refer to other output.
func isMavenErrorDetail(line string) bool {
	return line != "" && !hasPrefix(line, "Please refer to ", "See ", "There was an error in the forked", "Rule ",
		"Failed while enforcing")
}

// readMaven reads Maven's final message, up to its help text.
func readMaven(p *parser, f *Finding) bool {
	p.classifyBuildStep(f)
	// Maven repeats compiler diagnostics here, and diagnosticRules parse them.
	if f.Kind == Compile || strings.Contains(p.lines[f.Start], "-> [Help ") {
		return true
	}
	isEnd := newPrefixMatcher("-> [Help ", "To see the full stack", "Failed to execute goal ")
	for f.End < len(p.lines) && p.getLevel(f.End) == "error" && !isEnd(p.lines[f.End]) {
		f.End++
	}
	reason := p.findLine(f.Start+1, f.End, isMavenErrorDetail)
	hasNoMessage := f.Message == "" || f.Summary
	switch {
	case reason < 0:
		f.Summary = hasNoMessage
		if contains(f.ErrorType, "surefire", "failsafe") {
			f.Kind = Test
		}
		return true
	case hasNoMessage:
		// The test JVM crashed, or an enforcer rule failed.
		if enforcerRule.fillFinding(f, p.lines[f.Start+1]) {
			f.Kind = Dependency
		}
		p.setHeadline(f, reason)
		f.Summary = false
	case strings.HasSuffix(f.Message, ":"):
		f.Message += " " + p.lines[reason]
	}
	p.addExcerptLines(f, reason, p.findOrEnd(reason, f.End, isFrame), maxDetailLines)
	return true
}

func readEnforcer(p *parser, f *Finding) bool {
	reason := p.findLine(f.Start+1, f.Start+3, isMavenErrorDetail)
	if reason >= 0 && !hasPrefix(p.lines[reason-1], "Failed while enforcing releasability") {
		f.End = reason + 1
		p.setHeadline(f, reason)
	}
	return true
}
