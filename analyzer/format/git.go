package format

var gitRules = []rule{
	{
		format: "git", kind: Other, keywords: []string{"^CONFLICT ("},
		match: newPattern(`^(?P<type>CONFLICT) \([^)]+\): (?:Merge conflict in (?P<file>.+))?`),
	},
	{
		format: "git", kind: Other, keywords: []string{
			"^Automatic merge failed",
			"^error: failed to push some refs", "^error: could not apply ",
		}, summary: true,
	},
	{format: "git", kind: Other, keywords: []string{"^! [rejected]", "^! [remote rejected]", "^remote: error: "}},
	{
		format: "git", kind: Dependency, keywords: []string{
			"^fatal: unable to access ", "^error: RPC failed",
			"^fatal: clone of ",
		}, match: errorLine,
	},
	// Builds often request a version from git and continue without one.
	{format: "message", kind: Other, keywords: []string{"^fatal: "}, match: errorLine, read: readGitSuggestion},
}

func readGitSuggestion(p *parser, f *Finding) bool {
	if suggestion := p.findLine(f.Start+1, f.Start+4, newPrefixMatcher("git config ")); suggestion >= 0 {
		f.End = suggestion + 1
		f.Remedy = p.lines[suggestion]
		f.Excerpt = []int{suggestion}
	}
	return true
}
