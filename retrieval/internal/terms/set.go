package terms

import "math/bits"

// A Set assigns indexes to distinct terms in insertion order. Terms are already hashes, so
// it is several times faster than a map.
type Set struct {
	// Terms lists the members by index.
	Terms []uint32
	// slots is an open-addressing table with a term in the high half and its index in the low half, or 0.
	slots []uint64
}

// NewSet returns a set with a fixed capacity.
func NewSet(capacity int) *Set {
	return &Set{Terms: make([]uint32, 0, capacity), slots: make([]uint64, 2<<bits.Len(uint(capacity)))}
}

func (s *Set) findSlot(term uint32) *uint64 {
	mask := uint32(len(s.slots) - 1)
	for i := term & mask; ; i = (i + 1) & mask {
		if slot := &s.slots[i]; *slot == 0 || uint32(*slot>>32) == term {
			return slot
		}
	}
}

// Add adds a term if it is new, and returns its index. The set must have spare capacity.
func (s *Set) Add(term uint32) int {
	slot := s.findSlot(term)
	if *slot == 0 {
		*slot = uint64(term)<<32 | uint64(len(s.Terms))
		s.Terms = append(s.Terms, term)
	}
	return int(uint32(*slot))
}

// Find returns the index of a term.
func (s *Set) Find(term uint32) (index int, ok bool) {
	slot := *s.findSlot(term)
	return int(uint32(slot)), slot != 0
}
