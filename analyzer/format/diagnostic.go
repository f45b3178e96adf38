package format

import (
	"path"
	"strings"
)

// Most compilers and linters start a line with a location, in one of a few ways:
//
//	cart.c:4:10: error: 'missing' undeclared
//	cart.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.
//	Cart.java:[4,3] cannot find symbol
var diagnosticRules = []rule{{format: "diagnostic", kind: Lint, read: readDiagnostic}}

var (
	diagnosticPosition = newPattern(`^(?::(\d+)(?:[:.](\d+))?(?:-[\d:.]+)?(?::| -|\s)|: (\d+):|` +
		`:\[(\d+)(?:,(\d+))?\]|:? ?\((\d+)(?:, ?(\d+))?[\d,-]*\) ?:|: line (\d+), col (\d+),)\s*`)
	diagnosticSeverity = newPattern(`^(?i:\[?(fatal error|runtime error|error|fatal|severe|critical|warning|` +
		`note|info|help|remark|style|performance)\]?)(?:(?: ([A-Z]+\d+|WHITESPACE|ENDOFLINE|FINALNEWLINE|` +
		`IMPORTS|CHARSET)|\[([\w:/-]+)\])?(?::| -| |$))\s*`)
	pythonWarning = newPattern(`^\w+Warning: `)
	caretLine     = newPattern(`^[\^~]+[ ~^-]*$`)
)

// linterPatterns identify the tool and its rule from a message. The keyword is a prefilter for the pattern.
var linterPatterns = []struct {
	format  string
	keyword string
	match   *pattern
}{
	{"pylint", ": ", newPattern(`^[CRWEF]\d{4}: .*\((?P<type>[a-z-]+)\)$`)},
	{"rubocop", ": ", newPattern(`^[CRWEF]: (?:\[Correct\w+\] )?(?P<message>(?:(?P<type>\w+(?:/\w+)+): )?.*)`)},
	{"markdownlint", "MD0", newPattern(`^(?P<type>MD\d+)[/ ]`)},
	{"hadolint", "DL", newPattern(`^(?P<type>(?:DL|SC)\d+) (?:error|(?P<warning>warning|info|style)): `)},
	{"flake8", " ", newPattern(`^(?P<type>[A-Z]{1,5}\d{1,4}) `)},
	{"codespell", " ==> ", newPattern(`^\S+ ==> `)},
	{"cspell", " word (", newPattern(`^(?:Unknown|Forbidden|Misspelled) word \(`)},
	{"clang-format", "clang-format", newPattern(`\[(?P<type>-Wclang-format-violations)\]$`)},
	{"pyright", "(report", newPattern(`\((?P<type>report[A-Z]\w+)\)$`)},
	{"mypy", "  [", newPattern(`  \[(?P<type>[a-z-]+)\]$`)},
	{"ktlint", "auto-corrected)", newPattern(`\(cannot be auto-corrected\)`)},
	{"luacheck", "(", newPattern(`^\((?P<type>[EW]\d{3})\) `)},
	{"vulture", "% confidence", newPattern(`\d% confidence.*\)$`)},
	{"whitespace", "", newPattern(`^(?:trailing whitespace|new blank line at EOF|space before tab in indent|` +
		`leftover conflict marker)\.?$`)},
	{"swiftformat", ") ", newPattern(`^\((?P<type>[a-z]\w+)\) [A-Z].*\.$`)},
	{"cpplint", "] [", newPattern(`\[(?P<type>\w+/[\w+]+)\] \[\d\]$`)},
	{"", "]", newPattern(` \[(?P<type>[A-Za-z-][\w./,=+@:-]{2,})\]$`)},
	{"", ")", newPattern(` \((?P<type>@?[a-z]{3,}(?:[_:/-][a-z0-9]+)*|[A-Z]+\d+)\)$`)},
}

// compilers maps a file extension to its usual compiler.
var compilers = map[string]string{
	".c": "cc", ".cc": "cc", ".cpp": "cc", ".cxx": "cc", ".h": "cc", ".hh": "cc", ".hpp": "cc", ".cu": "cc",
	".m": "cc", ".mm": "cc",
	".go": "go", ".java": "javac", ".kt": "kotlinc", ".kts": "kotlinc", ".scala": "scalac", ".swift": "swiftc",
	".rs": "rustc",
	".ts": "tsc", ".tsx": "tsc", ".cs": "msbuild", ".fs": "msbuild", ".vb": "msbuild", ".hs": "ghc", ".zig": "zig",
	".ex": "elixir", ".erl": "erlang", ".dart": "dart", ".f90": "fortran", ".pyx": "cython", ".proto": "protoc",
}

