// Package ivf implements approximate maximum inner product search with an inverted file
// and product quantization.
//
// A vector is assigned to its nearest centroid. Its residual is split into subspaces, and
// each subvector is replaced by the nearest of 16 codewords. A query's products with a
// subspace's codewords thus fit in one register, and one byte shuffle looks up 32 vectors.
package ivf

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// codewordCount is the number of codewords in a subspace.
const codewordCount = panelRows

// A code is a header, and then half a byte for each subspace.
const codeHeaderBytes = 4

// A header packs a vector's bias, cluster and gain, from the high bits down. The vector's
// score is query·centroid + bias + gain * query·codewords.
type header int32

const (
	gainBits, clusterBits, biasBits = 6, 12, 14
	// These are the fixed-point values of a gain and a bias of 1.
	gainOne, biasOne = 16, 1 << (biasBits - 1)
)

func (h header) gain() int32  { return int32(h) & (1<<gainBits - 1) }
func (h header) cluster() int { return int(h) >> gainBits & (1<<clusterBits - 1) }
func (h header) bias() int32  { return int32(h) >> (gainBits + clusterBits) }

func readHeader(code []byte) header { return header(littleEndian.Uint32(code)) }

var littleEndian = binary.LittleEndian

// Vectors are read one by one, so that they need not all be in memory.
type Vectors struct {
	Len, Dimensions int
	// Read copies out a vector. It is called concurrently.
	Read func(i int, into []float32)
}

// sampleIndexes returns the indexes of up to n vectors, sampled deterministically from seed.
func (v Vectors) sampleIndexes(n int, seed uint64) []int {
	return rand.New(rand.NewPCG(seed, 0)).Perm(v.Len)[:min(n, v.Len)]
}

func (v Vectors) readRows(indexes []int) [][]float32 {
	rows := newRows(len(indexes), v.Dimensions)
	for i, vectorIndex := range indexes {
		v.Read(vectorIndex, rows[i])
	}
	return rows
}

// A Codebook encodes vectors as product quantization codes.
type Codebook struct {
	centroids *centroidSet
	subspaces []*centroidSet
}

// Clusters returns the number of centroids.
func (c *Codebook) Clusters() int { return len(c.centroids.rows) }

// Bytes returns the length of a code.
func (c *Codebook) Bytes() int { return codeHeaderBytes + len(c.subspaces)/2 }

func (c *Codebook) dimensions() int { return len(c.centroids.rows[0]) }

// getSubvector returns the part of v in a subspace.
func (c *Codebook) getSubvector(v []float32, subspace int) []float32 {
	n := len(c.subspaces)
	return v[subspace*len(v)/n : (subspace+1)*len(v)/n]
}

// A Clustering is the coarse quantizer of a codebook, which is independent of the code length.
type Clustering struct {
	vectors   Vectors
	centroids *centroidSet
	// assignments holds the cluster of each vector.
	assignments []uint16
}

// Cluster assigns vectors to clusters. Their number must be a multiple of 16, up to 4,096.
func Cluster(ctx context.Context, vectors Vectors, clusters int) (*Clustering, error) {
	const samplesPerCluster = 48
	centroids, err := runKMeans(ctx, vectors.readRows(vectors.sampleIndexes(samplesPerCluster*clusters, 1)), clusters)
	if err != nil {
		return nil, err
	}
	c := &Clustering{vectors: vectors, centroids: centroids, assignments: make([]uint16, vectors.Len)}
	return c, vectors.forEachBatch(ctx, func(first int, batch [][]float32) {
		centroids.assignNearest(c.assignments[first:], batch)
	})
}

// forEachBatch visits all vectors in batches, on every core.
func (v Vectors) forEachBatch(ctx context.Context, visit func(first int, batch [][]float32)) error {
	return runInParallel(ctx, v.Len, func(from, to int) {
		batch := newRows(to-from, v.Dimensions)
		for i, vector := range batch {
			v.Read(from+i, vector)
		}
		visit(from, batch)
	})
}

