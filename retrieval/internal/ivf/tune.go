package ivf

import (
	"context"
	"math"
	"slices"
	"sort"
)

// A Setting has the parameters that tuning chooses.
type Setting struct {
	Clusters int `json:"clusters"`
	// Bytes is the length of a code.
	Bytes  int `json:"bytes"`
	Probes int `json:"probes"`
}

// A Trial is a setting with its measured recall and cost.
type Trial struct {
	Setting
	Recall float64
	// StoredBytes is the size of the codes and the codebook. ReadBytes is the part that a query reads.
	StoredBytes, ReadBytes int
}

// A Goal specifies the settings to try and the target recall.
type Goal struct {
	Recall float64
	// Clusters has the numbers to try, from [SuggestClusterCounts].
	Clusters []int
	// Bytes is the shortest code to try.
	Bytes int
	// IsSameDocument reports whether two vectors belong to one document. Stored vectors
	// are used as queries, and those of the same document would inflate the recall.
	IsSameDocument func(a, b int) bool
	// OnTrial receives each combination of cluster count and code length, with the fewest
	// probes that reach the recall, or else all clusters.
	OnTrial func(Trial)
}

// isBetter prefers a trial that reaches the recall, and then the one with the fewest bytes
// stored and read. Unlike a time, that cost is deterministic.
func (g Goal) isBetter(a, b Trial) bool {
	if a.Recall < g.Recall || b.Recall < g.Recall {
		return a.Recall > b.Recall
	}
	return a.StoredBytes+a.ReadBytes < b.StoredBytes+b.ReadBytes
}

// SuggestClusterCounts returns suitable cluster counts for n vectors, the default first.
func SuggestClusterCounts(n int) []int {
	typical := 1 << int(min(max(math.Round(math.Log2(float64(n))/2), 5), clusterBits-1))
	return []int{typical, typical / 2, typical * 2}
}

// codeLengths are limited so that a sum of table entries fits in 16 bits.
var codeLengths = []int{16, 24, 32, 40, 48, 64, 96, 128, 192, 256}

// A TunedIndex is the best trial with its codebook and codes.
type TunedIndex struct {
	Trial
	Codebook *Codebook
	codes    []byte
}

// Code returns a vector's code.
func (t *TunedIndex) Code(i int) []byte { return t.codes[i*t.Bytes:][:t.Bytes] }

func (t *TunedIndex) buildLists() *Lists {
	return t.Codebook.BuildLists(len(t.codes)/t.Bytes, func(i int) ([]byte, int64) { return t.Code(i), 0 })
}

// Tune returns the cheapest setting that reaches goal.Recall, or else the one with the
// highest recall. The result is deterministic for the same vectors in the same order. It
// requires several hundred vectors.
func Tune(ctx context.Context, vectors Vectors, goal Goal) (*TunedIndex, error) {
	const queries = 16 * panelRows
	queryIndexes := vectors.sampleIndexes(queries, 3)
	isExcluded := func(q, vector int) bool { return goal.IsSameDocument(queryIndexes[q], vector) }
	benchmark, err := newRecallBenchmark(ctx, vectors, vectors.readRows(queryIndexes), isExcluded)
	if err != nil {
		return nil, err
	}
	var best *TunedIndex
	for _, clusters := range goal.Clusters {
		clustering, err := Cluster(ctx, vectors, clusters)
		if err != nil {
			return nil, err
		}
		first, _ := slices.BinarySearch(codeLengths, goal.Bytes)
		for _, bytes := range codeLengths[first:] {
			codebookBytes := 2 * vectors.Dimensions * (clusters + codewordCount)
			t := &TunedIndex{Clusters: clusters, Bytes: bytes, StoredBytes: vectors.Len*bytes + codebookBytes}
			if best != nil && best.Recall >= goal.Recall && t.StoredBytes > best.StoredBytes+best.ReadBytes {
				break
			}
			if t.Codebook, t.codes, err = clustering.Encode(ctx, bytes); err != nil {
				return nil, err
			}
			t.findMinProbes(benchmark, goal.Recall)
			goal.OnTrial(t.Trial)
			if best == nil || goal.isBetter(t.Trial, best.Trial) {
				best = t
			}
			// A subspace cannot be narrower than one dimension.
			if len(t.Codebook.subspaces) >= vectors.Dimensions {
				break
			}
		}
	}
	return best, nil
}

// findMinProbes sets Probes to the minimum that reaches recall, or else to all clusters.
func (t *TunedIndex) findMinProbes(e *recallBenchmark, recall float64) {
	lists := t.buildLists()
	reachesRecall := func(probes int) bool {
		got, read := e.measureRecall(lists, probes)
		if got >= recall || probes == t.Clusters {
			t.Probes = probes
			t.Recall = got
			t.ReadBytes = read*t.Bytes + 2*e.vectors.Dimensions*t.Clusters
		}
		return got >= recall
	}
	if reachesRecall(t.Clusters) {
		sort.Search(t.Clusters-1, func(i int) bool { return reachesRecall(i + 1) })
	}
}
