package ivf

// Portable versions of the two hot loops. kernels_amd64.s has the AVX2 versions.

// panelRows is the number of vectors in a panel. It has the first dimension of
// each, then the second of each, and so on.
const panelRows = 16

// computeDotsPortable sets out to the dot product of v with each row of a panel.
func computeDotsPortable(out *[panelRows]float32, panel, v []float32) {
	for row := 0; row < panelRows; row += 4 {
		var a, b, c, d float32
		for i, x := range v {
			column := panel[i*panelRows+row:][:4]
			a += x * column[0]
			b += x * column[1]
			c += x * column[2]
			d += x * column[3]
		}
		out[row] = a
		out[row+1] = b
		out[row+2] = c
		out[row+3] = d
	}
}

// blockRows is the number of codes in a block. It has the first byte of each, in
// the order of [getLaneIndex], then the second of each, and so on.
const blockRows = 32

// getLaneIndex interleaves rows, so that the even bytes are the first half of a block.
func getLaneIndex(row int) int { return row%(blockRows/2)*2 + row/(blockRows/2) }

// A scanState is the state of a query across blocks.
type scanState struct {
	// scores are those of the last block: base + bias + gain * (offset + step * sum).
	scores             [blockRows]float32
	base, offset, step float32
	floor              float32
	// table has an entry below 128 for each codeword of each subspace.
	table []byte
}

// scoreBlockPortable scores a block, and returns a bit for each row above the floor.
func scoreBlockPortable(s *scanState, block []byte, headers *[blockRows]header) (above uint32) {
	var sums [blockRows]uint16
	for i := 0; i < len(s.table); i += 2 * codewordCount {
		table := (*[2 * codewordCount]byte)(s.table[i:])
		for lane, code := range (*[blockRows]byte)(block[i:]) {
			sums[lane] += uint16(table[code%codewordCount] + table[codewordCount+code/codewordCount])
		}
	}
	for row, h := range headers {
		// Converting a product forbids a fused multiply-add, which would round differently.
		product := s.offset + float32(s.step*float32(sums[getLaneIndex(row)]))
		s.scores[row] = s.base + float32(h.bias()) + float32(float32(h.gain())*product)
		if s.scores[row] > s.floor {
			above |= 1 << row
		}
	}
	return above
}
