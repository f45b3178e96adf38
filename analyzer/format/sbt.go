package format

import "strings"

var sbtRules = []rule{
	{
		format: "scalac", kind: Compile, keywords: []string{"Error: "},
		match: newPattern(`^-- (?:\[(?P<type>E\d+)\] )?[\w ]*Error: (?P<file>\S+):(?P<line>\d+):\d+`), read: readScala,
	},
	{format: "sbt", kind: Dependency, keywords: []string{"ResolveException: ", "unresolved dependency: "}},
	{
		format: "scalatest", kind: Test, keywords: []string{"*** FAILED ***"},
		match: newPattern(`^(?:- )?(?P<test>.+?) \*\*\* FAILED \*\*\*`), read: readIndentedError,
	},
	{
		format: "scalafmt", kind: Lint, keywords: []string{"isn't formatted properly"},
		match: newPattern(`(?P<message>(?P<file>\S+) isn't formatted properly)`), remedy: "sbt scalafmtAll",
	},
}

// readScala reads Scala 3's report, which has its message under the source.
func readScala(p *parser, f *Finding) bool {
	f.End = p.skipWhile(f.End, sourceExcerpt.matches)
	p.addExcerptLines(f, f.Start, f.End, maxDetailLines)
	if marks := p.findLine(f.Start+1, f.End-1, isSnippetMark); marks >= 0 {
		p.setHeadline(f, marks+1)
		f.Message = strings.TrimLeft(f.Message, "| ")
	}
	return true
}
