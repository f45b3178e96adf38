package format

var luaRules = []rule{{format: "lua", kind: Crash, keywords: []string{"^stack traceback:"}, read: readLua}}

var luaError = newPattern(`^(?:\S+: )?(?:(?P<file>\S+\.lua):(?P<line>\d+): )?(?P<message>.+)`)

// readLua extends f backward to the message, which has no marker.
func readLua(p *parser, f *Finding) bool {
	if f.Start == p.nextUnclaimed || p.lines[f.Start-1] == "" {
		return false
	}
	f.End = p.findBlockEnd(f.Start, matchNothing)
	f.Start--
	f.Headline = f.Start
	return luaError.fillFinding(f, p.lines[f.Start])
}
