package files

import (
	"errors"
	"io"
)

// concatenateEntries returns a reader of entries that has at most one of them open at a time.
func concatenateEntries(entries []entry) io.Reader {
	readers := make([]io.Reader, len(entries))
	for i, entry := range entries {
		readers[i] = &entryReader{entry: entry}
	}
	return io.MultiReader(readers...)
}

// An entryReader opens an archive entry at the first read, and closes it at its end.
// An entry that is left open holds only memory.
type entryReader struct {
	entry  entry
	reader io.ReadCloser
}

func (r *entryReader) Read(buffer []byte) (int, error) {
	if r.reader == nil {
		reader, err := r.entry.open()
		if err != nil {
			return 0, err
		}
		r.reader = reader
	}
	n, err := r.reader.Read(buffer)
	if errors.Is(err, io.EOF) {
		r.reader.Close()
	}
	return n, err
}

// An errorReader returns err from every read.
type errorReader struct{ err error }

func (r errorReader) Read([]byte) (int, error) { return 0, r.err }
