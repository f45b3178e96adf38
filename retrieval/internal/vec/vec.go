// Package vec has the BLAS operations on float32 vectors that the models use.
package vec

import "gonum.org/v1/gonum/blas/gonum"

var blas gonum.Implementation

// Dot returns the dot product of a and the first len(a) elements of b.
func Dot(a, b []float32) float32 { return blas.Sdot(len(a), a, 1, b, 1) }

// AddScaled adds factor times x to sum, up to the length of the shorter one.
func AddScaled(sum []float32, factor float32, x []float32) {
	blas.Saxpy(min(len(sum), len(x)), factor, x, 1, sum, 1)
}

// Scale multiplies x by factor in place.
func Scale(x []float32, factor float32) { blas.Sscal(len(x), factor, x, 1) }
