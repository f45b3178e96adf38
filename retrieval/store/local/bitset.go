package local

import "math/bits"

// A bitset is a set of a segment's rows.
type bitset []byte

func (b bitset) contains(rowIndex int) bool {
	return rowIndex/8 < len(b) && b[rowIndex/8]&(1<<(rowIndex%8)) != 0
}

func (b *bitset) add(rowIndex int) {
	for len(*b) <= rowIndex/8 {
		*b = append(*b, 0)
	}
	(*b)[rowIndex/8] |= 1 << (rowIndex % 8)
}

// countWithout returns the number of rows that are in b and not in other.
func (b bitset) countWithout(other bitset) int {
	n := 0
	for i, octet := range b {
		if i < len(other) {
			octet &^= other[i]
		}
		n += bits.OnesCount8(octet)
	}
	return n
}
