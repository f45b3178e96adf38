package ltr

import (
	"math"
	"slices"
)

const (
	// missingBin is the bin of NaN. Other values are in the bins from 1.
	missingBin = 0
	maxBins    = 256
)

// A binnedColumn is one feature of every row, quantized into bins of about equal count.
type binnedColumn struct {
	// bounds[b-1] is the greatest value of bin b; the last is infinite.
	bounds []float32
	bins   []uint8
}

func newBinnedColumn(rows [][]float32, feature int) binnedColumn {
	var values []float32
	for _, row := range rows {
		if x := row[feature]; !math.IsNaN(float64(x)) {
			values = append(values, x)
		}
	}
	slices.Sort(values)
	c := binnedColumn{bounds: computeBinBounds(values), bins: make([]uint8, len(rows))}
	for i, row := range rows {
		if x := row[feature]; !math.IsNaN(float64(x)) {
			below, _ := slices.BinarySearch(c.bounds, x)
			c.bins[i] = uint8(below + 1)
		}
	}
	return c
}

// computeBinBounds returns the upper bounds of the bins. Equal values are never split.
func computeBinBounds(sorted []float32) []float32 {
	hasFewValues := len(slices.Compact(slices.Clone(sorted))) < maxBins
	var bounds []float32
	start := 0
	for i := 1; i < len(sorted) && len(bounds) < maxBins-2; i++ {
		targetCount := (len(sorted) - start) / (maxBins - 1 - len(bounds))
		if low, high := sorted[i-1], sorted[i]; low != high && (hasFewValues || i-start >= targetCount) {
			middle := low/2 + high/2
			if !(middle < high) {
				middle = low
			}
			bounds = append(bounds, middle)
			start = i
		}
	}
	return append(bounds, float32(math.Inf(1)))
}

// rowTotals is the sum of the derivatives of some rows, and their count.
type rowTotals struct {
	derivatives
	rowCount int
}

func (t rowTotals) plus(u rowTotals) rowTotals {
	t.add(u.derivatives)
	t.rowCount += u.rowCount
	return t
}

func (t rowTotals) minus(u rowTotals) rowTotals {
	return rowTotals{t.derivatives.minus(u.derivatives), t.rowCount - u.rowCount}
}

// A histogram holds one feature's total for each bin.
type histogram [maxBins]rowTotals

func (h *histogram) fill(c *binnedColumn, rows []int32, rowDerivatives []derivatives) {
	clear(h[:len(c.bounds)+1])
	for _, row := range rows {
		t := &h[c.bins[row]]
		t.add(rowDerivatives[row])
		t.rowCount++
	}
}
