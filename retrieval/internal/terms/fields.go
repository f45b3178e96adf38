package terms

import (
	"math"
	"slices"
	"sync"

	"example.com/culprit/retrieval/store"
)

// The sparse index fields.
const (
	Words   = "words"
	Phrases = "phrases"
	Titles  = "titles"
)

// ListFields lists the sparse fields.
func ListFields() []string { return []string{Words, Phrases, Titles} }

// Content is a tokenized document or query.
type Content struct {
	Title, Body Text
	Traces      Traces
}

// The weights of a title word and of a subword of an identifier, relative to a body word.
const (
	titleWeight   = 3
	subwordWeight = 0.4
)

func (s Content) newCountsFor(field string) *termCounts {
	tokens := len(s.Title.Tokens) + len(s.Body.Tokens)
	if field == Phrases {
		return newTermCounts(2 * tokens)
	}
	return newTermCounts(tokens + len(s.Title.Subwords) + len(s.Body.Subwords))
}

func (b *termCounts) addText(field string, t Text, weight float32) {
	if field == Phrases {
		bigrams, trigrams := t.Phrases()
		b.add(bigrams, weight)
		b.add(trigrams, weight)
		return
	}
	b.add(t.Words()[:len(t.Tokens)], weight)
	b.add(t.Subwords, weight*subwordWeight)
}

// ComputeDocumentVector returns a document's sparse vector for field.
func (s Content) ComputeDocumentVector(field string) []store.Term {
	if field == Titles {
		title := s.Title.Words()
		b := newTermCounts(len(title))
		b.add(title, 1)
		return bm25{k1: 1.2, b: 0.75, averageLength: 10}.computeWeights(b)
	}
	b := s.newCountsFor(field)
	b.addText(field, s.Title, titleWeight)
	b.addText(field, s.Body, 1)
	if field == Phrases {
		return bm25{k1: 1.2, b: 0.7, averageLength: 300}.computeWeights(b)
	}
	return bm25{k1: 1.3, b: 0.85, averageLength: 200}.computeWeights(b)
}

// ComputeQueryVector returns a query's sparse vector for field. Later lines have less
// weight, because the error comes first and the outer frames last.
func (s Content) ComputeQueryVector(field string) []store.Term {
	b := s.newCountsFor(field)
	b.addText(field, s.Title, titleWeight)
	b.addText(field, Text{Subwords: s.Body.Subwords}, 1)
	lineNumber := 0.0
	for line := range s.Body.Lines() {
		lineNumber++
		b.addText(field, Text{Tokens: line}, float32(math.Pow(lineNumber, -0.8)))
	}
	return slices.DeleteFunc(b.computeQueryWeights(), func(t store.Term) bool {
		return slices.Contains(getStopWords(), t.ID)
	})
}

// getStopWords returns words that would dominate the search time and barely affect scores.
// They still occur in phrases.
var getStopWords = sync.OnceValue(func() []uint32 {
	const words = "a an and are as at be but by do for from have i if in is it of on or that the this to what " +
		"will with you"
	return Tokenize(words).Words()
})
