package attribution

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/culprit/action/internal/diff"
	"example.com/culprit/internal/text"
)

// The smallest patches are analyzed first. Beyond these limits a file is one candidate as a whole.
const (
	maxAnalyzedPatchBytes = 2 << 20
	maxCandidateLines     = 8000
	maxReadFiles          = 200
	// maxLineLength bounds the part of a minified line that is analyzed.
	maxLineLength = 500
	// maxFileLines rejects a hunk header that would make the reconstructed file huge.
	maxFileLines = 200_000
)

// A changedFile is a file of the diff, with what is known of its new content.
type changedFile struct {
	*diff.File
	role  fileRole
	hunks []diff.Hunk
	// lines are the added and removed ones.
	lines []diff.Line
	// isSkipped is true if the patch was not analyzed because of its size.
	isSkipped bool
	// content has the lines of the new file. Unknown ones are empty.
	content []string
	outline outline
	// commentLines has the numbers of the changed lines that hold only comments.
	commentLines map[int]bool
	// firstTestLine is where the tests within a source file begin, or 0.
	firstTestLine int
	// hasLineCandidates is false if the file is one candidate as a whole.
	hasLineCandidates bool
}

func parseFiles(files []diff.File, readFile FileReader) []*changedFile {
	changed := make([]*changedFile, len(files))
	for i := range files {
		changed[i] = &changedFile{File: &files[i], role: classifyFile(files[i].Path)}
	}
	bySize := slices.SortedStableFunc(slices.Values(changed), func(a, b *changedFile) int {
		return cmp.Compare(len(a.Patch), len(b.Patch))
	})
	var analyzedBytes, changedLineCount int
	for i, file := range bySize {
		analyzedBytes += len(file.Patch)
		if analyzedBytes > maxAnalyzedPatchBytes {
			file.isSkipped = true
			continue
		}
		file.parsePatch()
		changedLineCount += len(file.lines)
		file.hasLineCandidates = !file.Removed && len(file.lines) > 0 && changedLineCount <= maxCandidateLines
		if !file.hasLineCandidates || file.role == lockFile {
			continue
		}
		var checkoutCopy string
		if i < maxReadFiles && file.role != proseFile {
			checkoutCopy = readFile(cmp.Or(file.OldPath, file.Path))
		}
		file.content = reconstructContent(file.hunks, splitLines(checkoutCopy))
		file.firstTestLine = slices.Index(file.content, "#[cfg(test)]") + 1
		file.outline = newOutline(file.content)
		file.commentLines = findCommentLines(file)
	}
	return changed
}

func (f *changedFile) parsePatch() {
	f.hunks = f.Hunks()
	for _, hunk := range f.hunks {
		for i := range hunk.Lines {
			line := &hunk.Lines[i]
			line.Text = truncateLine(line.Text)
			if !line.Context {
				f.lines = append(f.lines, *line)
			}
		}
	}
}

func truncateLine(line string) string { return text.Truncate(line, maxLineLength) }

func splitLines(content string) []string {
	var lines []string
	for line := range strings.Lines(content) {
		lines = append(lines, truncateLine(strings.TrimRight(line, "\r\n")))
	}
	return lines
}

// reconstructContent returns the new file's lines. The checkout may be at another commit,
// so its lines are used only next to a hunk that it contains in the old or the new form.
func reconstructContent(hunks []diff.Hunk, checkoutLines []string) []string {
	var content, following []string
	for _, hunk := range hunks {
		oldLines, newLines := hunk.Split()
		if len(hunk.Lines) == 0 || hunk.Lines[0].Number > maxFileLines {
			break
		}
		gap := make([]string, max(hunk.Lines[0].Number-1-len(content), 0))
		copy(gap, following)
		following = nil
		if start, end, isFound := findEither(checkoutLines, newLines, oldLines); isFound {
			count := min(start, len(gap))
			copy(gap[len(gap)-count:], checkoutLines[start-count:start])
			following = checkoutLines[end:]
		} else if len(gap) > 0 && hunk.Heading != "" {
			gap[len(gap)-1] = hunk.Heading
		}
		content = append(append(content, gap...), newLines...)
	}
	return append(content, following...)
}

// findEither returns the range in lines of the first of blocks that occurs.
func findEither(lines []string, blocks ...[]string) (start, end int, isFound bool) {
	for _, block := range blocks {
		for start := 0; len(block) > 0 && start+len(block) <= len(lines); start++ {
			if slices.Equal(lines[start:start+len(block)], block) {
				return start, start + len(block), true
			}
		}
	}
	return 0, 0, false
}

// getRemovedPath returns the path that no longer exists, or "".
func (f *changedFile) getRemovedPath() string {
	if f.Removed {
		return f.Path
	}
	return f.OldPath
}

// matchesPath reports whether a log's path can mean the file. Tools print paths from
// the root, from a subdirectory, or as a bare name.
func (f *changedFile) matchesPath(name string) bool {
	return hasPathSuffix(f.Path, name) || hasPathSuffix(name, f.Path)
}

func hasPathSuffix(filePath, suffix string) bool {
	prefix, hasSuffix := strings.CutSuffix(filePath, suffix)
	return hasSuffix && suffix != "" && (prefix == "" || strings.HasSuffix(prefix, "/"))
}

func (c *Change) findFiles(name string) []*changedFile {
	var files []*changedFile
	for _, file := range c.files {
		if file.matchesPath(name) {
			files = append(files, file)
		}
	}
	return files
}

// findNearestLine returns the changed line closest to a line, or 0 for a file with no patch.
func (f *changedFile) findNearestLine(line int) (number, distance int) {
	for _, changed := range f.lines {
		if d := getDistance(changed.Number, line); number == 0 || d < distance {
			number = changed.Number
			distance = d
		}
	}
	return number, distance
}

// HasAddedLine reports whether the change added a line of a file that a tool named.
func (c *Change) HasAddedLine(name string, number int) bool {
	return slices.ContainsFunc(c.findFiles(name), func(file *changedFile) bool {
		isAtNumber := func(line diff.Line) bool { return line.Added && line.Number == number }
		return file.isSkipped || slices.ContainsFunc(file.lines, isAtNumber)
	})
}

// IsPartial reports whether a patch was too large to analyze, so that finding nothing proves nothing.
func (c *Change) IsPartial() bool {
	return slices.ContainsFunc(c.files, func(file *changedFile) bool { return file.isSkipped })
}

// IsInert reports whether the change has only documentation, comments and blank lines.
func (c *Change) IsInert() bool {
	return len(c.candidates) > 0 &&
		!slices.ContainsFunc(c.candidates, func(other candidate) bool { return !other.isInert() })
}

// A fileRole is the purpose of a file, judging by its path.
type fileRole int

const (
	sourceFile fileRole = iota
	testFile
	manifestFile
	lockFile
	configFile
	proseFile
)

func classifyFile(filePath string) fileRole {
	switch {
	case getLockFilePattern().MatchString(filePath):
		return lockFile
	case getManifestFilePattern().MatchString(filePath):
		return manifestFile
	case getTestPathPattern().MatchString(filePath) || getTestedStem(filePath) != "":
		return testFile
	case getProseFilePattern().MatchString(filePath):
		return proseFile
	case getConfigFilePattern().MatchString(path.Base(filePath)):
		return configFile
	}
	return sourceFile
}
