package rank

import "example.com/culprit/retrieval/internal/terms"

// passageLines is the length of a passage.
const passageLines = 4

// addPassages adds features of the candidate's line and passage that share the most with
// the query. An error that differs in one name has a line with high weight and low purity.
func (o *termOverlap) addPassages(t Table, candidates []Candidate) {
	mass := t.addEmpty("best_line.mass")
	purity := t.addEmpty("best_line.purity")
	offsets := t.addEmpty("best_line.place")
	cover := t.addEmpty("passage.cover")
	reader := lineMatcher{termOverlap: o, lastLine: make([]int, o.queryTermCount)}
	for row, c := range candidates {
		var best lineMatch
		var recent [passageLines]float32
		var bestPassage float32
		offset, bestOffset := 0, 0
		reader.line += passageLines
		for tokens := range c.Body.Lines() {
			match := reader.matchLine(tokens)
			if match.mass > best.mass {
				best = match
				bestOffset = offset
			}
			recent[reader.line%passageLines] = match.newMass
			bestPassage = max(bestPassage, match.mass, recent[0]+recent[1]+recent[2]+recent[3])
			offset += len(tokens)
		}
		mass[row] = log1p(best.mass)
		purity[row] = best.matchedWordCount / max(1, best.wordCount)
		offsets[row] = log1p(bestOffset)
		cover[row] = divideOrMissing(bestPassage, o.queryWeight)
	}
	t.addLead("best_line.mass", 0)
	t.addLead("passage.cover", 0)
}

// A lineMatch is the overlap between one line and the query.
type lineMatch struct {
	// mass is the weight of the query's terms in the line. newMass is that of the terms
	// which the preceding lines of the passage lack.
	mass, newMass float32
	// matchedWordCount is the number of the line's words that are in the query.
	matchedWordCount, wordCount float32
}

type lineMatcher struct {
	*termOverlap
	line int
	// lastLine has the last line that held each of the query's terms.
	lastLine []int
}

func (r *lineMatcher) matchLine(tokens []terms.Token) (m lineMatch) {
	r.line++
	for _, token := range tokens {
		var word float32
		if token.Flags&terms.Number == 0 {
			word = 1
		}
		m.wordCount += word
		n, ok := r.vocabulary.Find(token.ID)
		if !ok || n >= r.queryTermCount {
			continue
		}
		m.matchedWordCount += word
		if r.lastLine[n] != r.line {
			m.mass += r.weights[n]
		}
		if r.lastLine[n] <= r.line-passageLines {
			m.newMass += r.weights[n]
		}
		r.lastLine[n] = r.line
	}
	return m
}
