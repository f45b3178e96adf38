// Package local is the embedded store, in a directory or in memory.
//
// Records are stored in immutable segments. A write adds a segment, and then replaces the
// manifest that lists the segments and their deleted rows. Writes are therefore atomic,
// and readers need no lock.
package local

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"
	"sync"

	"example.com/culprit/retrieval/store"
)

// A Store implements [store.Store] and [store.Tuner].
type Store struct {
	backend backend
	// minQuantizedVectors is the number of vectors at which a dense field is quantized.
	minQuantizedVectors int
	// writeMu serializes writes. mu protects the fields below from concurrent searches.
	writeMu       sync.Mutex
	mu            sync.RWMutex
	state         manifest
	invertedFiles map[string]func() invertedFile
	// corruption is nil unless the store was opened with corrupt files and not rebuilt since.
	corruption *corruption
}

func newStore(storage backend, state manifest) *Store {
	// Below this size an exact search takes one or two milliseconds.
	const quantizeFrom = 10_000
	return &Store{
		backend:             storage,
		minQuantizedVectors: quantizeFrom,
		state:               state,
		invertedFiles:       state.newInvertedFiles(),
	}
}

// A backend stores the segments and the manifest.
type backend interface {
	saveSegment(*segmentBuilder) (*segment, error)
	commit(manifest) error
	// discard frees a segment that no committed manifest lists.
	discard(*segment)
	// removeUnlisted removes the segments that the committed manifest does not list.
	removeUnlisted(manifest)
	close([]segmentRef) error
}

// Metadata implements [store.Store].
func (s *Store) Metadata(context.Context) ([]byte, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var err error
	if s.corruption != nil {
		err = s.corruption.err
	}
	if s.state.Metadata == "" {
		return nil, err
	}
	return []byte(s.state.Metadata), err
}

// Count implements [store.Store].
func (s *Store) Count(context.Context) (int, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	count := 0
	for _, p := range s.state.Segments {
		count += p.countLiveRows()
	}
	return count, nil
}

// List implements [store.Store].
func (s *Store) List(context.Context) ([]store.Entry, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var entries []store.Entry
	for _, p := range s.state.Segments {
		for rowIndex, row := range p.segment.rows {
			if !p.Deleted.contains(rowIndex) {
				entries = append(entries, row)
			}
		}
	}
	return entries, nil
}

// Get implements [store.Store].
func (s *Store) Get(_ context.Context, ids []string) ([]store.Record, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	records := make([]store.Record, 0, len(ids))
	for _, id := range ids {
		if index, rowIndex, ok := s.state.findRecord(id); ok {
			records = append(records, s.state.Segments[index].segment.readRecord(rowIndex, s.state.getVectorFormat))
		}
	}
	return records, nil
}

// Write implements [store.Store].
func (s *Store) Write(ctx context.Context, change store.Change) error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	next := s.state.markDeleted(change)
	if change.Metadata != nil {
		next.Metadata = string(change.Metadata)
	}
	added, err := s.saveSegments(ctx, slices.Values(next.planSegments(change.Upsert)))
	if err != nil {
		return err
	}
	next.Quantized = next.ageQuantizers(change.Upsert)
	next.Segments = append(next.Segments, added...)
	if err := s.commitState(next); err != nil {
		return err
	}
	return s.requantize(ctx)
}

// saveSegments saves all segments, or none if one fails.
func (s *Store) saveSegments(ctx context.Context, builders iter.Seq[*segmentBuilder]) ([]segmentRef, error) {
	if s.corruption != nil {
		// The next manifest would omit the corrupt files, and their readable records would be lost.
		return nil, s.corruption.err
	}
	var saved []segmentRef
	for d := range builders {
		var seg *segment
		err := errors.Join(ctx.Err(), d.err)
		if err == nil {
			seg, err = s.backend.saveSegment(d)
		}
		if err != nil {
			s.discardSegments(saved, nil)
			return nil, err
		}
		saved = append(saved, segmentRef{File: seg.file, Checksum: seg.checksum, segment: seg})
	}
	return saved, nil
}

// commitState commits next and deletes the segments that it no longer lists.
func (s *Store) commitState(next manifest) error {
	old := s.state
	if err := s.backend.commit(next); err != nil {
		s.discardSegments(next.Segments, old.Segments)
		return err
	}
	s.mu.Lock()
	s.state = next
	s.invertedFiles = next.newInvertedFiles()
	s.mu.Unlock()
	s.discardSegments(old.Segments, next.Segments)
	return nil
}

func (s *Store) discardSegments(refs, except []segmentRef) {
	for _, p := range refs {
		if !slices.ContainsFunc(except, func(kept segmentRef) bool { return kept.segment == p.segment }) {
			s.backend.discard(p.segment)
		}
	}
}

// Rebuild implements [store.Store].
func (s *Store) Rebuild(ctx context.Context, schema store.Schema, fill func(store.Store) error) error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	newState := newStore(stagingBackend{s.backend}, manifest{
		Sparse: schema.Sparse,
		Dense:  schema.Dense,
		Tuned:  s.state.getTuningsFor(schema),
	})
	// Codebooks are trained once, after all vectors are written.
	newState.minQuantizedVectors = math.MaxInt
	err := fill(newState)
	if err == nil {
		newState.minQuantizedVectors = s.minQuantizedVectors
		err = newState.requantize(ctx)
	}
	if err != nil {
		s.discardSegments(newState.state.Segments, nil)
		return err
	}
	if err := s.commitState(newState.state); err != nil {
		return err
	}
	s.mu.Lock()
	s.corruption = nil
	s.mu.Unlock()
	s.backend.removeUnlisted(s.state)
	return nil
}

// A stagingBackend saves segments without committing them, until a rebuild is complete.
type stagingBackend struct{ backend }

func (stagingBackend) commit(manifest) error    { return nil }
func (stagingBackend) removeUnlisted(manifest)  {}
func (stagingBackend) close([]segmentRef) error { return nil }

// Close implements [store.Store].
func (s *Store) Close() error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	refs := s.state.Segments
	s.state.Segments = nil
	s.invertedFiles = nil
	return s.backend.close(refs)
}