// Encode trains the codewords for codes of the given length, and returns the codes of all vectors.
func (c *Clustering) Encode(ctx context.Context, bytes int) (*Codebook, []byte, error) {
	const samples = 2048
	indexes := c.vectors.sampleIndexes(samples, 2)
	residuals := c.vectors.readRows(indexes)
	for i, residual := range residuals {
		for d, x := range c.centroids.rows[c.assignments[indexes[i]]] {
			residual[d] -= x
		}
	}
	codebook := &Codebook{centroids: c.centroids, subspaces: make([]*centroidSet, 2*(bytes-codeHeaderBytes))}
	subvectors := make([][]float32, len(residuals))
	for s := range codebook.subspaces {
		for i, residual := range residuals {
			subvectors[i] = codebook.getSubvector(residual, s)
		}
		var err error
		if codebook.subspaces[s], err = runKMeans(ctx, subvectors, codewordCount); err != nil {
			return nil, nil, err
		}
	}
	codes := make([]byte, c.vectors.Len*bytes)
	return codebook, codes, c.vectors.forEachBatch(ctx, func(first int, batch [][]float32) {
		for i, v := range batch {
			codebook.encode(codes[(first+i)*bytes:][:bytes], v, int(c.assignments[first+i]))
		}
	})
}

// Encode returns a vector's code.
func (c *Codebook) Encode(v []float32) []byte {
	code := make([]byte, c.Bytes())
	c.encode(code, v, c.centroids.findNearest(v))
	return code
}

func (c *Codebook) encode(code []byte, v []float32, cluster int) {
	residual := slices.Clone(v)
	for d, x := range c.centroids.rows[cluster] {
		residual[d] -= x
	}
	var residualDot, vectorDot float32
	for s, subspace := range c.subspaces {
		codeword := subspace.findNearest(c.getSubvector(residual, s))
		code[codeHeaderBytes+s/2] |= byte(codeword) << (s % 2 * 4)
		residualDot += dot(c.getSubvector(residual, s), subspace.rows[codeword])
		vectorDot += dot(c.getSubvector(v, s), subspace.rows[codeword])
	}
	// Gain and bias make the score exact for a query at the centroid and for one at the
	// vector, as in RaBitQ. Relevant queries lie near that line.
	var gain header
	if residualDot > 0 {
		gain = header(min(dot(residual, residual)/residualDot*gainOne+0.5, 1<<gainBits-1))
	}
	exact := (dot(v, residual) - float32(gain)/gainOne*vectorDot) * biasOne
	bias := header(min(max(math.Round(float64(exact)), -biasOne), biasOne-1))
	littleEndian.PutUint32(code, uint32((bias<<clusterBits|header(cluster))<<gainBits|gain))
}

// MarshalBinary writes the numbers of dimensions, clusters and subspaces, followed by the
// centroids and each subspace's codewords. Every value has two bytes.
func (c *Codebook) MarshalBinary() ([]byte, error) {
	values := []uint16{uint16(c.dimensions()), uint16(c.Clusters()), uint16(len(c.subspaces))}
	for _, p := range append([]*centroidSet{c.centroids}, c.subspaces...) {
		for _, x := range slices.Concat(p.rows...) {
			values = append(values, toBFloat16(x))
		}
	}
	return binary.Append(nil, littleEndian, values)
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (c *Codebook) UnmarshalBinary(data []byte) error {
	next := func() (n uint16) {
		if len(data) >= 2 {
			n = littleEndian.Uint16(data)
			data = data[2:]
		}
		return n
	}
	dimensions := int(next())
	clusters := int(next())
	subspaces := int(next())
	hasValidCounts := clusters > 0 && clusters%panelRows == 0 && subspaces > 0 && subspaces%2 == 0
	if !hasValidCounts || len(data) != 2*dimensions*(clusters+codewordCount) {
		return fmt.Errorf("invalid codebook: %d bytes for %d dimensions, %d clusters and %d subspaces",
			len(data), dimensions, clusters, subspaces)
	}
	read := func(n, dimensions int) *centroidSet {
		rows := newRows(n, dimensions)
		for _, row := range rows {
			for d := range row {
				row[d] = fromBFloat16(next())
			}
		}
		return newCentroidSet(rows)
	}
	c.centroids = read(clusters, dimensions)
	c.subspaces = make([]*centroidSet, subspaces)
	for s := range c.subspaces {
		c.subspaces[s] = read(codewordCount, len(c.getSubvector(c.centroids.rows[0], s)))
	}
	return nil
}