// A diagnostic holds the parsed fields of one line.
type diagnostic struct {
	file           string
	line           int
	hasColumn      bool
	severity, code string
	message        string
}

// cutFile splits line after its leading file name. It runs on every line, so it uses no regular expression.
func cutFile(line string) (file, rest string, ok bool) {
	from := 0
	if len(line) > 2 && line[1] == ':' && (line[2] == '\\' || line[2] == '/') {
		from = 2 // A drive letter.
	}
	end := from
	inDirectory := false
	for ; end+2 < len(line); end++ {
		b := line[end]
		// Only a directory name may contain a space.
		startsPosition := b == ':' || b == '(' && isDigit(line[end+1])
		endsFileName := b == ' ' && (!inDirectory || line[end+1] == '(')
		if startsPosition || endsFileName {
			break
		}
		inDirectory = inDirectory || b == '/' || b == '\\'
	}
	file = line[:end]
	rest = line[end:]
	lacksPosition := len(rest) < 3 || rest[0] == ' ' && rest[1] != '('
	if lacksPosition || isProse(file) {
		return "", "", false
	}
	extension := path.Ext(file)
	switch {
	case strings.ContainsAny(file, `"'=<>,`):
	case len(extension) > 1 && len(extension) < 12 && !isDigit(extension[1]):
		return file, rest, !hasSuffix(file, ".com", ".org", ".net", ".io", ".dev", ".local")
	case hasSuffix(file, "Dockerfile", "Makefile", "Gemfile", "Rakefile", "BUILD"):
		return file, rest, true
	}
	return "", "", false
}

func parseDiagnostic(line string) (d diagnostic, ok bool) {
	if node := strings.IndexByte(line[:min(len(line), 4)], '>'); node > 0 && isDigit(line[0]) {
		line = line[node+1:] // MSBuild numbers its parallel projects.
	}
	if word, _, found := strings.Cut(line[:min(len(line), 9)], ": "); found {
		switch word {
		case "e", "Error", "error", "ERROR", "vet":
			d.severity = "error"
			line = line[len(word)+2:]
		case "w", "Warning", "warning", "WARNING":
			d.severity = "warning"
			line = line[len(word)+2:]
		}
	}
	file, rest, ok := cutFile(strings.TrimPrefix(line, "file://"))
	if !ok {
		return d, false
	}
	m := diagnosticPosition.findGroups(rest)
	if m == nil {
		return d, false
	}
	d.file = file
	d.line = parseLineNumber(m[1] + m[3] + m[4] + m[6] + m[8])
	d.hasColumn = m[2]+m[5]+m[7]+m[9] != ""
	d.message = rest[len(m[0]):]
	// "Error return value is not checked" starts with no severity.
	s := diagnosticSeverity.findGroups(d.message)
	if s != nil && isSeverityLabel(s[0], s[1], d.message) {
		d.severity = strings.ToLower(s[1])
		d.code = s[2] + s[3]
		d.message = d.message[len(s[0]):]
	}
	return d, true
}

func isDiagnostic(line string) bool {
	_, ok := parseDiagnostic(line)
	return ok
}

func readDiagnostic(p *parser, f *Finding) bool {
	d, ok := parseDiagnostic(p.lines[f.Start])
	if !ok {
		return false
	}
	if d.severity == "" {
		d.severity = p.getLevel(f.Start)
	}
	if d.severity == "" && strings.Contains(p.lines[f.Start], ".java:[") {
		d.severity = p.findLevelAbove(f.Start) // Maven tags only the first line of a message.
	}
	f.End = p.findDiagnosticEnd(f.Start)
	// GHC gives only codes on the first line.
	if f.End > f.Start+1 && (d.message == "" || hasPrefix(d.message, "[GHC-", "[-W") && hasSuffix(d.message, "]")) {
		d.message = strings.TrimPrefix(p.lines[f.Start+1], "• ")
	}
	if d.message == "" || hasPrefix(d.message, "in ", "In ", "required ", "+0x", "0x") {
		return false
	}
	if pythonWarning.matches(d.message) {
		d.severity = "note" // Were it fatal, it would be a traceback.
	}
	switch d.severity {
	case "note", "help", "remark":
		if n := len(p.findings) - 1; n >= 0 && p.findings[n].End == f.Start {
			p.findings[n].End = f.End
		}
		p.nextUnclaimed = f.End
		return false
	case "warning", "info", "style", "performance":
		f.Warning = true
	}
	f.Message = d.message
	f.ErrorType = d.code
	f.Frames = []Frame{newFrame(d.file, d.line, "")}
	isLint := identifyLinter(f)
	// A bare "file:line: text" is how programs and Go tests log, and how grep prints.
	isLogMessage := !isLint && (d.severity == "" || d.severity == "info")
	if !d.hasColumn && (isLogMessage || strings.HasSuffix(d.file, "_test.go")) {
		return false
	}
	identifyCompiler(f, d, isLint)
	p.addExcerptLines(f, f.Start+1, f.End, 4)
	return true
}

