package format

import "strings"

var goPanicRules = []rule{
	{
		format: "go-panic", kind: Crash, keywords: []string{"^panic: ", "^fatal error: ", "^SIG"}, match: goPanic,
		read: readGoPanic,
	},
	{format: "go-race", kind: Crash, keywords: []string{"^WARNING: DATA RACE"}, read: readGoRace},
}

var (
	goPanic    = newPattern(`^(?P<message>(?:panic|fatal error|SIG[A-Z]+): .*?)(?: \[recovered[^\]]*\])?$`)
	goLocation = newPattern(`^(\S.*\.(?:go|s)):(\d+)(?: \+0x[0-9a-f]+.*)?$`)
	goTestFunc = newPattern(`\.((?:Test|Fuzz|Example|Benchmark)[^a-z.]\w*)(?:\.func[\d.]+)?$`)
)

// parseGoFrame reads the call on line i and its location on the next.
func (p *parser) parseGoFrame(i int) (Frame, bool) {
	if !contains(p.lineAt(i+1), ".go:", ".s:") {
		return Frame{}, false
	}
	m := goLocation.findGroups(p.lineAt(i + 1))
	if m == nil {
		return Frame{}, false
	}
	function := p.lines[i]
	if open := strings.LastIndexByte(function, '('); open > 0 && strings.HasSuffix(function, ")") {
		function = function[:open]
	}
	frame := newFrame(m[1], parseLineNumber(m[2]), strings.TrimPrefix(function, "created by "))
	// The standard library lies at src/<package>, and its packages have no domain.
	root, _, _ := strings.Cut(frame.Function, "/")
	if root != frame.Function && !strings.Contains(root, ".") && strings.Contains(m[1], "/go/src/"+root+"/") {
		frame.Dependency = true
	}
	return frame, true
}

// readGoStacks reads the stacks from line i on. It keeps the frames of the first stack with
// project code, because a timeout's first stack is the timer's.
func (p *parser) readGoStacks(f *Finding, i int, between func(string) bool) {
	var stack []Frame
	projectLine := -1
	for ; i < len(p.lines); i++ {
		frame, ok := p.parseGoFrame(i)
		switch {
		case ok:
			i++
			if f.Frames == nil {
				stack = append(stack, frame)
				if projectLine < 0 && isProjectFrame(frame) {
					projectLine = i
				}
			}
			f.End = i + 1
			continue
		case p.lines[i] == "" || between(p.lines[i]):
			if projectLine >= 0 && f.Frames == nil {
				f.Frames = stack
			}
			if p.lines[i] == "" && p.lineAt(i+1) != "" && hasPrefix(p.lineAt(i+1), "goroutine ") {
				stack = nil
			}
			continue
		}
		break
	}
	if f.Frames == nil {
		f.Frames = stack
	}
	if projectLine >= 0 {
		f.Excerpt = append(f.Excerpt, projectLine-1, projectLine)
	}
}

func isGoroutine(line string) bool {
	return hasPrefix(line, "goroutine ") && hasSuffix(line, "]:") || line == "runtime stack:" || hasPrefix(line, "...")
}

func readGoPanic(p *parser, f *Finding) bool {
	stack := p.findLine(f.Start+1, f.Start+2*maxMessageLines, isGoroutine)
	if stack < 0 {
		return hasPrefix(f.Message, "panic: ")
	}
	f.ErrorType, _, _ = strings.Cut(f.Message, ":")
	f.End = stack + 1
	p.readGoStacks(f, stack, isGoroutine)
	if running := p.findLine(f.Start, stack, newPrefixMatcher("running tests:")); running >= 0 {
		f.Kind = Test
		for i := running + 1; i < stack && p.lines[i] != ""; i++ {
			name, _, _ := strings.Cut(p.lines[i], " ")
			f.Tests = append(f.Tests, name)
			f.Excerpt = append(f.Excerpt, i)
		}
		return true
	}
	identifyGoTest(f)
	return true
}

// identifyGoTest finds the running test among the frames.
func identifyGoTest(f *Finding) {
	for _, frame := range f.Frames {
		name := goTestFunc.findFirstGroup(frame.Function)
		if name != "" && name != "TestMain" && hasSuffix(frame.File, "_test.go") {
			f.Kind = Test
			f.Tests = []string{name}
			return
		}
	}
}

func readGoRace(p *parser, f *Finding) bool {
	f.ErrorType = "DATA RACE"
	p.readGoStacks(f, f.Start+1, func(line string) bool { return hasSuffix(line, ":") && contains(line, "oroutine") })
	f.Excerpt = append(f.Excerpt, f.Start+1)
	if previous := p.findLine(f.Start, f.End, newPrefixMatcher("Previous ")); previous >= 0 {
		p.addExcerptLines(f, previous, f.End, 3)
	}
	identifyGoTest(f)
	return true
}
