// Package ngram is a small two-tower embedder that is trained on a project's own issues,
// after Huang et al., "Embedding-based Retrieval in Facebook Search".
//
// A vector concatenates several parts, each with a norm of the square root of its weight,
// so that a dot product is the weighted mean of the parts' cosines. The first is a fixed
// random projection of all n-grams, which matches rare names. Each other part is a member
// of the ensemble: a sum of learned embeddings of common n-grams.
package ngram

import (
	"math"

	"example.com/culprit/retrieval/internal/terms"
	"example.com/culprit/retrieval/internal/vec"
)

// The vector dimensions of the projection and of each ensemble member.
const (
	projectionSize = 384
	memberSize     = 64
)

// A Model embeds texts. It is safe for concurrent use.
type Model struct {
	vocabulary
	// partWeights has the weights of the projection and of each member. They sum to 1.
	partWeights []float32
	// A row of codes holds an n-gram's vector in every member, in units of its scale.
	codes  []byte
	scales []float32
	// encoded is the serialized model.
	encoded []byte
}

// Dimensions is the length of the model's vectors.
func (m *Model) Dimensions() int { return projectionSize + m.rowSize() }

func (m *Model) rowSize() int { return (len(m.partWeights) - 1) * memberSize }

// EmbedQuery returns a query's unit vector.
func (m *Model) EmbedQuery(query Text) []float32 {
	return m.embed(m.computeFeatures(queryTower.countNGrams(query)))
}

// EmbedDocument returns a document's unit vectors, of which the best match counts.
func (m *Model) EmbedDocument(document Text) [][]float32 {
	return [][]float32{m.embed(m.computeFeatures(documentTower.countNGrams(document)))}
}

func (m *Model) embed(features []feature) []float32 {
	vector := make([]float32, m.Dimensions())
	addProjection(vector[:projectionSize], features)
	learned := vector[projectionSize:]
	for _, f := range features {
		if f.row >= 0 {
			weight := f.weight * m.scales[f.row]
			for i, code := range m.codes[int(f.row)*len(learned):][:len(learned)] {
				learned[i] += weight * float32(int8(code))
			}
		}
	}
	for i, weight := range m.partWeights {
		from, to := m.GetPartRange(i)
		setNorm(vector[from:to], float32(math.Sqrt(float64(weight))))
	}
	// A text with no known n-gram lacks some parts, and one with no word all.
	if setNorm(vector, 1) == 0 {
		vector[0] = 1
	}
	return vector
}

// GetPartRange returns the dimensions of part i: the projection for 0, and a member from 1.
func (m *Model) GetPartRange(i int) (from, to int) {
	if i == 0 {
		return 0, projectionSize
	}
	return projectionSize + (i-1)*memberSize, projectionSize + i*memberSize
}

// addProjection adds each feature to four dimensions chosen by its hash, with random
// signs. This approximately preserves dot products, and needs no table.
func addProjection(vector []float32, features []feature) {
	for _, f := range features {
		bits := uint64(terms.CombineHashes(f.term, 1))<<32 | uint64(terms.CombineHashes(f.term, 2))
		for range 4 {
			vector[(bits&0x7fff)*projectionSize>>15] += f.weight * float32(int(bits>>14&2)-1)
			bits >>= 16
		}
	}
}

// setNorm scales a nonzero vector to the given length, and returns its previous norm.
func setNorm(vector []float32, length float32) float32 {
	norm := float32(math.Sqrt(float64(vec.Dot(vector, vector))))
	if norm > 0 {
		vec.Scale(vector, length/norm)
	}
	return norm
}
