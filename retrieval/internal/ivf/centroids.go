package ivf

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/culprit/internal/parallel"
	"example.com/culprit/retrieval/internal/topk"
)

// A centroidSet holds cluster centroids in a layout for comparison with one vector.
type centroidSet struct {
	rows [][]float32
	// panels has the rows in panel layout. halfSquaredNorms has half of each row's squared norm.
	panels, halfSquaredNorms []float32
}

// newCentroidSet takes a multiple of panelRows rows.
func newCentroidSet(rows [][]float32) *centroidSet {
	dimensions := len(rows[0])
	p := &centroidSet{
		rows:             rows,
		panels:           make([]float32, len(rows)*dimensions),
		halfSquaredNorms: make([]float32, len(rows)),
	}
	for r, row := range rows {
		for i, x := range row {
			p.panels[(r/panelRows*dimensions+i)*panelRows+r%panelRows] = x
		}
		p.halfSquaredNorms[r] = dot(row, row) / 2
	}
	return p
}

// computeDots sets out to the dot product of v with each point.
func (p *centroidSet) computeDots(out, v []float32) {
	for first := 0; first < len(p.halfSquaredNorms); first += panelRows {
		computeDots((*[panelRows]float32)(out[first:]), p.panels[first*len(v):], v)
	}
}

// findNearest returns the index of the centroid that is closest to v.
func (p *centroidSet) findNearest(v []float32) int {
	var nearest topk.Entry
	for first := 0; first < len(p.halfSquaredNorms); first += panelRows {
		nearest = max(nearest, p.findNearestInPanel(first, v))
	}
	return nearest.Index()
}

// assignNearest is findNearest for many vectors. It reads each panel once.
func (p *centroidSet) assignNearest(out []uint16, vectors [][]float32) {
	nearest := make([]topk.Entry, len(vectors))
	for first := 0; first < len(p.halfSquaredNorms); first += panelRows {
		for i, v := range vectors {
			nearest[i] = max(nearest[i], p.findNearestInPanel(first, v))
		}
	}
	for i, e := range nearest {
		out[i] = uint16(e.Index())
	}
}

func (p *centroidSet) findNearestInPanel(first int, v []float32) (nearest topk.Entry) {
	var products [panelRows]float32
	computeDots(&products, p.panels[first*len(v):], v)
	for i, halfSquaredNorm := range (*[panelRows]float32)(p.halfSquaredNorms[first:]) {
		nearest = max(nearest, topk.NewEntry(products[i]-halfSquaredNorm, first+i))
	}
	return nearest
}

// runKMeans returns the centroids of k clusters of samples, which must be in random order.
func runKMeans(ctx context.Context, samples [][]float32, k int) (*centroidSet, error) {
	const rounds = 10
	random := rand.New(rand.NewPCG(1, uint64(k)))
	dimensions := len(samples[0])
	nearest := make([]uint16, len(samples))
	centroids := newCentroidSet(newRows(k, dimensions))
	for round := range rounds + 1 {
		sums := newRows(k, dimensions)
		counts := make([]int, k)
		if round > 0 {
			err := runInParallel(ctx, len(samples), func(from, to int) {
				centroids.assignNearest(nearest[from:], samples[from:to])
			})
			if err != nil {
				return nil, err
			}
			for i, sample := range samples {
				counts[nearest[i]]++
				for d, x := range sample {
					sums[nearest[i]][d] += x
				}
			}
		}
		for c, sum := range sums {
			// A new or empty cluster is initialized with a random sample.
			if counts[c] == 0 {
				counts[c] = 1
				copy(sum, samples[random.IntN(len(samples))])
			}
			for d := range sum {
				sum[d] = fromBFloat16(toBFloat16(sum[d] / float32(counts[c])))
			}
		}
		centroids = newCentroidSet(sums)
	}
	return centroids, nil
}

// Centroids are stored as bfloat16, the upper half of a float32.
func toBFloat16(x float32) uint16   { return uint16((math.Float32bits(x) + 1<<15) >> 16) }
func fromBFloat16(h uint16) float32 { return math.Float32frombits(uint32(h) << 16) }

func newRows(n, dimensions int) [][]float32 {
	rows := make([][]float32, n)
	all := make([]float32, n*dimensions)
	for i := range rows {
		rows[i] = slices.Clip(all[i*dimensions : (i+1)*dimensions])
	}
	return rows
}

func dot(a, b []float32) (sum float32) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

// runInParallel calls do on every core, with ranges that cover the indexes below n.
func runInParallel(ctx context.Context, n int, do func(from, to int)) error {
	// A batch of this size fits in a core's cache.
	const batchSize = 256
	parallel.For((n+batchSize-1)/batchSize, func(i int) {
		if ctx.Err() == nil {
			do(i*batchSize, min((i+1)*batchSize, n))
		}
	})
	return ctx.Err()
}
