package local

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sync/errgroup"

	"example.com/culprit/internal/filelock"
	"example.com/culprit/retrieval/store"
)

const (
	manifestFile  = "culprit-index.json"
	lockFile      = "culprit-index.lock"
	segmentSuffix = ".culprit-segment"
	// layoutVersion is the format version of the manifest and the segments.
	layoutVersion = 1
)

// A manifestEnvelope is the content of the manifest file: a manifest with its version and checksum.
type manifestEnvelope struct {
	Version  int             `json:"version"`
	Checksum uint32          `json:"crc32c"`
	Manifest json.RawMessage `json:"manifest"`
}

func getCRCTable() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) }

// A diskBackend stores segments as files in a directory.
type diskBackend struct {
	path string
	// lock is nil if the store is read-only.
	lock io.Closer
}

// Open opens a read-only snapshot of the store in the directory at path. If there is no
// store, the error matches [fs.ErrNotExist].
func Open(path string) (*Store, error) {
	f := &diskBackend{path: path}
	state, err := f.load()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("no index at %s: %w", path, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	return newStore(f, state), nil
}

// Edit opens the store in the directory at path for writing, and creates the directory if
// necessary. If another process holds the write lock, Edit calls onWait and blocks. A
// corrupt store opens as [store.Salvager] describes.
func Edit(ctx context.Context, path string, onWait func()) (*Store, error) {
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, fmt.Errorf("create index directory %s: %w", path, err)
	}
	lock, err := filelock.Acquire(ctx, filepath.Join(path, lockFile), onWait)
	if err != nil {
		return nil, fmt.Errorf("lock index %s: %w", path, err)
	}
	f := &diskBackend{path: path, lock: lock}
	state, err := f.load()
	if errors.Is(err, store.ErrCorrupt) {
		return f.openForRepair(err)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Join(err, f.close(nil))
	}
	f.removeUnlisted(state)
	return newStore(f, state), nil
}

func (f *diskBackend) openForRepair(cause error) (*Store, error) {
	state, unverified, err := f.loadIntact()
	if err != nil {
		return nil, errors.Join(err, f.close(nil))
	}
	s := newStore(f, state)
	s.corruption = &corruption{err: cause, directory: f.path, segments: unverified}
	return s, nil
}

// removeUnlisted deletes the segment files that state does not list, such as those of a killed writer.
func (f *diskBackend) removeUnlisted(state manifest) {
	files, _ := os.ReadDir(f.path)
	for _, file := range files {
		listed := slices.ContainsFunc(state.Segments, func(p segmentRef) bool { return p.File == file.Name() })
		if !listed && strings.HasSuffix(file.Name(), segmentSuffix) {
			_ = os.Remove(filepath.Join(f.path, file.Name()))
		}
	}
}

func (f *diskBackend) newCorruptionError(file string, cause error) error {
	// The cause is not wrapped: a missing segment is not a missing index.
	return fmt.Errorf("index %s is %w (%s: %s); run culprit index --index %[1]s to repair it, "+
		"which keeps all readable documents", f.path, store.ErrCorrupt, file, cause.Error())
}

func (f *diskBackend) load() (manifest, error) {
	for {
		state, err := f.readManifest()
		if err != nil {
			return manifest{}, err
		}
		listed := slices.Clone(state.Segments)
		var group errgroup.Group
		for i := range state.Segments {
			group.Go(func() error { return f.openSegment(&state.Segments[i]) })
		}
		if err = group.Wait(); err == nil {
			return state, nil
		}
		_ = unmapSegments(state.Segments)
		// A concurrent writer may have deleted a segment since the manifest was read.
		if current, currentErr := f.readManifest(); currentErr != nil || reflect.DeepEqual(current.Segments, listed) {
			return manifest{}, err
		}
	}
}

