package format

import "strings"

// pipRules are for Python's installers.
var pipRules = []rule{
	{
		format: "pip", kind: Dependency, keywords: []string{"Could not find a version that satisfies "},
		match: newPattern(`(?P<message>Could not find a version .*?)(?: \(from versions: .*)?$`), read: readPipMissing,
	},
	{
		format: "pip", kind: Dependency, keywords: []string{"^ERROR: Cannot install "}, match: pipError,
		read: readPipConflict,
	},
	{
		format: "pip", kind: Dependency, summary: true, match: pipError,
		keywords: []string{
			"^ERROR: ResolutionImpossible", "^ERROR: Failed building wheel",
			"^ERROR: Could not build wheels", "Failed to build installable wheels",
			"^error: subprocess-exited-with-error", "^error: metadata-generation-failed",
		},
	},
	{
		format: "pip", kind: Dependency, keywords: []string{"did not run successfully."},
		match: newPattern(`^× (?P<message>.*)`), summary: true,
	},
	{
		format: "pip", kind: Dependency, match: pipError,
		keywords: []string{
			"No matching distribution found", "^ERROR: Could not install packages",
			"^ERROR: Could not open requirements", "^ERROR: Invalid requirement",
			"' requires a different Python", "^ERROR: THESE PACKAGES DO NOT MATCH",
			"^error: externally-managed-environment",
		},
	},
	{
		format: "uv", kind: Dependency, read: readCauses, match: newPattern(`^(?:error: |× )?(?P<message>.*)`),
		keywords: []string{
			"No solution found when resolving", "error: The lockfile at ", "^The lockfile at ",
			"^× Failed to ", "^error: Failed to fetch", "^error: Failed to download", "^error: Failed to build",
		},
	},
	{
		format: "poetry", kind: Dependency, keywords: []string{
			"pyproject.toml changed significantly",
			"version solving failed",
		},
	},
	{
		format: "conda", kind: Dependency, read: readBlock,
		keywords: []string{
			"^PackagesNotFoundError", "^ResolvePackageNotFound", "UnsatisfiableError: ",
			"Could not solve for environment specs", "^CondaHTTPError",
		},
	},
}

var pipError = newPattern(`^(?:(?i:error): )*(?P<message>.*)`)

// readPipMissing also reads the preceding retries: if pip cannot reach its index, it reports
// that the package has no versions. Only the last retry proves a network error.
func readPipMissing(p *parser, f *Finding) bool {
	if strings.Contains(p.lineAt(f.End), "No matching distribution found") {
		f.Excerpt = []int{f.End}
		f.End++
	}
	n := len(p.findings) - 1
	if n >= 0 && p.findings[n].End == f.Start && hasPrefix(p.lines[f.Start-1], "WARNING: Retrying (Retry(total=0,") {
		p.findings = p.findings[:n]
		f.Start--
		f.Kind = Infrastructure
		f.ErrorType = networkError
		f.Excerpt = append(f.Excerpt, f.Start)
	}
	return true
}

func readPipConflict(p *parser, f *Finding) bool {
	if reasons := p.findLine(f.Start, f.Start+3, newPrefixMatcher("The conflict is caused by:")); reasons >= 0 {
		f.End = p.findBlockEnd(reasons, matchNothing)
		p.addExcerptLines(f, reasons, f.End, maxDetailLines)
	}
	return true
}
