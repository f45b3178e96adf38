// Package diff holds the change that a run tested.
package diff

import (
	"fmt"
	"strings"

	unified "github.com/sourcegraph/go-diff/diff"
)

// A File is one changed file.
type File struct {
	// Path is within the repository. OldPath is set for a renamed file.
	Path, OldPath string
	Removed       bool
	// URL shows the file as changed, and takes a line as "#L41".
	URL string
	// Patch is its hunks in unified format, and is empty for a large or binary file.
	Patch string
}

// A Line is one line of a patch.
type Line struct {
	// Number is in the new file. For a removed line it is that of the line that follows.
	Number int
	Text   string
	Added  bool
	// Context marks a line that is unchanged.
	Context bool
}

// LinesInContext returns the added and removed lines, and the unchanged ones that the patch shows.
func (f *File) LinesInContext() []Line {
	var lines []Line
	for _, hunk := range f.Hunks() {
		lines = append(lines, hunk.Lines...)
	}
	return lines
}

// A Hunk is a run of changed lines with their context.
type Hunk struct {
	// Heading is the nearest preceding line that git takes for a definition.
	Heading string
	Lines   []Line
}

// Hunks parses the patch. One that is malformed still gives the hunks before the fault.
func (f *File) Hunks() []Hunk {
	parsed, _ := unified.ParseHunks([]byte(strings.TrimSuffix(f.Patch, "\n") + "\n"))
	var hunks []Hunk
	for _, source := range parsed {
		hunk := Hunk{Heading: source.Section}
		number := int(source.NewStartLine)
		for text := range strings.Lines(string(source.Body)) {
			hunk.Lines = append(hunk.Lines, Line{
				Number:  max(number, 1),
				Text:    strings.TrimRight(text[1:], "\r\n"),
				Added:   text[0] == '+',
				Context: text[0] != '+' && text[0] != '-',
			})
			if text[0] != '-' {
				number++
			}
		}
		hunks = append(hunks, hunk)
	}
	return hunks
}

// Split returns the hunk's text before and after the change.
func (h *Hunk) Split() (oldLines, newLines []string) {
	for _, line := range h.Lines {
		if !line.Added {
			oldLines = append(oldLines, line.Text)
		}
		if line.Added || line.Context {
			newLines = append(newLines, line.Text)
		}
	}
	return oldLines, newLines
}

// FormatLocation names a line of the file, or with 0 the whole file, and links to it.
func (f *File) FormatLocation(line int) (name, url string) {
	if line == 0 || f.Removed {
		return f.Path, f.URL
	}
	if f.URL != "" {
		url = fmt.Sprintf("%s#L%d", f.URL, line)
	}
	return fmt.Sprintf("%s:%d", f.Path, line), url
}

// A Diff is the change that a run tested.
type Diff struct {
	Files []File
	// IsIncomplete is true if files are missing, so that finding nothing in it proves nothing.
	IsIncomplete bool
}
