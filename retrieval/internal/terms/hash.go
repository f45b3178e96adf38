package terms

import (
	"unicode"
	"unicode/utf8"
)

// Hash returns the term for s, without tokenization or case folding.
func Hash(s string) uint32 { return hashBytes([]byte(s)) }

func hashWord(word string) uint32 {
	folded := make([]byte, 0, 64)
	for _, r := range word {
		switch {
		case 'A' <= r && r <= 'Z':
			folded = append(folded, byte(r)|0x20)
		case r < utf8.RuneSelf:
			folded = append(folded, byte(r))
		default:
			folded = utf8.AppendRune(folded, unicode.ToLower(r))
		}
	}
	return hashBytes(stemWord(folded))
}

// hashBytes is FNV-1a, mixed so that every bit of the result is usable.
func hashBytes(b []byte) uint32 {
	h := uint32(2166136261)
	for _, c := range b {
		h = (h ^ uint32(c)) * 16777619
	}
	return CombineHashes(h, 0)
}

// CombineHashes returns the term for one term followed by another. It is never 0.
func CombineHashes(a, b uint32) uint32 {
	h := (uint64(a)<<32 | uint64(b)) * 0x9e3779b97f4a7c15
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	return max(1, uint32(h>>32))
}

// stemWord strips English inflections, so that "closes", "closed" and "closing" equal
// "close". It is part of the stored format, so it must not change with a library.
func stemWord(w []byte) []byte {
	trimSuffix := func(suffix string, minStemLength int) bool {
		n := len(w) - len(suffix)
		if n < minStemLength || w[len(w)-1] != suffix[len(suffix)-1] || string(w[n:]) != suffix {
			return false
		}
		w = w[:n]
		return true
	}
	if n := len(w); n > 3 && w[n-2] != 's' && w[n-2] != 'u' {
		trimSuffix("s", 3)
	}
	if trimSuffix("ing", 3) || trimSuffix("ed", 3) || trimSuffix("ion", 5) || trimSuffix("ly", 4) {
		if n := len(w); n > 3 && w[n-1] == w[n-2] && w[n-1] != 's' && w[n-1] != 'l' && w[n-1] != 'f' {
			w = w[:n-1]
		}
	}
	trimSuffix("e", 3)
	if trimSuffix("y", 3) {
		w = append(w, 'i')
	}
	return w
}
