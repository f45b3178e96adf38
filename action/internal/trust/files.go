package trust

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/culprit/internal/checkout"
)

// MayBeFromPullRequest reports whether git tracks any part of path, in a workspace that is
// at another commit than workflowCommit. Restoring a cache leaves such files in place.
func MayBeFromPullRequest(workspace checkout.Checkout, workflowCommit, path string) bool {
	if workspace.Commit == workflowCommit {
		return false
	}
	// Symbolic links are not followed, since the checkout may have supplied those too.
	path, _ = filepath.Abs(path)
	directory := strings.TrimPrefix(workspace.GetRelativePath(path)+"/", "./")
	for file := range workspace.Tracked {
		if strings.HasPrefix(file, directory) || strings.HasPrefix(directory, file+"/") {
			return true
		}
	}
	return false
}

// JoinWithinRoot joins paths to root, and refuses one that a symbolic link leads out of it.
func JoinWithinRoot(root string, paths []string) ([]string, error) {
	var joined []string
	for _, path := range paths {
		file, err := os.OpenInRoot(root, path)
		// A missing path fails later as a source, without stopping the others.
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("a source that the configuration names is not in the checkout: %w", err)
		}
		if err == nil {
			file.Close()
		}
		joined = append(joined, filepath.Join(root, path))
	}
	return joined, nil
}

// maxCheckoutFileSize is above that of hand-written source files.
const maxCheckoutFileSize = 1 << 20

// ReadCheckoutFile returns the content of a regular file within the checkout, or else "".
// path comes from a diff or a log, so neither it nor a link may lead out of the checkout.
func ReadCheckoutFile(path string) string {
	root, err := os.OpenRoot(GetCheckoutRoot())
	if err != nil {
		return ""
	}
	defer root.Close()
	info, err := root.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxCheckoutFileSize {
		return ""
	}
	content, _ := root.ReadFile(path) // An unreadable file only gives fewer suspects.
	return string(content)
}
