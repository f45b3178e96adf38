package format

// A rule recognizes one type of report by one of its lines, usually the first.
type rule struct {
	format string
	kind   Kind
	// keywords have at least three bytes each. The line must contain one before match is
	// tried. A leading ^ anchors a keyword of any length to the start of the line. A rule
	// without keywords runs on every line and must be fast.
	keywords []string
	// match accepts the line. Its groups named file, line, message, type
	// and test fill the finding, and one named warning marks it.
	match *pattern
	// read, if set, reads the rest of the report, or rejects it. To keep Parse
	// linear it looks at a bounded number of lines beyond those that it takes,
	// or stops at the next line that the rule would accept.
	read func(p *parser, f *Finding) bool
	// remedy is the default for Finding.Remedy.
	remedy string
	// errorType is the default for Finding.ErrorType.
	errorType string
	summary   bool
}

// apply adds the finding that line i announces, if there is one.
func (r *rule) apply(p *parser, i int) bool {
	f := &p.pending
	*f = Finding{
		Format: r.format, Kind: r.kind, Start: i, End: i + 1, Headline: i, ErrorType: r.errorType,
		Summary: r.summary,
	}
	if r.match != nil && !r.match.fillFinding(f, p.lines[i]) || r.read != nil && !r.read(p, f) {
		return false
	}
	if f.Remedy == "" {
		f.Remedy = r.remedy
	}
	p.addFinding(*f)
	return true
}
