package ivf

import "golang.org/x/sys/cpu"

// The slice expressions below check the bounds, which the assembly does not.

func computeDots(out *[panelRows]float32, panel, v []float32) {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		dotsAVX2(out, panel[:len(v)*panelRows], v)
	} else {
		computeDotsPortable(out, panel, v)
	}
}

func scoreBlock(s *scanState, block []byte, headers *[blockRows]header) uint32 {
	if cpu.X86.HasAVX2 {
		return scoreAVX2(s, block[:len(s.table)], headers)
	}
	return scoreBlockPortable(s, block, headers)
}

//go:noescape
func dotsAVX2(out *[panelRows]float32, panel, v []float32)

//go:noescape
func scoreAVX2(s *scanState, block []byte, headers *[blockRows]header) uint32
