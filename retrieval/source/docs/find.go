package docs

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/culprit/internal/checkout"
)

// maxSampleEntries limits the directory entries that a sample visits.
const maxSampleEntries = 200_000

// A docFile is a documentation file that has not been read yet.
type docFile struct {
	// path is slash-separated, and relative to the directory.
	path  string
	size  int64
	parse func(text string) []headingBlock
}

// findDocFiles lists the documentation files under dir. It visits at most limit entries
// unless limit is 0, and follows no symbolic links. It returns the files that it found
// along with the first error.
func findDocFiles(ctx context.Context, dir string, limit int) ([]docFile, error) {
	var (
		files      []docFile
		firstErr   error
		entryCount int
	)
	walkErr := filepath.WalkDir(dir, func(fullPath string, entry fs.DirEntry, err error) error {
		entryCount++
		if entryCount == limit {
			return fs.SkipAll
		}
		firstErr = cmp.Or(firstErr, err)
		if err != nil || fullPath == dir {
			return ctx.Err()
		}
		name := strings.ToLower(entry.Name())
		if entry.IsDir() && (isExcludedDirectory(name) || checkout.IsRoot(fullPath)) {
			return fs.SkipDir
		}
		if format := getParser(name); format != nil && entry.Type().IsRegular() {
			info, err := entry.Info()
			firstErr = cmp.Or(firstErr, err)
			if err == nil {
				rel, _ := filepath.Rel(dir, fullPath)
				files = append(files, docFile{filepath.ToSlash(rel), info.Size(), format})
			}
		}
		return ctx.Err()
	})
	return files, cmp.Or(walkErr, firstErr)
}

// isExcludedDirectory reports whether a directory is hidden, vendored, generated or test data.
func isExcludedDirectory(name string) bool {
	switch name {
	case "vendor", "vendored", "_vendor", "node_modules", "bower_components", "third_party", "third-party", "thirdparty",
		"3rdparty", "site-packages", "venv", "pods", "_deps", "licenses", "licences",
		"dist", "target", "_build", "_site", "htmlcov", "lcov-report", "__pycache__",
		"testdata", "fixtures", "__fixtures__", "__snapshots__":
		return true
	}
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, ".egg-info")
}

// configurationStems start the names of .txt files that configure a tool.
var configurationStems = []string{"cmakelists", "cmakecache", "constraints", "robots", "conanfile"}

// getParser returns the parser for a lower-case file name, or nil if the file is not documentation.
func getParser(name string) func(string) []headingBlock {
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	first, _, _ := strings.Cut(strings.NewReplacer("_", "-", ".", "-").Replace(stem), "-")
	switch {
	case strings.HasPrefix(name, "."), isLicenseFile(stem, first):
		return nil
	case extension == ".txt" && slices.Contains(configurationStems, first),
		extension == ".txt" && strings.Contains(stem, "requirements"):
		return nil
	case extension == "" && isDocumentationName(stem):
		return parseUnderlinedText
	}
	switch extension {
	case ".md", ".markdown", ".mdx":
		return parseMarkdown
	case ".rst", ".rest":
		return parseRestructuredText
	case ".adoc", ".asciidoc":
		return parseASCIIDoc
	case ".html", ".htm":
		return parseHTML
	case ".txt", ".text":
		return parseUnderlinedText
	}
	return nil
}

// isLicenseFile distinguishes LICENSE-MIT and NOTICE from a page such as license-server-errors.
func isLicenseFile(stem, first string) bool {
	switch first {
	case "license", "licence", "licenses", "unlicense", "copying", "copyright", "notice", "patents", "authors":
		rest := strings.TrimLeft(stem[len(first):], "-_.")
		return rest == "" ||
			hasAnyPrefix(rest, "mit", "apache", "bsd", "gpl", "lgpl", "agpl", "mpl", "cc", "lesser", "third", "binary")
	}
	compact := strings.NewReplacer("_", "", "-", "").Replace(stem)
	return hasAnyPrefix(compact, "thirdpartynotice", "thirdpartylicen", "mitlicen")
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// isDocumentationName reports whether a lower-case name is a conventional one for documentation.
func isDocumentationName(name string) bool {
	switch name {
	case "readme", "contributing", "install", "building", "hacking", "testing", "troubleshooting", "faq",
		"doc", "docs", "documentation", "manual", "guide", "guides", "wiki", "runbooks":
		return true
	}
	return false
}

// isGenerated reports whether text starts with a comment that marks it as generated.
func isGenerated(text string) bool {
	for line := range strings.Lines(strings.ToLower(text[:min(len(text), 500)])) {
		comment := hasAnyPrefix(strings.TrimSpace(line), "<!--", "..", "//", "[//]")
		forbidsEdits := strings.Contains(line, "generated") && strings.Contains(line, "do not edit")
		if comment && (strings.Contains(line, "@generated") || forbidsEdits) {
			return true
		}
	}
	return false
}

// sortByDocLikelihood orders files by how likely they are to be documentation. Text and
// HTML files are kept only if their path has a documentation name, because others are data
// and templates.
func sortByDocLikelihood(files []docFile) []docFile {
	var named, others []docFile
	for _, f := range files {
		extension := strings.ToLower(path.Ext(f.path))
		pathElements := strings.Split(strings.TrimSuffix(strings.ToLower(f.path), extension), "/")
		switch {
		case slices.ContainsFunc(pathElements, isDocumentationName):
			named = append(named, f)
		case !hasAnyPrefix(extension, ".txt", ".text", ".htm"):
			others = append(others, f)
		}
	}
	byDepth := func(a, b docFile) int { return strings.Count(a.path, "/") - strings.Count(b.path, "/") }
	slices.SortStableFunc(named, byDepth)
	slices.SortStableFunc(others, byDepth)
	return append(named, others...)
}
