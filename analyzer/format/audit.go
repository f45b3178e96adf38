package format

import "strings"

// auditRules are for scanners of vulnerable dependencies.
var auditRules = []rule{
	{
		format: "govulncheck", kind: Dependency, keywords: []string{"^Vulnerability #"},
		match: newPattern(`^Vulnerability #\d+: (?P<type>GO-[\d-]+)`), read: readRequirementList,
	},
	{
		format: "npm-audit", kind: Dependency, keywords: []string{"^# npm audit report"}, read: readNpmAudit,
		remedy: "npm audit fix",
	},
	{
		format: "cargo-audit", kind: Dependency, keywords: []string{"^Crate: "},
		match: newPattern(`^Crate: +(?P<message>\S+)$`), read: readCargoAudit,
	},
	{
		format: "cargo-audit", kind: Dependency, keywords: []string{"y found!", "ies found!", "denied warning"},
		match: newPattern(`^error: \d+ `), summary: true,
	},
	{
		format: "pip-audit", kind: Dependency, keywords: []string{" PYSEC-", " GHSA-", " CVE-"},
		match: newPattern(`^[\w.-]+ +\d\S* +(?P<type>(?:PYSEC|GHSA|CVE)-[\w-]+)[ \w.,]*$`),
	},
	{
		format: "trivy", kind: Dependency, keywords: []string{"│ CVE-", "│ GHSA-"},
		match: newPattern(`^│ (?P<message>\S+ +│ (?P<type>\S+) +│ (?:CRITICAL|HIGH|MEDIUM|LOW))`),
	},
}

func readNpmAudit(p *parser, f *Finding) bool {
	if severity := p.findLine(f.Start, f.Start+5, newPrefixMatcher("Severity: ")); severity > 0 {
		f.End = severity + 2
		p.setHeadline(f, p.findLine(severity+1, f.End, isNonBlank))
		p.addExcerptLines(f, severity-1, f.End, maxDetailLines)
	}
	return true
}

func readCargoAudit(p *parser, f *Finding) bool {
	isEnd := func(line string) bool { return line == "" || hasPrefix(line, "Dependency tree:") }
	f.End = p.findOrEnd(f.Start, f.Start+maxMessageLines, isEnd)
	for i := f.Start + 1; i < f.End; i++ {
		key, value, _ := strings.Cut(p.lines[i], ":")
		value = strings.TrimSpace(value)
		switch key {
		case "Version":
			f.Message += " " + value
		case "Title":
			f.Headline = i
			f.Message = f.Message + ": " + value
		case "ID":
			f.ErrorType = value
		case "Warning":
			f.Warning = true
		}
	}
	p.addExcerptLines(f, f.Start, f.End, maxDetailLines)
	return f.End > f.Start+1
}
