package terms

import (
	"math"

	"example.com/culprit/retrieval/store"
)

// termCounts holds weighted term frequencies.
type termCounts struct {
	set    *Set
	counts []float32
	total  float32
}

// newTermCounts returns counts with a fixed capacity.
func newTermCounts(capacity int) *termCounts {
	return &termCounts{set: NewSet(capacity), counts: make([]float32, capacity)}
}

// add adds weight to the count of each term.
func (b *termCounts) add(terms []uint32, weight float32) {
	for _, term := range terms {
		b.counts[b.set.Add(term)] += weight
	}
	b.total += weight * float32(len(terms))
}

// bm25 has the parameters of BM25's term frequency component. The store applies IDF.
type bm25 struct {
	k1, b float32
	// averageLength is a constant rather than measured, so that a stored weight is
	// independent of the other documents.
	averageLength float32
}

// computeWeights returns a document's sparse vector.
func (p bm25) computeWeights(b *termCounts) []store.Term {
	saturation := p.k1 * (1 - p.b + p.b*b.total/p.averageLength)
	vector := make([]store.Term, len(b.set.Terms))
	for i, term := range b.set.Terms {
		steps := max(1, int(store.WeightSteps*b.counts[i]/(b.counts[i]+saturation)+0.5))
		vector[i] = store.Term{ID: term, Weight: float32(steps) / store.WeightSteps}
	}
	return vector
}

// computeQueryWeights returns a query's sparse vector, with sublinear term frequencies.
func (b *termCounts) computeQueryWeights() []store.Term {
	vector := make([]store.Term, len(b.set.Terms))
	for i, term := range b.set.Terms {
		vector[i] = store.Term{ID: term, Weight: float32(math.Sqrt(float64(b.counts[i])))}
	}
	return vector
}
