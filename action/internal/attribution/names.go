package attribution

import (
	"path"
	"slices"
	"strings"

	"example.com/culprit/analyzer"
	"example.com/culprit/analyzer/format"
	"example.com/culprit/internal/lazy"
)

// Words and names in text.
var (
	getWordPattern           = lazy.Regexp(`@?\w[\w./-]*\w`)
	getIdentifierPattern     = lazy.Regexp(`\w{3,}`)
	getIdentifierPartPattern = lazy.Regexp(`[A-Z]*[a-z]+|[A-Z]+`)
	getAcronymEndPattern     = lazy.Regexp(`([A-Z])([A-Z][a-z])`)
	getCodeLikePattern       = lazy.Regexp(`[a-z][A-Z]|\w[_./-]\w|^@`)
	getQuotedNamePattern     = lazy.Regexp("['\"`‘“](@?[\\w./-]{3,})['\"`’”]")
	getHostNamePattern       = lazy.Regexp(`\b[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}\b`)
	getPublicHostPattern     = lazy.Regexp(
		`(?:^|\.)(?:github|githubusercontent|npmjs|yarnpkg|pypi|pythonhosted|golang|crates|rubygems|apache|docker)\.(?:com|org|io)$`)
)

// Error messages.
var (
	getMissingNamePattern = lazy.Regexp(`(?i)undefined|not defined|undeclared|unresolved|unknown|not found|no such|` +
		`cannot (find|import|resolve)|can't (find|resolve)|could not find|does not exist|is not a function|` +
		`no (module|attribute|member|method|field|exported|matching)`)
	getMissingModulePattern  = lazy.Regexp(`(?i)no module named|(cannot|can't|could not) (find|resolve) (module|package|crate)`)
	getUnresolvedHostPattern = lazy.Regexp(
		`(?i)(?:resolve host:?|ENOTFOUND|UnknownHostException:|lookup) '?([\w.-]+)|no such host|not known`)
)

// Lines of code.
var (
	getBindingPattern = lazy.Regexp(`\b(?:def|func|fn|function|class|struct|enum|interface|type|const|let|var|val|` +
		`import|export|use|using|public|private|protected|static|define)\b|^\s*\w+\s*:?=`)
	getCommentPrefixPattern = lazy.Regexp(`^\s*(?://|/\*|\*(?: |/|$)|#(?: |$)|<!--|$)`)
)

// Paths.
var (
	getInstalledPackagePattern = lazy.Regexp(
		`(?:site-packages|dist-packages|node_modules|pkg/mod|gems|registry/src/[^/]+)/(@[^/]+/[^/]+|[^@]+@|[^/]+)`)
	getManifestFilePattern = lazy.Regexp(`(?:^|/)(?:[\w-]*(?:requirements|constraints)[\w/-]*\.(?:txt|in)|pyproject\.toml|` +
		`setup\.(?:py|cfg)|tox\.ini|environment\.ya?ml|package\.json|go\.mod|Cargo\.toml|pom\.xml|[\w-]+\.gradle(?:\.kts)?|` +
		`libs\.versions\.toml|Gemfile|composer\.json|[\w.]+\.csproj|Dockerfile[\w.-]*|\.github/workflows/.+|` +
		`\.pre-commit-config\.yaml|\.tool-versions|\.nvmrc|\.python-version|rust-toolchain[\w.]*)$`)
	getLockFilePattern   = lazy.Regexp(`(?:\.lock|[-.]lock\.(?:json|yaml)|go\.sum)$`)
	getTestFilePattern   = lazy.Regexp(`^test_(.+)$|^(.+?)(?:_test|_spec|\.test|\.spec|Tests?)$`)
	getTestPathPattern   = lazy.Regexp(`(?:^|/)(?:tests?|specs?|__tests__|testdata|__snapshots__)[/.]`)
	getProseFilePattern  = lazy.Regexp(`\.(?:md|rst|adoc)$|(?:^|/)(?:LICENSE|AUTHORS|CHANGE[A-Z]+|NOTICE|README)[\w.-]*$`)
	getConfigFilePattern = lazy.Regexp(`^\.|\.(?:ya?ml|toml|json|ini|cfg|xml|properties)$|\.config\.\w+$|^Makefile$|^CMakeLists`)
)

// splitWords returns the names and paths in text, and the identifiers within them.
func splitWords(text string) []string {
	var found []string
	for _, word := range getWordPattern().FindAllString(text, -1) {
		found = append(found, word)
		if strings.ContainsAny(word, "./") {
			found = append(append(found, strings.Split(word, "/")...), getIdentifierPattern().FindAllString(word, -1)...)
		}
	}
	return found
}

// normalizePackageName spells a package's name as registries compare it.
func normalizePackageName(name string) string {
	return strings.ReplaceAll(strings.ToLower(name), "_", "-")
}

// isCodeLike reports whether a word is unlikely to be plain English.
func isCodeLike(word string) bool { return getCodeLikePattern().MatchString(word) }

// findHeadlineNames are the names that a headline is about: those in quotes, those that
// look like code, and one that follows "for" or a colon at its end.
func findHeadlineNames(f *analyzer.Failure) []string {
	var names []string
	for _, quoted := range slices.Backward(getQuotedNamePattern().FindAllStringSubmatch(f.Headline, -1)) {
		names = append(names, quoted[1], quoted[1][strings.LastIndexAny(quoted[1], "./")+1:])
	}
	for _, word := range getWordPattern().FindAllString(f.Headline, -1) {
		before, after, _ := strings.Cut(f.Headline, word)
		last := (strings.HasSuffix(before, " for ") || strings.HasSuffix(before, ": ") ||
			strings.HasSuffix(before, " package ")) && !strings.Contains(after, " ")
		if word != f.ErrorType && !strings.ContainsAny(word[:1], "0123456789") && (last || isCodeLike(word)) {
			names = append(names, word)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return len(name) < 3 })
}

// findPackages returns the installed packages that a trace passes through.
func findPackages(frames []format.Frame) []string {
	var names []string
	for _, frame := range frames {
		if all := getInstalledPackagePattern().FindAllStringSubmatch(frame.File, -1); all != nil {
			names = append(names,
				normalizePackageName(strings.TrimSuffix(strings.TrimSuffix(all[len(all)-1][1], "@"), ".py")))
		}
	}
	return names
}

// getTestFunction is a test's function, without its file, class, subtest or parameters.
func getTestFunction(name string) string {
	name = analyzer.TrimTestParameters(name)
	return strings.TrimSpace(name[strings.LastIndexAny(name, ":.#")+1:])
}

func getStem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// getTestedStem returns the stem of the file that a test file is named after, or "".
func getTestedStem(file string) string {
	if m := getTestFilePattern().FindStringSubmatch(getStem(file)); m != nil {
		return m[1] + m[2]
	}
	return ""
}

// ImplicatesPackage reports whether a failure names a package, or has a frame in it.
func ImplicatesPackage(f *analyzer.Failure, name string) bool {
	name = normalizePackageName(name)
	words := splitWords(normalizePackageName(f.Headline + " " + f.Command))
	return slices.Contains(findPackages(f.Frames), name) || slices.Contains(words, name)
}
