package ivf

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync"

	"example.com/culprit/retrieval/internal/topk"
)

// Lists are the inverted lists of a set of vectors. They are immutable.
type Lists struct {
	codebook *Codebook
	// starts has the first position of each cluster, followed by the end of the last.
	starts []int
	// These are indexed by position. Keys ascend within a cluster, so a range of keys is a range of positions.
	vectorIndexes []int32
	keys          []int64
	headers       []header
	blocks        []byte

	statePool sync.Pool
}

// BuildLists builds the inverted lists of n vectors. The function vector returns the code
// of each, and a key to filter by.
func (c *Codebook) BuildLists(n int, vector func(i int) (code []byte, key int64)) *Lists {
	padded := (n + blockRows - 1) / blockRows * blockRows
	width := c.Bytes() - codeHeaderBytes
	l := &Lists{
		codebook: c, starts: make([]int, c.Clusters()+1),
		vectorIndexes: make([]int32, n),
		keys:          make([]int64, n),
		headers:       make([]header, padded),
		blocks:        make([]byte, padded*width),
	}
	members := make([][]int32, c.Clusters())
	keys := make([]int64, n)
	for i := range n {
		var code []byte
		code, keys[i] = vector(i)
		cluster := readHeader(code).cluster()
		members[cluster] = append(members[cluster], int32(i))
	}
	position := 0
	for cluster, indexes := range members {
		slices.SortFunc(indexes, func(a, b int32) int {
			return cmp.Or(cmp.Compare(keys[a], keys[b]), cmp.Compare(a, b))
		})
		for _, vectorIndex := range indexes {
			code, key := vector(int(vectorIndex))
			l.vectorIndexes[position] = vectorIndex
			l.keys[position] = key
			l.headers[position] = readHeader(code)
			block := l.blocks[position/blockRows*blockRows*width+getLaneIndex(position%blockRows):]
			for i, b := range code[codeHeaderBytes:] {
				block[i*blockRows] = b
			}
			position++
		}
		l.starts[cluster+1] = position
	}
	l.statePool.New = func() any {
		return &searchState{
			products: make([]float32, max(c.Clusters(), len(c.subspaces)*codewordCount)),
			table:    make([]byte, len(c.subspaces)*codewordCount),
		}
	}
	return l
}

// A Query is an approximate nearest-neighbor search.
type Query struct {
	Vector []float32
	// Limit is at least 1.
	Limit int
	// Probes is the number of clusters to scan. It is scaled up by the fraction of vectors
	// that Keys excludes, and until Limit is reached.
	Probes int
	// Keys, if not nil, excludes vectors whose key is outside the range.
	Keys *Range
}

// A Range includes From, and not To.
type Range struct{ From, To int64 }

// A searchState is the reusable memory of a query.
type searchState struct {
	scanState
	products       []float32
	clusters, hits topk.Set
}

// Search returns the indexes of the vectors found, in unspecified order.
func (l *Lists) Search(q Query) []int {
	found, _ := l.search(q)
	return found
}

// search also returns how many codes it read.
func (l *Lists) search(q Query) (found []int, read int) {
	visible := len(l.keys)
	if q.Keys != nil {
		visible = 0
		for cluster := range l.codebook.Clusters() {
			from, to := l.findRange(cluster, q.Keys)
			visible += to - from
		}
	}
	if visible == 0 {
		return nil, 0
	}
	s := l.statePool.Get().(*searchState)
	defer l.statePool.Put(s)
	s.buildLookupTable(l.codebook, q.Vector)
	l.codebook.centroids.computeDots(s.products, q.Vector)
	limit := min(q.Limit, visible)
	s.hits.Reset(limit)
	for done, probes := 0, q.Probes*len(l.keys)/visible; read < limit; probes *= 2 {
		for _, e := range s.findNearestClusters(l.codebook.centroids, probes)[done:] {
			from, to := l.findRange(e.Index(), q.Keys)
			s.base = s.products[e.Index()] * biasOne
			l.scanRange(s, from, to)
			done++
			read = read + to - from
		}
	}
	found = make([]int, 0, limit)
	for _, e := range s.hits.Trim() {
		found = append(found, int(l.vectorIndexes[e.Index()]))
	}
	return found, read
}

func (l *Lists) findRange(cluster int, keys *Range) (from, to int) {
	from = l.starts[cluster]
	to = l.starts[cluster+1]
	if keys == nil {
		return from, to
	}
	skippedCount, _ := slices.BinarySearch(l.keys[from:to], keys.From)
	from += skippedCount
	matchingCount, _ := slices.BinarySearch(l.keys[from:to], keys.To)
	return from, from + matchingCount
}

// buildLookupTable fills the table with the quantized products of the query and every codeword.
func (s *searchState) buildLookupTable(codebook *Codebook, query []float32) {
	// Two entries must add up within a byte.
	const steps = math.MaxUint8 / 2
	var offset, maxRange float32 = 0, 1e-30
	for i, subspace := range codebook.subspaces {
		products := (*[codewordCount]float32)(s.products[i*codewordCount:])
		computeDots(products, subspace.panels, codebook.getSubvector(query, i))
		// Integers compare faster.
		low := ^topk.Entry(0)
		high := topk.Entry(0)
		for _, x := range products {
			low = min(low, topk.NewEntry(x, 0))
			high = max(high, topk.NewEntry(x, 0))
		}
		minimum := low.Score()
		maximum := high.Score()
		for w := range products {
			products[w] -= minimum
		}
		offset += minimum
		maxRange = max(maxRange, maximum-minimum)
	}
	// Scores are in the units of a bias.
	s.offset = offset * (biasOne / gainOne)
	s.step = maxRange / steps * (biasOne / gainOne)
	perStep := steps / maxRange
	for i, x := range s.products[:len(s.table)] {
		s.table[i] = byte(x*perStep + 0.5)
	}
}

// findNearestClusters returns the n clusters that are closest to the query, closest first.
func (s *searchState) findNearestClusters(centroids *centroidSet, n int) []topk.Entry {
	s.clusters.Reset(n)
	for cluster, halfSquaredNorm := range centroids.halfSquaredNorms {
		if similarity := s.products[cluster] - halfSquaredNorm; similarity >= s.clusters.Threshold {
			s.clusters.Add(similarity, cluster)
		}
	}
	return s.clusters.Sorted()
}

func (l *Lists) scanRange(s *searchState, from, to int) {
	for first := from / blockRows * blockRows; first < to; first += blockRows {
		s.floor = s.hits.Threshold
		block := l.blocks[first/blockRows*len(s.table):]
		above := scoreBlock(&s.scanState, block, (*[blockRows]header)(l.headers[first:]))
		for ; above != 0; above &= above - 1 {
			if row := bits.TrailingZeros32(above); from <= first+row && first+row < to {
				s.hits.Add(s.scores[row], first+row)
			}
		}
	}
}
