package model

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"

	"example.com/culprit/internal/filelock"
	"example.com/culprit/retrieval/internal/bert"
)

const (
	manifestFile = "culprit.json"
	// layoutVersion is the version of the files that convertCheckpoint writes, other than the graph.
	layoutVersion = 1
)

var errNoCache = errors.New("no cache directory; set CULPRIT_CACHE")

// A Store caches converted models, each in a directory that is created atomically. Several
// processes may share one.
type Store struct {
	// Installed is a read-only directory of converted models, or "".
	Installed string
	// Converted receives the models that Installed lacks.
	Converted string
	// Downloads receives checkpoints from the hub.
	Downloads string
	// HubURL is the URL of Hugging Face or a mirror. Token is sent to it.
	HubURL, Token string
	// OnDownload, if not nil, receives a message before each download.
	OnDownload func(message string)
}

// UserStore returns the store in the user's cache, as the variables
// CULPRIT_CACHE, HF_ENDPOINT and HF_TOKEN configure it.
func UserStore() Store {
	store := Store{HubURL: os.Getenv("HF_ENDPOINT"), Token: os.Getenv("HF_TOKEN")}
	if store.HubURL == "" {
		store.HubURL = "https://huggingface.co"
	}
	if cache := getCacheDirectory(); cache != "" {
		store.Converted = filepath.Join(cache, "models")
		store.Downloads = filepath.Join(cache, "downloads")
	}
	return store
}

func getCacheDirectory() string {
	if dir := os.Getenv("CULPRIT_CACHE"); dir != "" {
		return dir
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "culprit")
	}
	if account, err := user.Current(); err == nil && account.HomeDir != "" {
		return filepath.Join(account.HomeDir, ".cache", "culprit")
	}
	return ""
}

// Get returns the model for spec. If the store lacks it, Get fetches and converts it;
// otherwise it makes no request.
func (s Store) Get(ctx context.Context, spec Spec) (*Model, error) {
	m, err := s.get(ctx, spec)
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", spec.Role, spec.Source, err)
	}
	return m, nil
}

func (s Store) get(ctx context.Context, spec Spec) (*Model, error) {
	source, err := s.resolveSource(spec.Source)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256([]byte(source.getCacheKey()))
	entry := fmt.Sprintf("%s-%s-v%d.%d-%x", spec.Role, spec.Precision, layoutVersion, bert.Version, digest[:8])
	if s.Installed != "" {
		if m, err := readModel(filepath.Join(s.Installed, entry)); err == nil {
			return m, nil
		}
	}
	if s.Converted == "" || s.Downloads == "" {
		return nil, errNoCache
	}
	dir := filepath.Join(s.Converted, entry)
	if m, err := readModel(dir); err == nil {
		return m, nil
	}

	lock, err := filelock.Acquire(ctx, filepath.Join(s.Converted, ".lock"), nil)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if m, err := readModel(dir); err == nil { // another process converted it meanwhile
		return m, nil
	}
	checkpoint, err := source.fetch(ctx)
	if err != nil {
		return nil, err
	}
	convert := func(partial string) error { return convertCheckpoint(checkpoint, partial, spec) }
	if err := replaceDir(dir, convert); err != nil {
		return nil, err
	}
	return readModel(dir)
}

// replaceDir calls fill with a temporary directory, and then renames that to dir. The
// caller holds the lock, so the temporary name is fixed, and killed processes leave at
// most one.
func replaceDir(dir string, fill func(partial string) error) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return createDir(dir, filepath.Join(filepath.Dir(dir), ".partial"), fill)
}

// createDir creates dir atomically. It replaces only an empty directory.
func createDir(dir, partial string, fill func(partial string) error) error {
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	if err := os.Mkdir(partial, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	if err := fill(partial); err != nil {
		return err
	}
	if err := os.Remove(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(partial, dir)
}

// readModel fails if a file of the model is missing or has the wrong size.
func readModel(dir string) (*Model, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	m := &Model{dir: dir}
	if err := readJSON(filepath.Join(dir, manifestFile), &m.manifest); err != nil {
		return nil, err
	}
	for name, size := range m.manifest.Sizes {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Size() != size {
			return nil, fmt.Errorf("model file %s in %s is missing or corrupt, expected %d bytes", name, dir, size)
		}
	}
	return m, nil
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func writeJSON(path string, content any) error {
	data, err := json.Marshal(content)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

// copyFrom writes the file at path to w.
func copyFrom(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

func computeFileDigest(path string) (string, error) {
	hash := sha256.New()
	err := copyFrom(hash, path)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
