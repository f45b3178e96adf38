package local

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"example.com/culprit/retrieval/store"
)

// A corruption describes the corrupt files of a store that is open for repair.
type corruption struct {
	err       error
	directory string
	// segments are the unverified files, oldest first.
	segments []segmentRef
}

// loadIntact returns the part of a corrupt store that passes validation, and
// the remaining segment files. Without a valid manifest, no file can be verified.
func (f *diskBackend) loadIntact() (state manifest, unverified []segmentRef, err error) {
	state, err = f.readManifest()
	if errors.Is(err, store.ErrCorrupt) {
		unverified, err = f.listSegmentFiles()
		return manifest{}, unverified, err
	}
	if err != nil {
		return manifest{}, nil, err
	}
	var intact []segmentRef
	for _, p := range state.Segments {
		switch err := f.openSegment(&p); {
		case err == nil:
			intact = append(intact, p)
		case errors.Is(err, store.ErrCorrupt):
			unverified = append(unverified, p)
		default:
			return manifest{}, nil, errors.Join(err, unmapSegments(intact))
		}
	}
	state.Segments = intact
	return state, unverified, nil
}

// listSegmentFiles returns all segment files in the directory, oldest first.
func (f *diskBackend) listSegmentFiles() ([]segmentRef, error) {
	entries, err := os.ReadDir(f.path)
	if err != nil {
		return nil, err
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), segmentSuffix) {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			return nil, err
		}
		files = append(files, info)
	}
	slices.SortStableFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	segments := make([]segmentRef, len(files))
	for i, file := range files {
		segments[i].File = file.Name()
	}
	return segments, nil
}

// Salvage implements [store.Salvager].
func (s *Store) Salvage(_ context.Context, prefix []byte) ([][]byte, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.corruption == nil {
		return nil, nil
	}
	root, err := os.OpenRoot(s.corruption.directory)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var payloads [][]byte
	for _, p := range slices.Backward(s.corruption.segments) {
		data, err := root.ReadFile(p.File)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		payloads = append(payloads, scanPayloads(data, prefix, p.Deleted)...)
	}
	return payloads, nil
}

// scanPayloads splits a corrupt segment at each occurrence of prefix, and omits
// the deleted rows. It relies on no offset or length, since any may be corrupt.
func scanPayloads(data, prefix []byte, deleted bitset) [][]byte {
	var starts []int
	for offset := 0; ; offset += len(prefix) {
		distance := bytes.Index(data[offset:], prefix)
		if distance < 0 {
			break
		}
		offset += distance
		starts = append(starts, offset)
	}
	rowByOffset := readPayloadOffsets(data)
	var payloads [][]byte
	for i, start := range starts {
		row, known := rowByOffset[start]
		if !known {
			row = i
		}
		end := len(data)
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		if !deleted.contains(row) {
			payloads = append(payloads, data[start:end])
		}
	}
	return payloads
}

// readPayloadOffsets maps the file offset of each payload to its row. It
// returns nil if the segment's footer is unreadable.
func readPayloadOffsets(data []byte) map[int]int {
	f, err := readFooter(data)
	if err != nil {
		return nil
	}
	start := f.Payloads.Start
	count := f.Payloads.Cells
	if start < 0 || start > len(data) || count < 0 || count >= (len(data)-start)/4 {
		return nil
	}
	firstPayload := start + 4*(count+1)
	rowByOffset := make(map[int]int, count)
	for row := range count {
		rowByOffset[firstPayload+int(littleEndian.Uint32(data[start+4*row:]))] = row
	}
	return rowByOffset
}
