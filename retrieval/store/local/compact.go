package local

import (
	"context"
	"slices"
)

// Compact implements [store.Compactor]. It rewrites only the segments that
// have deleted rows, one at a time, and copies their postings and vectors.
func (s *Store) Compact(ctx context.Context) error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	for i, p := range s.state.Segments {
		if len(p.Deleted) == 0 {
			continue
		}
		d := s.state.newSegmentBuilder()
		d.addSegment(p)
		rewritten, err := s.saveSegments(ctx, slices.Values([]*segmentBuilder{d}))
		if err != nil {
			return err
		}
		next := s.state
		next.Segments = slices.Clone(next.Segments)
		next.Segments[i] = rewritten[0]
		if err := s.commitState(next); err != nil {
			return err
		}
	}
	return nil
}
