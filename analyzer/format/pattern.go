package format

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A pattern is a regular expression that is compiled on first use. There are hundreds, and a
// process needs few. A test compiles all of them.
type pattern struct {
	source string
	once   sync.Once
	regexp *regexp.Regexp
}

func newPattern(source string) *pattern { return &pattern{source: source} }

func (p *pattern) compile() *regexp.Regexp {
	p.once.Do(func() { p.regexp = regexp.MustCompile(p.source) })
	return p.regexp
}

func (p *pattern) matches(s string) bool { return p.compile().MatchString(s) }

// findGroups returns the match and its groups, or nil.
func (p *pattern) findGroups(s string) []string { return p.compile().FindStringSubmatch(s) }

// findFirstGroup returns the first group that matched some text, or "".
func (p *pattern) findFirstGroup(s string) string {
	for n, group := range p.findGroups(s) {
		if n > 0 && group != "" {
			return group
		}
	}
	return ""
}

// fillFinding copies the named groups into f, and reports whether s matched.
func (p *pattern) fillFinding(f *Finding, s string) bool {
	groups := p.findGroups(s)
	names := p.compile().SubexpNames()
	var file, line string
	for n, group := range groups {
		if group == "" {
			continue
		}
		switch names[n] {
		case "file":
			file = group
		case "line":
			line = group
		case "message":
			f.Message = strings.TrimSpace(group)
		case "type":
			f.ErrorType = group
		case "test":
			f.Tests = append(f.Tests, strings.TrimSpace(group))
		case "warning":
			f.Warning = true
		}
	}
	if file != "" {
		f.Frames = append(f.Frames, newFrame(file, parseLineNumber(line), ""))
	}
	return groups != nil
}

// parseLineNumber returns 0 if s is not a line number.
func parseLineNumber(s string) int {
	n, err := strconv.ParseUint(s, 10, 31)
	if err != nil {
		return 0
	}
	return int(n)
}
