package format

import "strings"

var terraformRules = []rule{
	{
		format: "terraform", kind: Other, keywords: []string{"^│ Error: "},
		match: newPattern(`^│ Error: (?P<message>.*)`), read: readTerraform,
	},
	// Without color there is no box, and TFLint never draws one.
	{
		format: "terraform", kind: Other, keywords: []string{"^Error: ", "^Warning: ", "^Notice: "},
		read: readPlainTerraform,
	},
}

var (
	terraformLocation = newPattern(`^(?:│ +)?on (?P<file>\S+) line (?P<line>\d+)`)
	tflintRule        = newPattern(`^\w+: (?:\[Fixable\] )?(?P<message>.* \((?P<type>\w+_\w+)\))$`)
)

func readTerraform(p *parser, f *Finding) bool {
	f.End = p.skipWhile(f.End, func(line string) bool { return hasPrefix(line, "│") && !hasPrefix(line, "│ Error: ") })
	for i := f.Start + 1; i < f.End && len(f.Excerpt) < maxDetailLines; i++ {
		if strings.TrimPrefix(p.lines[i], "│") != "" {
			f.Excerpt = append(f.Excerpt, i)
			terraformLocation.fillFinding(f, p.lines[i])
		}
	}
	return true
}

func readPlainTerraform(p *parser, f *Finding) bool {
	location := p.findLine(f.Start+2, f.Start+4, newPrefixMatcher("on "))
	if location < 0 || p.lines[f.Start+1] != "" || !terraformLocation.fillFinding(f, p.lines[location]) {
		return false
	}
	f.End = p.findOrEnd(location, location+maxDetailLines, isBlank)
	p.addExcerptLines(f, f.Start+1, f.End, maxDetailLines)
	if tflintRule.fillFinding(f, p.lines[f.Start]) {
		f.Format = "tflint"
		f.Kind = Lint
		return true
	}
	level, message, _ := strings.Cut(p.lines[f.Start], ": ")
	f.Message = message
	f.Warning = level != "Error"
	return true
}