func (f *diskBackend) readManifest() (manifest, error) {
	path := filepath.Join(f.path, manifestFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if segments, _ := f.listSegmentFiles(); len(segments) > 0 {
			// The first writer may have committed since the first read.
			data, err = os.ReadFile(path)
			if errors.Is(err, fs.ErrNotExist) {
				return manifest{}, f.newCorruptionError(manifestFile, fs.ErrNotExist)
			}
		}
	}
	if err != nil {
		return manifest{}, err
	}
	var envelope manifestEnvelope
	if err := json.Unmarshal(data, &envelope); err != nil {
		return manifest{}, f.newCorruptionError(manifestFile, err)
	}
	if envelope.Version > layoutVersion {
		return manifest{}, fmt.Errorf("index %s has layout %d, expected at most %d; a newer culprit wrote "+
			"it, so upgrade", f.path, envelope.Version, layoutVersion)
	}
	if crc32.Checksum(envelope.Manifest, getCRCTable()) != envelope.Checksum {
		return manifest{}, f.newCorruptionError(manifestFile, errChecksum)
	}
	var state manifest
	if err := json.Unmarshal(envelope.Manifest, &state); err != nil {
		return manifest{}, f.newCorruptionError(manifestFile, err)
	}
	return state, nil
}

var errChecksum = errors.New("checksum mismatch")

// openSegment verifies the checksum of a segment file and maps it into memory.
func (f *diskBackend) openSegment(p *segmentRef) error {
	file, err := os.OpenInRoot(f.path, p.File)
	if errors.Is(err, fs.ErrNotExist) {
		return f.newCorruptionError(p.File, fs.ErrNotExist)
	}
	if err != nil {
		return err
	}
	defer file.Close()
	// Reading through the mapping instead would make the whole file resident.
	sum := crc32.New(getCRCTable())
	if _, err := io.Copy(sum, file); err != nil {
		return err
	}
	if sum.Sum32() != p.Checksum {
		return f.newCorruptionError(p.File, errChecksum)
	}
	if p.segment, err = mapSegment(file, p.Checksum); err != nil {
		return f.newCorruptionError(p.File, err)
	}
	return nil
}

func mapSegment(file *os.File, checksum uint32) (*segment, error) {
	data, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, err
	}
	seg, err := readSegment(data)
	if err != nil {
		return nil, errors.Join(err, data.Unmap())
	}
	seg.file = filepath.Base(file.Name())
	seg.checksum = checksum
	return seg, nil
}

func (f *diskBackend) createFile(name string) (*os.File, error) {
	if f.lock == nil {
		return nil, fmt.Errorf("index %s is read-only", f.path)
	}
	return os.Create(filepath.Join(f.path, name))
}

func (f *diskBackend) saveSegment(d *segmentBuilder) (*segment, error) {
	file, err := f.createFile(strings.ToLower(rand.Text()) + segmentSuffix)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sum := crc32.New(getCRCTable())
	if err := errors.Join(d.writeTo(io.MultiWriter(file, sum)), file.Sync()); err != nil {
		_ = os.Remove(file.Name())
		return nil, err
	}
	return mapSegment(file, sum.Sum32())
}

func (f *diskBackend) commit(state manifest) error {
	data, err := json.Marshal(state)
	if err != nil {
		return err
	}
	file, err := f.createFile(manifestFile + ".next")
	if err != nil {
		return err
	}
	envelope := manifestEnvelope{Version: layoutVersion, Checksum: crc32.Checksum(data, getCRCTable()), Manifest: data}
	if err := errors.Join(json.NewEncoder(file).Encode(envelope), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), filepath.Join(f.path, manifestFile)); err != nil {
		return err
	}
	// The rename must be durable before old segments are deleted. Errors are ignored,
	// because not every file system can sync a directory.
	if dir, err := os.Open(f.path); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
	return nil
}

// discard ignores errors. The next writer deletes any file that remains.
func (f *diskBackend) discard(seg *segment) {
	_ = unmapSegments([]segmentRef{{segment: seg}})
	_ = os.Remove(filepath.Join(f.path, seg.file))
}

func (f *diskBackend) close(refs []segmentRef) error {
	if f.lock == nil {
		return unmapSegments(refs)
	}
	return errors.Join(unmapSegments(refs), f.lock.Close())
}

func unmapSegments(refs []segmentRef) error {
	var errs []error
	for _, p := range refs {
		if p.segment != nil {
			data := mmap.MMap(p.segment.data)
			errs = append(errs, data.Unmap())
		}
	}
	return errors.Join(errs...)
}
