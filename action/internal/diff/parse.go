package diff

import (
	"fmt"
	"strings"

	unified "github.com/sourcegraph/go-diff/diff"
)

const nullDevice = "/dev/null"

// Parse reads a patch of any number of files, as `git diff` or `diff -u` prints it.
func Parse(patch []byte) ([]File, error) {
	parsed, err := unified.ParseMultiFileDiff(patch)
	if err != nil {
		return nil, fmt.Errorf("parse the patch: %w", err)
	}
	var files []File
	for _, fileDiff := range parsed {
		hunks, err := unified.PrintHunks(fileDiff.Hunks)
		if err != nil {
			return nil, fmt.Errorf("parse the patch of %s: %w", fileDiff.NewName, err)
		}
		oldPath := strings.TrimPrefix(fileDiff.OrigName, "a/")
		file := File{Path: strings.TrimPrefix(fileDiff.NewName, "b/"), Patch: string(hunks)}
		switch {
		case file.Path == nullDevice || file.Path == "":
			file.Path = oldPath
			file.Removed = true
		case oldPath != nullDevice && oldPath != file.Path:
			file.OldPath = oldPath
		}
		files = append(files, file)
	}
	return files, nil
}

// NewAddedFile returns the change that creates a file. A binary file gets no patch.
func NewAddedFile(path, content string) File {
	if content == "" || strings.Contains(content, "\x00") {
		return File{Path: path}
	}
	lines := strings.Split(strings.TrimSuffix(content, "\n"), "\n")
	return File{Path: path, Patch: fmt.Sprintf("@@ -0,0 +1,%d @@\n+%s\n", len(lines), strings.Join(lines, "\n+"))}
}
