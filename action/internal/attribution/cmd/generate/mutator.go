package main

import (
	"math/rand/v2"
	"slices"
)

type mutation struct {
	kind mutationKind
	line sourceLine
	edit edit
}

// mutator draws mutations of one range, and never the same line twice.
type mutator struct {
	project     project
	commitRange commitRange
	random      *rand.Rand
	lines       []sourceLine
}

// drawMutation picks one of kinds by weight, then a line and a variant. It reports false if no kind applies.
func (m *mutator) drawMutation(kinds []mutationKind) (mutation, bool) {
	m.random.Shuffle(len(m.lines), func(i, j int) { m.lines[i], m.lines[j] = m.lines[j], m.lines[i] })
	for remaining := slices.Clone(kinds); len(remaining) > 0; {
		index := drawWeightedIndex(m.random, remaining)
		if result, found := m.mutateFirstLine(remaining[index]); found {
			return result, true
		}
		remaining = slices.Delete(remaining, index, index+1)
	}
	return mutation{}, false
}

func (m *mutator) mutateFirstLine(kind mutationKind) (mutation, bool) {
	for index, line := range m.lines {
		if !kind.isEligible(m.project, m.commitRange, line) {
			continue
		}
		if variants := kind.mutate(line); len(variants) > 0 {
			m.lines = slices.Delete(m.lines, index, index+1)
			variant := variants[m.random.IntN(len(variants))]
			return mutation{kind: kind, line: line, edit: newEdit(line, variant)}, true
		}
	}
	return mutation{}, false
}

func drawWeightedIndex(random *rand.Rand, kinds []mutationKind) int {
	var indexes []int
	for index, kind := range kinds {
		indexes = append(indexes, slices.Repeat([]int{index}, kind.weight)...)
	}
	return indexes[random.IntN(len(indexes))]
}
