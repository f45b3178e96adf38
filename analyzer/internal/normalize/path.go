package normalize

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var checkoutRoot = regexp.MustCompile(`^(?:file://)?/?(?:[A-Za-z]:)?(?:` +
	`(?:/home/runner/work|/Users/runner/work|/a|/__w|/.*?/_work)/[^/_][^/]*/[^/]+|/github/workspace|` + // GitHub
	`/(?:home|Users)/travis/build/[^/]+/[^/]+|` +
	`/builds/[^/.][^/]*/[^/]+|` + // GitLab
	`(?:/.*?)??/workspace/[^/]+)/`) // Jenkins

// RelativePath returns the path of file from the checkout root, if file is in
// the checkout directory of a known CI service. The result has forward slashes.
func RelativePath(file string) string {
	file = strings.ReplaceAll(file, `\`, "/")
	isAbsolute := strings.HasPrefix(file, "/") || strings.Contains(file, ":/")
	if isAbsolute && containsAny(file, "work", "/a/", "/__w/", "/build") {
		file = file[len(checkoutRoot.FindString(file)):]
	}
	return strings.TrimPrefix(file, "./")
}

// isPathDelimiter reports whether char ends a path inside a line.
func isPathDelimiter(char byte) bool {
	switch char {
	case ' ', '\t', '\'', '"', '`', '(', ')', '[', ']', '<', '>', ',', ';', '=', ':':
		return true
	}
	return false
}

// replacePaths rewrites each absolute path in line with normalizePath.
func replacePaths(line string) string {
	if !containsAny(line, "/", `\`) {
		return line
	}
	var output []byte
	copied := 0
	for index := 0; index < len(line); index++ {
		if line[index] != '/' && line[index] != '\\' {
			continue
		}
		start, isAbsolute := findPathStart(line, index)
		if !isAbsolute || start < copied {
			continue
		}
		end := index
		for end < len(line) && !isPathDelimiter(line[end]) {
			end++
		}
		if normalized := normalizePath(line[start:end]); normalized != line[start:end] {
			output = append(output, line[copied:start]...)
			output = append(output, normalized...)
			copied = end
		}
		index = end
	}
	if copied == 0 {
		return line
	}
	return string(output) + line[copied:]
}

// findPathStart returns the start of the absolute path whose first separator is line[index].
func findPathStart(line string, index int) (start int, isAbsolute bool) {
	switch previous := byteAt(line, index-1); {
	case isWordByte(previous):
		return 0, false
	case previous != ':':
		return index, index == 0 || isPathDelimiter(previous)
	}
	// The colon follows a drive letter or a URL's scheme.
	scheme := getTrailingWord(line[:index-1])
	return index - 1 - len(scheme), len(scheme) == 1 || scheme == "file"
}

// normalizePath removes the checkout root from an absolute path, and the
// generated names from a temporary one.
func normalizePath(file string) string {
	// The separator lets the checkout root itself match.
	file = strings.TrimSuffix(RelativePath(file+"/"), "/")
	if !containsAny(file, "tmp", "emp/", "/folders/") {
		return file
	}
	segments := strings.Split(file, "/")
	root := slices.IndexFunc(segments, isTemporaryRoot)
	if root < 0 {
		return file
	}
	kept := []string{"<temp>"}
	for depth, segment := range segments[root+1:] {
		if !isGeneratedName(segment, depth) {
			kept = append(kept, segment)
		}
	}
	return strings.Join(kept, "/")
}

func isTemporaryRoot(segment string) bool {
	switch segment {
	case "tmp", "temp", "Temp", "_temp", "folders":
		return true
	}
	return strings.HasSuffix(segment, "@tmp")
}

// isGeneratedName reports whether a file or directory, depth levels below a
// temporary root, probably has another name in each run.
func isGeneratedName(name string, depth int) bool {
	const minRandomDigitCount = 4
	if hasAnyPrefix(name, "tmp", "temp", ".tmp") || hasTemplatePrefix(name, uuidTemplate) {
		return true
	}
	digitCount := 0
	for i := range len(name) {
		if name[i] == '.' && isDigit(byteAt(name, i-1)) && isDigit(byteAt(name, i+1)) {
			return false // The name has a version.
		}
		if isDigit(name[i]) {
			digitCount++
		}
	}
	if path.Ext(name) != "" {
		return digitCount >= minRandomDigitCount
	}
	return depth == 0 || digitCount > 0
}
