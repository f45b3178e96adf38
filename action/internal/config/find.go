package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	// Directory is the directory of a repository that contains the file.
	Directory = ".github"
	// Path is the file's path in a repository.
	Path = Directory + "/culprit.yml"
	// alternatePath is also read, since a file with this common extension would otherwise be ignored silently.
	alternatePath = Directory + "/culprit.yaml"
)

// SelectPath returns the path of a repository's file, or "" if it has none. exists
// reports whether the repository has a file at a path.
func SelectPath(exists func(path string) bool) (string, error) {
	hasPath, hasAlternatePath := exists(Path), exists(alternatePath)
	switch {
	case hasPath && hasAlternatePath:
		return "", fmt.Errorf("%s is %w; %s also exists, so delete one of them", Path, ErrInvalid, alternatePath)
	case hasPath:
		return Path, nil
	case hasAlternatePath:
		return alternatePath, nil
	}
	return "", nil
}

// Load reads and parses the file at path.
func Load(path string) (Config, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return Config{}, fmt.Errorf("read the configuration: %w", err)
	}
	return Parse(path, content)
}

// InCheckout loads the file of the checkout at root. It returns the zero Config if there is none.
func InCheckout(root string) (Config, error) {
	path, err := SelectPath(func(path string) bool {
		_, err := os.Lstat(filepath.Join(root, path))
		return !errors.Is(err, fs.ErrNotExist)
	})
	if path == "" {
		return Config{}, err
	}
	return Load(filepath.Join(root, path))
}
