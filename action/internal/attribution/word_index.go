package attribution

// A location is a line of a changed file, or with line 0 the whole file.
type location struct {
	file *changedFile
	line int
}

// A wordIndex has the first changed line that holds each word.
type wordIndex struct {
	added, removed map[string]location
	// manifest has the lines of manifests and lock files, by normalized package name.
	manifest map[string]location
	// unbound has the removed lines that defined or imported something.
	unbound map[string]location
}

func newWordIndex(files []*changedFile) wordIndex {
	index := wordIndex{
		added:    map[string]location{},
		removed:  map[string]location{},
		manifest: map[string]location{},
		unbound:  map[string]location{},
	}
	for _, file := range files {
		isManifest := file.role == manifestFile || file.role == lockFile
		if isManifest {
			index.manifest[file.Path] = location{file: file}
		}
		for _, line := range file.lines {
			at := location{file: file, line: line.Number}
			if isManifest {
				addWords(index.manifest, normalizePackageName(line.Text), at)
			}
			switch {
			case file.role == proseFile || file.role == lockFile:
			case line.Added:
				addWords(index.added, line.Text, at)
			case getBindingPattern().MatchString(line.Text):
				addWords(index.unbound, line.Text, at)
				fallthrough
			default:
				addWords(index.removed, line.Text, at)
			}
		}
	}
	return index
}

func addWords(index map[string]location, text string, at location) {
	for _, word := range splitWords(text) {
		if _, isIndexed := index[word]; !isIndexed {
			index[word] = at
		}
	}
}

// ChangesPackage reports whether a changed line of a manifest or lock file names a package.
func (c *Change) ChangesPackage(name string) bool {
	_, isNamed := c.words.manifest[normalizePackageName(name)]
	return isNamed
}

// ChangesManifest reports whether the change can affect what is installed.
func (c *Change) ChangesManifest() bool { return len(c.words.manifest) > 0 }
