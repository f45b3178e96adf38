package local

import "example.com/culprit/retrieval/store"

// sparseScores has the score of every record for some terms, by segment and row.
type sparseScores struct {
	terms  []store.Term
	scores [][]float32
}

func (m manifest) scoreSparse(field string, terms []store.Term) sparseScores {
	lists := make([]postingList, 0, len(m.Segments)*len(terms))
	documentFrequencies := make([]int, len(terms))
	records := 0
	for _, p := range m.Segments {
		inverted := p.segment.sparse[field]
		records += inverted.rowsWithTerms.countWithout(p.Deleted)
		for i, term := range terms {
			list := inverted.findTerm(term.ID)
			lists = append(lists, list)
			documentFrequencies[i] += list.countWithout(p.Deleted, inverted.defaultWeights)
		}
	}
	weights := make([]float32, len(terms))
	for i, term := range terms {
		weights[i] = term.Weight * store.IDF(documentFrequencies[i], records) / store.WeightSteps
	}
	scores := make([][]float32, len(m.Segments))
	for index, p := range m.Segments {
		scores[index] = make([]float32, len(p.segment.rows))
		for i, weight := range weights {
			lists[index*len(weights)+i].addTo(scores[index], p.segment.sparse[field].defaultWeights, weight)
		}
	}
	return sparseScores{terms, scores}
}

func (m manifest) searchSparse(scored sparseScores, topK *topKCollector) {
	for index, p := range m.Segments {
		for rowIndex, score := range scored.scores[index] {
			if score >= topK.scores.Threshold && score > 0 && topK.isVisible(&p, rowIndex) {
				topK.addHit(p.segment.rows[rowIndex].ID, score)
			}
		}
	}
}

// addTo adds each record's weight, times factor, to its score. It does not call
// [postingList.forEach], since a search spends most of its time here.
func (l postingList) addTo(scores []float32, defaultWeights []byte, factor float32) {
	defaultWeights = defaultWeights[:len(scores)]
	for p, i, rowIndex := l.defaultWeighted, 0, uint16(0); i < len(p)-1; i += 2 {
		rowIndex += uint16(p[i]) | uint16(p[i+1])<<8
		scores[rowIndex] += factor * float32(defaultWeights[rowIndex])
	}
	for p, i, rowIndex := l.weighted, 0, uint16(0); i < len(p)-2; i += 3 {
		rowIndex += uint16(p[i]) | uint16(p[i+1])<<8
		scores[rowIndex] += factor * float32(p[i+2])
	}
}

func (l postingList) countWithout(deleted bitset, defaultWeights []byte) int {
	count := l.len()
	if len(deleted) > 0 {
		l.forEach(defaultWeights, func(rowIndex uint16, _ byte) {
			if deleted.contains(int(rowIndex)) {
				count--
			}
		})
	}
	return count
}
