// Package topk selects the k highest of many scores.
package topk

import (
	"math"
	"slices"
)

// An Entry packs a score above an index, so that entries compare as integers, without a branch.
type Entry uint64

// NewEntry packs a score and an index below 2³².
func NewEntry(score float32, index int) Entry {
	bits := math.Float32bits(score)
	return Entry(bits^(uint32(int32(bits)>>31)|1<<31))<<32 | Entry(index)
}

// Index returns the index that was packed.
func (e Entry) Index() int { return int(uint32(e)) }

// Score returns the score that was packed.
func (e Entry) Score() float32 {
	bits := uint32(e >> 32)
	return math.Float32frombits(bits ^ (uint32(int32(^bits)>>31) | 1<<31))
}

// A Set keeps the highest scores. It collects twice as many as it needs and
// then drops half, which is cheaper than a heap.
type Set struct {
	entries []Entry
	limit   int
	// Threshold is a lower bound on the k highest scores.
	Threshold float32
}

// Reset empties the set, which then keeps limit entries.
func (s *Set) Reset(limit int) {
	s.entries = s.entries[:0]
	s.limit = limit
	s.Threshold = float32(math.Inf(-1))
}

// Add adds a score. Each index must be unique.
func (s *Set) Add(score float32, index int) {
	s.entries = append(s.entries, NewEntry(score, index))
	if len(s.entries) >= 2*s.limit {
		s.Trim()
	}
}

// Trim discards all but the best entries by quickselect, and returns them in unspecified order.
func (s *Set) Trim() []Entry {
	if len(s.entries) <= s.limit {
		return s.entries
	}
	for remaining, target := s.entries, s.limit-1; len(remaining) > 1; {
		last := len(remaining) - 1
		pivot := remaining[last/2]
		remaining[last/2] = remaining[last]
		greaterCount := 0
		for i, e := range remaining[:last] {
			remaining[i] = remaining[greaterCount]
			remaining[greaterCount] = e
			// Adding a conditional value compiles without a branch, unlike a conditional increment.
			step := 0
			if e > pivot {
				step = 1
			}
			greaterCount += step
		}
		remaining[last] = remaining[greaterCount]
		remaining[greaterCount] = pivot
		switch {
		case target < greaterCount:
			remaining = remaining[:greaterCount]
		case target > greaterCount:
			remaining = remaining[greaterCount+1:]
			target = target - greaterCount - 1
		default:
			remaining = nil
		}
	}
	s.entries = s.entries[:s.limit]
	s.Threshold = s.entries[s.limit-1].Score()
	return s.entries
}

// Sorted returns the best entries, best first.
func (s *Set) Sorted() []Entry {
	slices.Sort(s.Trim())
	slices.Reverse(s.entries)
	return s.entries
}
