#include "go_asm.h"
#include "textflag.h"

// COLUMN adds the nth column from SI, times the nth number from DI, to lo and hi.
#define COLUMN(n, lo, hi) \
	VBROADCASTSS (4*n)(DI), Y8         \
	VFMADD231PS  (64*n)(SI), Y8, lo    \
	VFMADD231PS  (64*n+32)(SI), Y8, hi

// func dotsAVX2(out *[panelRows]float32, panel, v []float32)
TEXT ·dotsAVX2(SB), NOSPLIT, $0-56
	MOVQ   panel_base+8(FP), SI
	MOVQ   v_base+32(FP), DI
	MOVQ   v_len+40(FP), CX
	VXORPS Y0, Y0, Y0
	VXORPS Y1, Y1, Y1
	CMPQ   CX, $4
	JB     rest

	// Four pairs of accumulators hide the latency of addition.
	VXORPS Y2, Y2, Y2
	VXORPS Y3, Y3, Y3
	VXORPS Y4, Y4, Y4
	VXORPS Y5, Y5, Y5
	VXORPS Y6, Y6, Y6
	VXORPS Y7, Y7, Y7

four:
	COLUMN(0, Y0, Y1)
	COLUMN(1, Y2, Y3)
	COLUMN(2, Y4, Y5)
	COLUMN(3, Y6, Y7)
	ADDQ   $256, SI
	ADDQ   $16, DI
	SUBQ   $4, CX
	CMPQ   CX, $4
	JAE    four
	VADDPS Y2, Y0, Y0
	VADDPS Y3, Y1, Y1
	VADDPS Y6, Y4, Y4
	VADDPS Y7, Y5, Y5
	VADDPS Y4, Y0, Y0
	VADDPS Y5, Y1, Y1

rest:
	TESTQ CX, CX
	JZ    done
	COLUMN(0, Y0, Y1)
	ADDQ  $64, SI
	ADDQ  $4, DI
	DECQ  CX
	JMP   rest

done:
	MOVQ    out+0(FP), AX
	VMOVUPS Y0, (AX)
	VMOVUPS Y1, 32(AX)
	VZEROUPPER
	RET

// EIGHT turns the nth eight sums into scores, and sets their bits in BX.
#define EIGHT(n, sums) \
	VPMOVZXWD sums, Y4                   \
	VCVTDQ2PS Y4, Y4                     \
	VMULPS    Y9, Y4, Y4                 \
	VADDPS    Y11, Y4, Y4                \
	VMOVDQU   (32*n)(DX), Y5             \
	VPAND     Y7, Y5, Y6                 \
	VCVTDQ2PS Y6, Y6                     \
	VMULPS    Y6, Y4, Y4                 \
	VPSRAD    $(32-const_biasBits), Y5, Y5 \
	VCVTDQ2PS Y5, Y5                     \
	VADDPS    Y8, Y5, Y5                 \
	VADDPS    Y5, Y4, Y4                 \
	VMOVUPS   Y4, (scanState_scores+32*n)(AX) \
	VCMPPS    $0x1e, Y10, Y4, Y4         \
	VMOVMSKPS Y4, CX                     \
	SHLL      $(8*n), CX                 \
	ORL       CX, BX

// func scoreAVX2(s *scanState, block []byte, headers *[blockRows]header) uint32
TEXT ·scoreAVX2(SB), NOSPLIT, $0-44
	MOVQ         s+0(FP), AX
	MOVQ         scanState_table(AX), DI
	MOVQ         block_base+8(FP), SI
	MOVQ         block_len+16(FP), CX
	MOVL         $0x0f, BX
	VMOVD        BX, X7
	VPBROADCASTB X7, Y7
	VPXOR        Y0, Y0, Y0
	VPXOR        Y1, Y1, Y1
	XORL         BX, BX

	// A shuffle looks up 32 half-bytes in a subspace's table at once. Y1 sums
	// the odd bytes, and Y0 the even bytes with the odd ones on top.
next:
	PREFETCHT0     1024(SI)(BX*1)
	VMOVDQU        (SI)(BX*1), Y2
	VBROADCASTI128 (DI)(BX*1), Y4
	VBROADCASTI128 16(DI)(BX*1), Y5
	VPSRLW         $4, Y2, Y3
	VPAND          Y7, Y2, Y2
	VPAND          Y7, Y3, Y3
	VPSHUFB        Y2, Y4, Y2
	VPSHUFB        Y3, Y5, Y3
	VPADDB         Y3, Y2, Y2
	VPADDW         Y2, Y0, Y0
	VPSRLW         $8, Y2, Y2
	VPADDW         Y2, Y1, Y1
	ADDQ           $32, BX
	CMPQ           BX, CX
	JB             next

	VPSLLW       $8, Y1, Y2
	VPSUBW       Y2, Y0, Y0
	VEXTRACTI128 $1, Y0, X2
	VEXTRACTI128 $1, Y1, X3
	VBROADCASTSS scanState_base(AX), Y8
	VBROADCASTSS scanState_step(AX), Y9
	VBROADCASTSS scanState_floor(AX), Y10
	VBROADCASTSS scanState_offset(AX), Y11
	VPCMPEQD     Y7, Y7, Y7
	VPSRLD       $(32-const_gainBits), Y7, Y7
	MOVQ         headers+32(FP), DX
	XORL         BX, BX
	EIGHT(0, X0)
	EIGHT(1, X2)
	EIGHT(2, X1)
	EIGHT(3, X3)
	MOVL         BX, ret+40(FP)
	VZEROUPPER
	RET
