package format

import "strings"

// installerRules are for the package managers that need few rules each.
var installerRules = []rule{
	{
		format: "cargo", kind: Dependency, match: errorLine, read: readCargoResolve,
		keywords: []string{
			"^error: failed to select a version", "^error: no matching package", "^error: failed to get ",
			"^error: failed to download",
			"^error: failed to load ", "^error: failed to parse manifest", "^error: the lock file ",
			"^error: cannot update the lock file",
			"cannot be built because it requires rustc", "is not supported by the following package",
		},
	},
	{
		format: "cargo", kind: Compile, keywords: []string{"^error: failed to run custom build command"},
		match: errorLine, read: readBuildScript,
	},
	{
		format: "cargo", kind: Compile, keywords: []string{"^error: linking with "}, match: errorLine,
		read: readCargoLink,
	},
	{
		format: "go-mod", kind: Dependency, keywords: []string{"^go: updates to go.mod needed"}, match: goError,
		read: readBlock, remedy: "go mod tidy",
	},
	{
		format: "go-mod", kind: Dependency, keywords: []string{"^go: ", "^verifying "}, match: goError,
		read: readGoModule,
	},
	{
		format: "apt", kind: Dependency, keywords: []string{"^E: "},
		match: newPattern(`^E: (?P<message>(?:Unable|Failed|Could|Package|Version|The repo|Sub-process|` +
			`Some index|Unmet|Repository).*)`),
	},
	{
		format: "apt", kind: Dependency, keywords: []string{"^The following packages have unmet dependencies"},
		read: readRequirementList,
	},
	{
		format: "apk", kind: Dependency, keywords: []string{
			"^ERROR: unable to select packages",
			"^ERROR: unsatisfiable constraints",
		}, read: readRequirementList,
	},
	{
		format: "composer", kind: Dependency, keywords: []string{"^Problem "}, match: newPattern(`^Problem \d+$`),
		read: readRequirementList,
	},
	{
		format: "composer", kind: Dependency, keywords: []string{"^Your requirements could not be resolved"},
		summary: true,
	},
	{
		format: "bundler", kind: Dependency, read: readBlock,
		keywords: []string{
			"^Could not find gem ", "^Bundler could not find compatible", "^Could not find compatible versions",
			"^An error occurred while installing ",
			"^Your Ruby version is ", "^Your bundle only supports platforms", "because frozen mode is set",
			"in any of the sources",
		},
	},
	{format: "brew", kind: Dependency, keywords: []string{"^Error: No available formula"}, match: errorLine},
}

var (
	goError       = newPattern(`^(?:go: )?(?P<message>.*)`)
	goModuleError = newPattern(`(?i)error|invalid|unknown|not found|missing|cannot|no matching|unrecognized|` +
		`requires go|mismatch|inconsistent|: (?:get|reading|read) |does not|unexpected`)
)

func readCargoResolve(p *parser, f *Finding) bool {
	isDetail := newPrefixMatcher("candidate versions", "location searched", "required by", "... ", "versions that meet")
	f.End = p.skipWhile(f.End, isDetail)
	p.addExcerptLines(f, f.Start+1, f.End, 3)
	if f.End > f.Start+1 {
		return true
	}
	// A fetch that fails right after its retry often has a less specific message than the retry.
	retry := p.findAdjacentFinding(f.Start, "infrastructure")
	if retry != nil && hasPrefix(f.Message, "failed to get ", "failed to download", "failed to load source") {
		f.Kind = Infrastructure
		f.ErrorType = retry.ErrorType
	}
	return readCauses(p, f)
}

// readBuildScript finds the error after the output of a build script.
func readBuildScript(p *parser, f *Finding) bool {
	causes := p.findLine(f.Start+1, f.Start+4, newPrefixMatcher("Caused by:"))
	if causes < 0 {
		return true
	}
	f.End = p.findBlockEnd(causes, matchNothing)
	if stderr := p.findLine(causes, f.End, newPrefixMatcher("--- stderr")); stderr >= 0 {
		if panicked := p.findLine(stderr, f.End, newContainsMatcher(" panicked at ")); panicked >= 0 {
			p.extractRustPanic(f, panicked)
		} else if reason := p.findLine(stderr+1, f.End, isNonBlank); reason >= 0 {
			p.setHeadline(f, reason)
			p.addExcerptLines(f, reason, f.End, maxDetailLines)
		}
	}
	return true
}

// readCargoLink finds the linker's message after its long command line.
func readCargoLink(p *parser, f *Finding) bool {
	f.End = p.findBlockEnd(f.Start, matchNothing)
	isLinkerError := newContainsMatcher("undefined ", "Undefined ", "cannot find ", "unable to find ",
		"No space left", "error LNK")
	p.setHeadline(f, p.findLine(f.Start+1, f.End, isLinkerError))
	f.Message = strings.TrimPrefix(strings.TrimPrefix(f.Message, "error: "), "= note: ")
	return true
}

// readGoModule distinguishes the go command's errors from its progress lines, which have the
// same prefix. The error is at the end of a chain of imports.
func readGoModule(p *parser, f *Finding) bool {
	if hasPrefix(f.Message, "downloading ", "finding ", "found ", "extracting ", "added ", "upgraded ", "warning: ") {
		return false
	}
	readBlock(p, f)
	reason := p.findLine(f.Start, f.End, goModuleError.matches)
	if reason > f.Start {
		p.setHeadline(f, reason)
	}
	return reason >= 0
}
