package ngram

import (
	"math"
	"math/rand/v2"
	"slices"

	"example.com/culprit/internal/parallel"
	"example.com/culprit/retrieval/internal/vec"
)

// A validation has held-out queries, and the documents to search for their positives.
type validation struct {
	queries, documents [][]feature
	// positives are indexes in documents.
	positives []int
}

const (
	// With fewer pairs than minValidationPairs, the choice of margins would be noise.
	minValidationPairs = 50
	maxValidationPairs = 500
	// Recall at recallDepth among validationDocuments approximates recall@50 in a large
	// tracker, and is faster to measure.
	validationDocuments = 4000
	recallDepth         = 10
)

// splitValidation returns the validation set and a sampler of the remaining examples.
// Without enough labelled pairs, it generates pairs from held-out documents.
func splitValidation(data Data, v vocabulary, seed uint64) (*validation, *exampleSampler) {
	random := rand.New(rand.NewPCG(seed, math.MaxUint64))
	e := newExampleSampler(data.Documents, data.Pairs)
	order := random.Perm(len(data.Documents))
	var queries, documents []Text
	result := &validation{}
	indexes := map[int]int{}
	index := func(document int, text Text) int {
		if _, ok := indexes[document]; !ok {
			indexes[document] = len(documents)
			documents = append(documents, text)
		}
		return indexes[document]
	}
	addQuery := func(query Text, document int, positive Text) {
		queries = append(queries, query)
		result.positives = append(result.positives, index(document, positive))
	}
	for _, pair := range data.Validation[max(0, len(data.Validation)-maxValidationPairs):] {
		addQuery(pair.Query, pair.Document, data.Documents[pair.Document])
		if trace := newSplitText(pair.Query).trace; trace != "" && pair.Query.Title != "" {
			addQuery(Text{Body: trace}, pair.Document, data.Documents[pair.Document])
		}
	}
	kept := 0
	if len(data.Validation) < minValidationPairs {
		kept = min(len(order)/10, maxValidationPairs)
	}
	for _, document := range order[:kept] {
		query, positive := e.documents[document].splitRandomly(random)
		addQuery(query, document, positive)
	}
	e.trainingIndexes = order[kept:]
	for _, document := range order[:min(len(order), validationDocuments)] {
		index(document, data.Documents[document])
	}
	result.queries = v.computeAllFeatures(queryTower, queries)
	result.documents = v.computeAllFeatures(documentTower, documents)
	return result, e
}

// computeCosines returns the similarity of each query to each document, in row-major
// order. embed adds a text's features to a vector of the given size.
func (v *validation) computeCosines(size int, embed func(vector []float32, features []feature)) []float32 {
	units := func(texts [][]feature) [][]float32 {
		vectors := make([][]float32, len(texts))
		parallel.For(len(texts), func(i int) {
			vectors[i] = make([]float32, size)
			embed(vectors[i], texts[i])
			setNorm(vectors[i], 1)
		})
		return vectors
	}
	queries := units(v.queries)
	documents := units(v.documents)
	cosines := make([]float32, len(queries)*len(documents))
	parallel.For(len(queries), func(q int) {
		for d, document := range documents {
			cosines[q*len(documents)+d] = vec.Dot(queries[q], document)
		}
	})
	return cosines
}

func (v *validation) computeMemberCosines(t *embeddingTable, member int) []float32 {
	return v.computeCosines(memberSize, func(vector []float32, features []feature) {
		t.addEmbeddings(vector, member, features)
	})
}

// computeRecall returns the fraction of queries whose positive ranks within recallDepth.
func (v *validation) computeRecall(scores []float32) float64 {
	return v.averageByRank(scores, func(rank int) float64 { return float64(min(1, recallDepth/rank)) })
}

// averageByRank returns the mean of score over the ranks of the positives, which start at 1.
func (v *validation) averageByRank(scores []float32, score func(rank int) float64) (mean float64) {
	for q, positive := range v.positives {
		row := scores[q*len(v.documents):][:len(v.documents)]
		rank := 0
		for _, score := range row {
			if score >= row[positive] {
				rank++
			}
		}
		mean += score(max(1, rank)) / float64(len(v.positives))
	}
	return mean
}

// projectionWeights are the candidates for the projection's weight. Smaller training sets
// favor larger ones. None is lower, because only the projection matches names in documents
// created after training.
var projectionWeights = []float32{0.3, 0.45, 0.6, 0.8}

// choosePartWeights returns the weights of the projection and the members with the best
// validation DCG. The members get equal weights, because there are too few pairs to fit
// them.
func (v *validation) choosePartWeights(t *embeddingTable) []float32 {
	projected := v.computeCosines(projectionSize, addProjection)
	learned := make([]float32, len(projected))
	memberWeight := 1 / float32(len(t.Members))
	for m := range t.Members {
		vec.AddScaled(learned, memberWeight, v.computeMemberCosines(t, m))
	}
	weight := projectionWeights[findArgMax(len(projectionWeights), func(i int) float64 {
		scores := slices.Clone(projected)
		vec.AddScaled(scores, 1/projectionWeights[i]-1, learned)
		return v.averageByRank(scores, func(rank int) float64 { return 1 / math.Log2(float64(1+rank)) })
	})]
	return append([]float32{weight}, slices.Repeat([]float32{(1 - weight) * memberWeight}, len(t.Members))...)
}

// findArgMax returns the first index below n with the highest score.
func findArgMax(n int, score func(i int) float64) int {
	scores := make([]float64, n)
	for i := range scores {
		scores[i] = score(i)
	}
	return slices.Index(scores, slices.Max(scores))
}
