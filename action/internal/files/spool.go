package files

import (
	"fmt"
	"io"
	"os"
)

// A spool stores extracted content in one temporary file, so that an archive is
// read once and memory use does not depend on its size. The file has no name, and
// is closed when it is garbage-collected.
type spool struct {
	file *os.File
	size int64
}

// store appends the content of source. With an error, it also returns the part that was stored.
func (s *spool) store(source io.Reader) (*io.SectionReader, error) {
	if s.file == nil {
		if err := s.createFile(); err != nil {
			return io.NewSectionReader(nil, 0, 0), fmt.Errorf("create temporary file: %w", err)
		}
	}
	size, err := io.Copy(s.file, source)
	section := io.NewSectionReader(s.file, s.size, size)
	s.size += size
	return section, err
}

func (s *spool) createFile() error {
	file, err := os.CreateTemp("", "culprit-archive-")
	if err != nil {
		return err
	}
	s.file = file
	return os.Remove(file.Name())
}
