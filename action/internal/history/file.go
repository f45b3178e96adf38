package history

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"example.com/culprit/internal/filelock"
)

const (
	// FileName is the history's name within a local index, and within its artifact.
	FileName      = "history.json.gz"
	formatVersion = 1
	// maxDecompressedSize is far above a busy repository's year.
	maxDecompressedSize = 1 << 30
)

// Read decodes a history file, and verifies its checksum.
func Read(r io.Reader) (*History, error) {
	var h History
	content, err := decompress(r)
	if err == nil {
		err = json.Unmarshal(content, &h)
	}
	if err != nil {
		return nil, fmt.Errorf("history is corrupt: %w", err)
	}
	if h.Version > formatVersion {
		return nil, fmt.Errorf("history has format %d, expected at most %d; upgrade culprit", h.Version, formatVersion)
	}
	return &h, nil
}

// decompress reads to the end of the stream, where gzip keeps its checksum.
func decompress(r io.Reader) ([]byte, error) {
	decompressor, err := gzip.NewReader(r)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(decompressor, maxDecompressedSize))
}

// Load reads the history at path, or returns an empty one if there is no such file.
func Load(path string) (*History, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &History{}, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	h, err := Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return h, nil
}

// Save merges the history into the file at path, which is replaced atomically.
func (h *History) Save(ctx context.Context, path string) error {
	lock, err := filelock.Acquire(ctx, path+".lock", nil)
	if err != nil {
		return fmt.Errorf("lock %s: %w", path, err)
	}
	defer lock.Close()

	saved, err := Load(path)
	if err != nil {
		return err
	}
	saved.Version = formatVersion
	saved.Merge(h)
	file, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o644), renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // It only removes the temporary file of a failed save.
	compressor := gzip.NewWriter(file)
	if err := errors.Join(json.NewEncoder(compressor).Encode(saved), compressor.Close()); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return file.CloseAtomicallyReplace()
}
