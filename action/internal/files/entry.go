package files

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"
)

var errNoLog = errors.New("archive contains no log")

// An entry is the decompressed content of a file, or of one member of an archive.
type entry struct {
	// path is the file's path, or the member's path through all enclosing archives.
	path      string
	inArchive bool
	isBinary  bool
	open      func() (io.ReadCloser, error)
}

// describePath returns the path of e, which was read from filePath, for an error message.
func (e entry) describePath(filePath string) string {
	if e.inArchive {
		return filePath + "/" + e.path
	}
	return filePath
}

// readPath returns the entries of the file at path. With an error, it also returns
// the entries that precede the fault.
func readPath(path string, limits limits) ([]entry, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a directory, expected a log file or an archive", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	entries, err := readStream(path, file, limits)
	if err != nil || entries[0].inArchive || !info.Mode().IsRegular() {
		return entries, err
	}

	// Unlike a pipe, a regular file can be opened again, so it holds no descriptor until it is read.
	if text, err := entries[0].open(); err == nil {
		text.Close()
	}
	entries[0].open = func() (io.ReadCloser, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		return newExpander(limits).decompress(file, 0)
	}
	return entries, nil
}

// readStream returns at least one entry, or an error. An archive is extracted
// immediately. Other content is decompressed as it is read, and can be read once.
func readStream(name string, source io.ReadCloser, limits limits) ([]entry, error) {
	expander := newExpander(limits)
	content, err := expander.decompress(source, 0)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if content.archive == nil {
		return []entry{{path: name, open: newSingleUseOpener(name, content)}}, nil
	}
	defer content.Close()
	err = expander.extractArchive("", content)
	if err == nil && len(expander.entries) == 0 {
		err = errNoLog
	}
	if err != nil {
		return expander.entries, fmt.Errorf("%s: %w", name, err)
	}
	return expander.entries, nil
}

func newSingleUseOpener(name string, content io.ReadCloser) func() (io.ReadCloser, error) {
	var opened atomic.Bool
	return func() (io.ReadCloser, error) {
		if opened.Swap(true) {
			return nil, fmt.Errorf("%s is a stream and can be read only once", name)
		}
		return content, nil
	}
}

func dropBinaryEntries(entries []entry) []entry {
	return slices.DeleteFunc(entries, func(e entry) bool { return e.isBinary })
}
