package format

// dotnetRules leave exceptions and "file(line,column)" to exceptionRules and diagnosticRules.
var dotnetRules = []rule{
	{
		format: "dotnet-test", kind: Test, keywords: []string{"^Failed ", "^X "},
		match: newPattern(`^(?:Failed|X) +(?P<test>.+?)(?: \[[^\]]*s\])?$`), read: readDotnetTest,
	},
	{format: "dotnet-test", kind: Test, keywords: []string{"^Failed!  - Failed:"}, summary: true},
	{
		format: "dotnet-test", kind: Test, keywords: []string{" [FAIL]"},
		match: newPattern(`^(?:\[xUnit\.net [^\]]+\] +)?(?P<test>\S+\.\S.*) \[FAIL\]$`), summary: true,
	},
	{
		format: "nuget", kind: Dependency, keywords: []string{"error NU"},
		match: newPattern(`error (?P<type>NU\d+): (?P<message>.*?)(?: \[[^\]]+\])?$`),
	},
	{
		format: "msbuild", kind: Compile, keywords: []string{" : error ", " : fatal error "},
		match: newPattern(`^[^(]+ : (?:fatal )?error (?P<type>[A-Z]+\d+)? ?: (?P<message>.*?)(?: \[[^\]]+\])?$`),
	},
}

func readDotnetTest(p *parser, f *Finding) bool {
	if p.lineAt(f.Start+1) != "Error Message:" {
		return false
	}
	endsMessage := newPrefixMatcher("Stack Trace:", "Failed ", "Passed ", "Failed!")
	trace := p.findOrEnd(f.Start+2, f.Start+maxReportLines, endsMessage)
	f.End = trace
	p.extractError(f, f.Start+2)
	if p.lineAt(trace) == "Stack Trace:" {
		f.End = p.findStackEnd(trace + 1)
		p.readFrames(f, trace)
	}
	return true
}
