package local

import (
	"bytes"
	"math"
)

// Memory returns an empty in-memory store.
func Memory() *Store {
	s := newStore(memoryBackend{}, manifest{})
	// It is never saved, so training a codebook would take longer than it saves.
	s.minQuantizedVectors = math.MaxInt
	return s
}

type memoryBackend struct{}

func (memoryBackend) saveSegment(d *segmentBuilder) (*segment, error) {
	var buf bytes.Buffer
	buf.Grow(d.size)
	if err := d.writeTo(&buf); err != nil {
		return nil, err
	}
	return readSegment(buf.Bytes())
}

func (memoryBackend) commit(manifest) error    { return nil }
func (memoryBackend) discard(*segment)         {}
func (memoryBackend) removeUnlisted(manifest)  {}
func (memoryBackend) close([]segmentRef) error { return nil }