// identifyLinter sets f's format and error type from linterPatterns, and reports whether one matched.
func identifyLinter(f *Finding) bool {
	if f.ErrorType != "" {
		return false
	}
	for _, linter := range linterPatterns {
		if strings.Contains(f.Message, linter.keyword) && linter.match.fillFinding(f, f.Message) {
			if linter.format != "" {
				f.Format = linter.format
			}
			return true
		}
	}
	return false
}

func identifyCompiler(f *Finding, d diagnostic, isLint bool) {
	compiler, compiled := compilers[path.Ext(d.file)]
	switch {
	case d.severity == "runtime error":
		f.Format = "sanitizer"
		f.Kind = Crash
	case hasPrefix(d.message, "no required module ", "missing go.sum entry", "cannot find package",
		"cannot find module providing") ||
		compiler == "go" && strings.Contains(d.message, "@v"):
		f.Format = "go-mod"
		f.Kind = Dependency
	case d.code != "" && hasSuffix(d.message, "]") && contains(d.message, "proj]", "proj::"):
		f.Format = "msbuild"
		f.Kind = Compile
		f.End = f.Start + 1
		f.Message = strings.TrimSpace(d.message[:max(0, strings.LastIndex(d.message, " ["))])
		if hasPrefix(d.code, "IDE", "CA", "SA") || !isDigit(d.code[len(d.code)-1]) {
			f.Kind = Lint
		}
	case f.ErrorType == "typecheck":
		f.Kind = Compile
	case f.ErrorType == "gofmt" || f.ErrorType == "gofumpt" || f.ErrorType == "goimports" || f.ErrorType == "gci":
		f.Remedy = "golangci-lint run --fix"
	case hasSuffix(d.file, "meson.build"):
		f.Format = "meson"
		f.Kind = Compile
	case hasPrefix(d.code, "TS"):
		f.Format = "tsc"
		f.Kind = Compile
	case compiled && f.Format == "diagnostic" && (!isLint || hasPrefix(f.ErrorType, "-W", "-f")):
		f.Format = compiler
		f.Kind = Compile
	}
}

// findDiagnosticEnd returns the end of the source, carets and notes under the diagnostic on line i.
func (p *parser) findDiagnosticEnd(i int) int {
	depth := p.getIndent(i)
	end := i + 1
	for j := end; j < min(len(p.lines), i+2*maxMessageLines); j++ {
		line := p.lines[j]
		switch {
		case line == "":
			// tsc --pretty prints a blank line before the source.
			if j > i+1 || !isCaret(p.lineAt(j+2)) {
				return end
			}
		case isDiagnostic(line):
			return end
		case p.getIndent(j) > depth, isCaret(line), isCaret(p.lineAt(j + 1)),
			strings.Contains(line, "|") && sourceExcerpt.matches(line):
			end = j + 1
		default:
			return end
		}
	}
	return end
}

func isCaret(line string) bool { return hasPrefix(line, "^", "~") && caretLine.matches(line) }

// isProse reports whether the text before a position has a space outside its directory names.
func isProse(file string) bool {
	return strings.LastIndexByte(file, ' ') > strings.LastIndexAny(file, `/\`) || contains(file, " /", " ./")
}

// isSeverityLabel reports whether word, which starts message, is a label and not
// the first word of a sentence. match is word with its punctuation.
func isSeverityLabel(match, word, message string) bool {
	isLowerCase := word == strings.ToLower(word) && !hasPrefix(message, "error ")
	return strings.ContainsAny(match, ":[-") || isLowerCase || hasPrefix(message, "error MD")
}
