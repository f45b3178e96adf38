package format

import "strings"

// Deno and Bun both write a test's exception after "error: ".
var denoBunRules = []rule{
	{
		format: "deno", kind: Test, keywords: []string{" => "}, match: newPattern(`^(?P<test>.+) => \S+:\d+:\d+$`),
		read: readDenoTest,
	},
	{format: "bun", kind: Test, keywords: []string{"^error: "}, read: readBunTest},
	{format: "bun", kind: Test, keywords: []string{"^(fail) "}, match: bunResult, summary: true},
}

var bunResult = newPattern(`^\(fail\) (?P<test>.+?)(?: \[[\d.]+m?s\])?$`)

// extractScriptError reads the error on line i, if it has a stack.
func (p *parser) extractScriptError(f *Finding, i int) bool {
	isFrameOrError := func(line string) bool { return isFrame(line) || hasPrefix(line, "error: ") }
	stack := p.findLine(i+1, i+2*maxMessageLines, isFrameOrError)
	if !hasPrefix(p.lineAt(i), "error: ") || !isFrame(p.lineAt(stack)) {
		return false
	}
	f.End = p.findStackEnd(stack)
	p.extractError(f, i)
	f.Message = strings.TrimPrefix(f.Message, "error: ")
	return true
}

func readDenoTest(p *parser, f *Finding) bool { return p.extractScriptError(f, f.Start+1) }

func readBunTest(p *parser, f *Finding) bool {
	if !p.extractScriptError(f, f.Start) || !bunResult.fillFinding(f, p.lineAt(f.End)) {
		return false
	}
	f.Excerpt = append(f.Excerpt, f.End)
	f.End++
	return true
}
