package rank

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"sort"

	"example.com/culprit/retrieval/internal/terms"
)

// BackgroundFrequencies lists the terms that are common in any project's logs and issues,
// which a small index cannot distinguish from rare ones. It has five bytes for each term,
// sorted by term: the term, and its document frequency on a log scale.
type BackgroundFrequencies []byte

const (
	backgroundEntryBytes = 5
	stepsPerDoubling     = 16
)

// NewBackgroundFrequencies encodes the fraction of texts that contain each term.
func NewBackgroundFrequencies(frequencies map[uint32]float64) BackgroundFrequencies {
	var b BackgroundFrequencies
	for _, term := range slices.Sorted(maps.Keys(frequencies)) {
		steps := min(math.MaxUint8, math.Round(-stepsPerDoubling*math.Log2(frequencies[term])))
		b = append(binary.LittleEndian.AppendUint32(b, term), byte(steps))
	}
	return b
}

// ExtractBackgroundTerms returns the terms of text that have background frequencies.
func ExtractBackgroundTerms(text terms.Text) []uint32 {
	of := extractTerms(text)
	return slices.Concat(of[:]...)
}

// IsSpecific reports whether line has an identifier, bigram or trigram that is not common.
func (b BackgroundFrequencies) IsSpecific(line terms.Text) bool {
	of := extractTerms(line)
	rare := func(term uint32) bool { return b.getFrequency(term) < commonFrequency }
	return slices.ContainsFunc(slices.Concat(of[identifierTerms], of[bigramTerms], of[trigramTerms]), rare)
}

// commonFrequency is the fraction of projects from which a phrase counts as common.
const commonFrequency = 0.03

func (b BackgroundFrequencies) getFrequency(term uint32) float32 {
	readEntry := func(i int) uint32 { return binary.LittleEndian.Uint32(b[backgroundEntryBytes*i:]) }
	i := sort.Search(len(b)/backgroundEntryBytes, func(i int) bool { return readEntry(i) >= term })
	if i == len(b)/backgroundEntryBytes || readEntry(i) != term {
		return 0
	}
	return float32(math.Exp2(-float64(b[backgroundEntryBytes*i+4]) / stepsPerDoubling))
}
