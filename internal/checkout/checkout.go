// Package checkout finds the repository that a file belongs to. It reads git's
// files directly, because the action's image has no git executable.
package checkout

import (
	"os"
	"path/filepath"
	"strings"
)

// A Checkout is a git working tree.
type Checkout struct {
	Root string
	// Origin is the OWNER/REPO of the remote named origin, or empty.
	Origin string
	// Tracked holds the slash-separated paths, relative to Root, that git tracks.
	// It is nil if git's index cannot be read.
	Tracked map[string]bool
	// Commit is the SHA of HEAD. It is empty if HEAD is a branch with a packed ref,
	// which a new checkout does not have.
	Commit string
}

// ResolvePath returns the absolute form of path, without symbolic links.
func ResolvePath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// Find returns the checkout that contains directory, which must be resolved. If
// there is none, it returns the zero Checkout, to which no file belongs.
func Find(directory string) Checkout {
	root := FindRoot(directory)
	if root == "" {
		return Checkout{}
	}
	gitDirectory, commonDirectory := findGitDirectories(root)
	return Checkout{
		Root:    root,
		Origin:  getRepositoryName(readOriginURL(commonDirectory)),
		Tracked: readTrackedPaths(gitDirectory),
		Commit:  readHeadCommit(gitDirectory, commonDirectory),
	}
}

// FindRoot returns the root of the checkout that contains directory, which must be resolved, or "".
func FindRoot(directory string) string {
	for !IsRoot(directory) {
		parent := filepath.Dir(directory)
		if parent == directory {
			return ""
		}
		directory = parent
	}
	return directory
}

// IsRoot reports whether directory is the root of a checkout.
func IsRoot(directory string) bool {
	_, err := os.Lstat(filepath.Join(directory, ".git"))
	return err == nil
}

// GetRelativePath returns resolvedPath with slashes, and relative to c.Root if that is set.
func (c Checkout) GetRelativePath(resolvedPath string) string {
	relativePath, err := filepath.Rel(c.Root, resolvedPath)
	if err != nil {
		return filepath.ToSlash(resolvedPath)
	}
	return filepath.ToSlash(relativePath)
}

// GetSourceName returns an identifier of resolvedPath that is the same in every clone.
func (c Checkout) GetSourceName(resolvedPath string) string {
	if c.Origin == "" {
		return filepath.ToSlash(resolvedPath)
	}
	return strings.ToLower(c.Origin) + ":" + c.GetRelativePath(resolvedPath)
}

// GetRepository returns the repository whose readers may read the file at path. It is
// empty for an untracked file, which a job may have downloaded from any source.
func (c Checkout) GetRepository(path string) string {
	if !c.Tracked[path] {
		return ""
	}
	return c.Origin
}
