// Package phrase finds many short phrases in text at once, ignoring ASCII case.
//
// An Aho-Corasick automaton does the same, but building it takes milliseconds, which is most
// of the analysis time of a small log.
package phrase

import "strings"

// MinLength is the length in bytes of the shortest phrase a Set can hold.
const MinLength = 3

const hashBits = 14

// A Set holds phrases, indexed by their first three bytes.
type Set struct {
	phrases []string
	// first and next chain the phrases of one hash. Both hold an index plus one.
	first [1 << hashBits]uint16
	next  []uint16
}

// NewSet indexes phrases, each of at least MinLength bytes.
func NewSet(phrases []string) *Set {
	s := &Set{phrases: make([]string, len(phrases)), next: make([]uint16, len(phrases))}
	for i, p := range phrases {
		s.phrases[i] = strings.ToLower(p)
		h := hashPrefix(p, 0)
		s.next[i] = s.first[h]
		s.first[h] = uint16(i + 1)
	}
	return s
}

// VisitMatches calls visit with the index and the offset of every phrase in text, from
// left to right, until visit returns false.
func VisitMatches[T string | []byte](s *Set, text T, visit func(index, offset int) bool) {
	for offset := findCandidate(s, text, 0); offset >= 0; offset = findCandidate(s, text, offset+1) {
		for link := s.first[hashPrefix(text, offset)]; link != 0; link = s.next[link-1] {
			index := int(link - 1)
			if hasPrefixFold(text[offset:], s.phrases[index]) && !visit(index, offset) {
				return
			}
		}
	}
}

// findCandidate returns the first offset from start on at which the hash of a
// phrase's prefix occurs, or -1. It reads every byte of a log, and has no call
// in its loop so that its variables stay in registers.
func findCandidate[T string | []byte](s *Set, text T, start int) int {
	if start+MinLength > len(text) {
		return -1
	}
	first := &s.first
	window := uint32(text[start])<<8 | uint32(text[start+1])
	rest := text[start+MinLength-1:]
	for i := range len(rest) {
		window = window<<8 | uint32(rest[i])
		if first[hashWindow(window)] != 0 {
			return start + i
		}
	}
	return -1
}

// hashPrefix returns the hash of the MinLength bytes at text[offset].
func hashPrefix[T string | []byte](text T, offset int) uint32 {
	return hashWindow(uint32(text[offset])<<16 | uint32(text[offset+1])<<8 | uint32(text[offset+2]))
}

// ContainsAny reports whether text holds one of the phrases.
func ContainsAny[T string | []byte](s *Set, text T) bool {
	found := false
	VisitMatches(s, text, func(int, int) bool {
		found = true
		return false
	})
	return found
}

// hashWindow hashes the low three bytes of window, without the ASCII case bit.
func hashWindow(window uint32) uint32 {
	return (window & 0xdfdfdf) * 0x9e3779b1 >> (32 - hashBits)
}

func hasPrefixFold[T string | []byte](text T, lower string) bool {
	if len(text) < len(lower) {
		return false
	}
	for i := range len(lower) {
		c := text[i]
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		if c != lower[i] {
			return false
		}
	}
	return true
}
