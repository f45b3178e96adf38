package format

import (
	"slices"
	"strings"
)

// findAdjacentFinding returns the finding of the given format that ends just above line i.
func (p *parser) findAdjacentFinding(i int, format string) *Finding {
	if n := len(p.findings) - 1; n >= 0 && p.findings[n].Format == format && p.findings[n].End == i {
		return &p.findings[n]
	}
	return nil
}

// getRecentFindings returns the last findings, for rules that revise earlier reports.
func (p *parser) getRecentFindings() []Finding {
	const maxDistance = 200
	return p.findings[max(0, len(p.findings)-maxDistance):]
}

// markRetriedTests changes the findings of tests that passed on a retry to warnings.
func (p *parser) markRetriedTests(flaky []string, same func(reported, flaky string) bool) {
	recent := p.getRecentFindings()
	for _, name := range flaky {
		for n, f := range recent {
			if len(f.Tests) == 1 && same(f.Tests[0], name) {
				recent[n].Warning = true
				recent[n].Tests = nil
			}
		}
	}
}

// addExcerptLines adds to f's excerpt up to limit lines with text from [from, to).
func (p *parser) addExcerptLines(f *Finding, from, to, limit int) {
	for i := from; i < min(to, len(p.lines)) && limit > 0; i++ {
		if p.lines[i] != "" {
			f.Excerpt = append(f.Excerpt, i)
			limit--
		}
	}
}

// setHeadline moves f's headline to line i, if there is one with text, and keeps
// the old one in the excerpt.
func (p *parser) setHeadline(f *Finding, i int) {
	if p.lineAt(i) == "" {
		return
	}
	f.Excerpt = append(f.Excerpt, f.Headline)
	f.Headline = i
	f.Message = p.lines[i]
}

// addFinding completes f and records it.
func (p *parser) addFinding(f Finding) {
	f.End = max(min(f.End, len(p.lines)), f.Headline+1)
	for f.End > f.Headline+1 && p.lines[f.End-1] == "" {
		f.End--
	}
	if f.Message == "" {
		f.Message = p.lines[f.Headline]
	}
	f.Excerpt = append(f.Excerpt, f.Headline)
	f.Excerpt = slices.DeleteFunc(f.Excerpt, func(i int) bool { return i < f.Start || i >= f.End || p.lines[i] == "" })
	slices.Sort(f.Excerpt)
	f.Excerpt = slices.Compact(f.Excerpt)
	f.Message = p.appendComparedValues(&f)
	f.Tests = slices.DeleteFunc(f.Tests, isBlank)
	f.Frames = slices.Compact(f.Frames)
	f.Frames = f.Frames[:min(len(f.Frames), maxFrames)]
	if f.Remedy == "" && f.Kind != Test {
		f.Remedy = p.findRemedy(&f)
	}
	p.classifyInfrastructure(&f)
	p.findings = append(p.findings, f)
	p.nextUnclaimed = max(p.nextUnclaimed, f.End)
}

// appendComparedValues returns f's message with the compared values or the missing symbol.
// Without them, "expect(received).toBe(expected)" is the message of every such failure.
func (p *parser) appendComparedValues(f *Finding) string {
	const maxValueBytes = 100
	message := f.Message
	after := f.Excerpt[slices.Index(f.Excerpt, f.Headline)+1:]
	for _, i := range after[:min(len(after), 3)] {
		label, _, ok := strings.Cut(p.lines[i], ": ")
		isValue := ok && hasPrefix(label, "Expected", "Received", "Actual", "got", "left", "right", "symbol")
		if !isValue || len(p.lines[i]) > maxValueBytes {
			continue
		}
		if value := p.joinLines(i, i+1); !strings.Contains(message, value) {
			message += "; " + value
		}
	}
	return message
}

// joinLines makes one line of a message that runs from line from to line to.
func (p *parser) joinLines(from, to int) string {
	const maxLines = 5
	return strings.Join(strings.Fields(strings.Join(p.lines[from:min(to, from+maxLines)], " ")), " ")
}
