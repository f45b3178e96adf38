package format

import "strings"

var npmRules = []rule{
	{format: "npm", kind: Dependency, keywords: []string{"^npm ERR!", "^npm error"}, read: readNpm},
	{
		format: "pnpm", kind: Dependency, keywords: []string{"ERR_PNPM_"},
		match: newPattern(`^\[?(?P<type>ERR_PNPM_\w+)\]?[\s\pZ]+(?P<message>.*)`), read: readPnpm,
	},
	{format: "pnpm", kind: Other, keywords: []string{"^ELIFECYCLE", "^[ELIFECYCLE]"}, summary: true},
	{format: "yarn", kind: Other, keywords: []string{"^error Command failed"}, summary: true},
	{
		format: "yarn", kind: Dependency, keywords: []string{"^error Your lockfile needs"},
		match: newPattern(`^error (?P<message>.*)`), remedy: "yarn install",
	},
	{
		format: "yarn", kind: Dependency, keywords: []string{"^error "},
		match: newPattern(`^error (?P<message>(?:An unexpected error occurred|Couldn't find|Error: |https?://|` +
			`\S+@\S+: ).*)`),
	},
	{
		format: "yarn", kind: Dependency, keywords: []string{"YN0028: "},
		match: newPattern(`(?P<type>YN0028): (?:│ )?(?P<message>The lockfile .*)`), remedy: "yarn install",
	},
	{
		format: "yarn", kind: Dependency, keywords: []string{"YN00"},
		match: newPattern(`(?P<type>YN00(?:01|09|16|18|35|41|82)): (?:│ )?(?P<message>.*)`),
	},
}

func trimNpmPrefix(line string) string {
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(line, "npm ERR!"), "npm error"))
}

// readNpm reads consecutive error lines, which start with fields and end with usage text.
func readNpm(p *parser, f *Finding) bool {
	f.End = p.skipWhile(f.Start, newPrefixMatcher("npm ERR!", "npm error"))
	if hasPrefix(p.lineAt(f.End+1), "npm ERR! A complete log", "npm ERR! Please include") {
		f.End = p.skipWhile(f.End+1, newPrefixMatcher("npm ERR!"))
	}
	isScript := false
	for i := f.Start; i < f.End && len(f.Excerpt) < maxDetailLines; i++ {
		line := trimNpmPrefix(p.lines[i])
		isScript = isScript || hasPrefix(line, "code ELIFECYCLE", "Lifecycle script ", "Test failed.", "Failed at the ")
		if hasPrefix(line, "Usage:", "Clean install a", "A complete log", "For a full report",
			"This is probably not", "Fix the upstream") {
			break
		}
		switch {
		case hasPrefix(line, "code "):
			f.ErrorType = line[len("code "):]
			f.Excerpt = append(f.Excerpt, i)
		case isNpmMetadata(line):
		case f.Message == "":
			f.Headline = i
			f.Message = line
			f.Excerpt = append(f.Excerpt, i)
		default:
			f.Excerpt = append(f.Excerpt, i)
		}
	}
	switch {
	case isScript || f.Message == "":
		f.Kind = Other
		f.Summary = true
		f.Excerpt = nil
	case hasPrefix(strings.ToLower(f.Message), "missing script"):
		f.Kind = Other
	case strings.Contains(f.Message, "are in sync"):
		f.Remedy = "npm install"
	}
	return true
}

func readPnpm(p *parser, f *Finding) bool {
	switch {
	case strings.Contains(f.ErrorType, "_RECURSIVE_"):
		f.Kind = Other
		f.Summary = true
	case strings.Contains(f.ErrorType, "LOCKFILE"):
		f.Remedy = "pnpm install --no-frozen-lockfile"
		if reason := p.findLine(f.Start, f.Start+6, newPrefixMatcher("Failure reason:")); reason >= 0 {
			f.End = reason + 2
			f.Excerpt = []int{reason + 1}
		}
	}
	return true
}

// isNpmMetadata reports whether line describes the environment or the command instead of the error.
func isNpmMetadata(line string) bool {
	return line == "" || hasSuffix(line, ",", "}", "'.'") || hasPrefix(line,
		"errno", "syscall ", "path ", "argv ", "node v", "npm  v", "Linux ", "Darwin ", "Windows_NT ", "at ",
		"node_modules/", "command failed", "command sh ", "command C:", "gyp info ", "gyp http ", "gyp verb ",
		"node-pre-gyp info ", "node-pre-gyp http ")
}
