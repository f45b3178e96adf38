//go:build !amd64

package ivf

func computeDots(out *[panelRows]float32, panel, v []float32) { computeDotsPortable(out, panel, v) }

func scoreBlock(s *scanState, block []byte, headers *[blockRows]header) uint32 {
	return scoreBlockPortable(s, block, headers)
}
