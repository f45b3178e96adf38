package ngram

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"example.com/culprit/internal/parallel"
	"example.com/culprit/retrieval/internal/terms"
)

// A vocabulary has the n-grams that occur in several documents, most frequent first.
type vocabulary struct {
	known *terms.Set
	// idf has each known n-gram's IDF, scaled to 0-255. An unknown n-gram has 255.
	idf []uint8
	// rows is the number of leading n-grams that have learned embeddings.
	rows int
}

// These bound a model's size.
const (
	maxVocabularySize = 1 << 18
	maxRows           = 1 << 15
)

func newVocabulary(documents []Text) vocabulary {
	counts := map[uint32]int32{}
	for chunk := range slices.Chunk(documents, 1024) {
		found := make([][]uint32, len(chunk))
		parallel.For(len(chunk), func(i int) { found[i] = documentTower.countNGrams(chunk[i]).set.Terms })
		for _, documentTerms := range found {
			for _, term := range documentTerms {
				counts[term]++
			}
		}
	}
	maps.DeleteFunc(counts, func(_ uint32, count int32) bool { return count < 2 })
	type counted struct {
		term  uint32
		count int32
	}
	shared := make([]counted, 0, len(counts))
	for term, count := range counts {
		shared = append(shared, counted{term, count})
	}
	slices.SortFunc(shared, func(a, b counted) int {
		return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.term, b.term))
	})
	shared = shared[:min(len(shared), maxVocabularySize)]

	v := vocabulary{known: terms.NewSet(len(shared)), rows: min(len(shared), maxRows)}
	all := float64(len(documents) + 1)
	for _, c := range shared {
		v.known.Add(c.term)
		v.idf = append(v.idf, uint8(math.Round(math.MaxUint8*math.Log(all/float64(c.count))/math.Log(all))))
	}
	return v
}

// A feature is an n-gram and its weight in a text.
type feature struct {
	term uint32
	// row is the index of the n-gram's embedding, or -1.
	row    int32
	weight float32
}

var kindWeights = [...]float32{unigram: 1, bigram: 0.6, characterGram: 0.3, tagGram: 1}

// saturation is the count at which an n-gram has half the weight that it can have.
const saturation = 1.2

// computeFeatures returns the n-grams of b with their TF-IDF weights.
func (v vocabulary) computeFeatures(b ngramCounts) []feature {
	features := make([]feature, len(b.set.Terms))
	for i, term := range b.set.Terms {
		row := -1
		idf := uint8(math.MaxUint8)
		if index, ok := v.known.Find(term); ok {
			idf = v.idf[index]
			if index < v.rows {
				row = index
			}
		}
		termFrequency := b.counts[i] / (b.counts[i] + saturation)
		weight := termFrequency * float32(idf) / math.MaxUint8 * kindWeights[term>>kindShift]
		features[i] = feature{term: term, row: int32(row), weight: weight}
	}
	return features
}

func (v vocabulary) computeAllFeatures(encoder tower, texts []Text) [][]feature {
	features := make([][]feature, len(texts))
	parallel.For(len(texts), func(i int) { features[i] = v.computeFeatures(encoder.countNGrams(texts[i])) })
	return features
}
