package rank

import (
	"slices"

	"example.com/culprit/retrieval/internal/terms"
)

// addTitles adds the overlap of titles with the other text. A document about an error
// names it in its title, unlike one that only quotes it.
func (o *termOverlap) addTitles(t Table, name string, queryTerms []uint32, titles [][]uint32) {
	inQueryTitle := make([]bool, len(o.weights))
	queryTitleIndexes := o.findIndexes(queryTerms)
	for _, n := range queryTitleIndexes {
		inQueryTitle[n] = true
	}
	inQuery := make([]bool, len(o.weights))
	for n := range o.queryTermCount {
		inQuery[n] = true
	}
	name = "title." + name
	cover := t.addEmpty(name + ".cover")
	mass := t.addEmpty(name + ".mass")
	missed := t.addEmpty(name + ".missed")
	maxIDF := t.addEmpty(name + ".rarest")
	both := t.addEmpty(name + ".both")
	found := t.addEmpty(name + ".found")
	ofQuery := t.addEmpty(name + ".of_query")
	o.forEachRow(func(row int, contains []bool) {
		queryTitleMatched, queryTitleTotal := o.sumWeights(queryTitleIndexes, contains)
		found[row] = divideOrMissing(queryTitleMatched, queryTitleTotal)
		title := o.findIndexes(titles[row])
		if len(title) == 0 {
			return
		}
		matched, total := o.sumWeights(title, inQuery)
		cover[row] = matched / total
		mass[row] = log1p(matched)
		missed[row] = log1p(total - matched)
		ofQuery[row] = divideOrMissing(matched, o.queryWeight)
		maxIDF[row] = 0
		for _, n := range title {
			if inQuery[n] {
				maxIDF[row] = max(maxIDF[row], o.weights[n])
			}
		}
		if queryTitleTotal > 0 {
			matched, _ := o.sumWeights(title, inQueryTitle)
			both[row] = 2 * matched / (total + queryTitleTotal)
		}
	})
	for _, feature := range []string{".cover", ".mass", ".both"} {
		t.addLead(name+feature, 0)
	}
}

// addQueryPart adds each candidate's overlap with one part of the query.
func (o *termOverlap) addQueryPart(t Table, name string, part []uint32) {
	if len(part) == 0 {
		return
	}
	indexes := o.findIndexes(part)
	cover := t.addEmpty(name + ".cover")
	mass := t.addEmpty(name + ".mass")
	missed := t.addEmpty(name + ".missed")
	o.forEachRow(func(row int, contains []bool) {
		matched, total := o.sumWeights(indexes, contains)
		cover[row] = matched / total
		mass[row] = log1p(matched)
		missed[row] = log1p(total - matched)
	})
	t.addLead(name+".cover", 0)
}

// maxLines is the maximum number of query lines that are compared individually.
const maxLines = 200

// addLines adds the overlap with each line of the query. One fully matched line is
// stronger evidence than as many scattered words.
func (o *termOverlap) addLines(t Table, name string, query terms.Content, of func(terms.Text) []uint32) {
	var lines [][]int
	for line := range query.Body.Lines() {
		if indexes := o.findIndexes(of(terms.Text{Tokens: line})); len(indexes) > 0 && len(lines) < maxLines {
			lines = append(lines, indexes)
		}
	}
	if len(lines) == 0 {
		return
	}
	name = "line." + name
	best := t.addEmpty(name + ".best")
	mean := t.addEmpty(name + ".mean")
	first := t.addEmpty(name + ".first")
	early := t.addEmpty(name + ".early")
	covers := make([]float32, len(lines))
	o.forEachRow(func(row int, contains []bool) {
		var maximum, sum, earlySum, earlyTotal, total float32
		for i, line := range lines {
			matched, all := o.sumWeights(line, contains)
			covers[i] = matched / all
			maximum = max(maximum, matched*covers[i])
			// A line's weight grows logarithmically with its length.
			weight := log1p(all)
			sum += weight * covers[i] * covers[i]
			total += weight
			earlySum += matched / float32(i+1)
			earlyTotal += all / float32(i+1)
		}
		best[row] = log1p(maximum)
		mean[row] = sum / total
		early[row] = earlySum / earlyTotal
		first[row] = covers[0]
	})
	for _, feature := range []string{".best", ".mean", ".early"} {
		t.addLead(name+feature, 0)
	}
}

// addLongestRun adds the weight of the longest run of query terms that a candidate contains.
func (o *termOverlap) addLongestRun(t Table, query []uint32) {
	sequence := make([]int, len(query))
	for i, term := range query {
		sequence[i], _ = o.vocabulary.Find(term)
	}
	longest := t.addEmpty("run")
	o.forEachRow(func(row int, contains []bool) {
		var run, maximum float32
		for _, n := range sequence {
			run += o.weights[n]
			if !contains[n] {
				run = 0
			}
			maximum = max(maximum, run)
		}
		longest[row] = log1p(maximum)
	})
	t.addLead("run", 0)
}

// addTraces compares the failures that the analyzer found on both sides.
func (p *Pool) addTraces(t Table) {
	for name, getTerms := range map[string]func(terms.Traces) []uint32{
		"fingerprint": func(t terms.Traces) []uint32 { return t.Fingerprints },
		"message":     func(t terms.Traces) []uint32 { return t.Messages },
		"type":        func(t terms.Traces) []uint32 { return t.Types },
		"tests":       func(t terms.Traces) []uint32 { return t.Tests },
		"frames":      func(t terms.Traces) []uint32 { return slices.Concat(t.Frames...) },
	} {
		candidateTerms := make([][]uint32, t.RowCount)
		for row, c := range p.Candidates {
			candidateTerms[row] = getTerms(c.Traces)
		}
		o := newTermOverlap(getTerms(p.Query.Traces), nil, candidateTerms, nil)
		if o.queryTermCount == 0 {
			continue
		}
		if name == "frames" {
			o.weightByDepth(p.Query.Traces.Frames)
		}
		t.addColumn("trace."+name, func(row int) float32 {
			if len(candidateTerms[row]) == 0 {
				return missingValue
			}
			var mass float32
			for _, n := range o.shared[row] {
				mass += o.weights[n]
			}
			return mass / o.queryWeight
		})
	}
}

// weightByDepth reduces the weight of each frame with its distance from the error.
func (o *termOverlap) weightByDepth(stacks [][]uint32) {
	similarities := make([]float32, o.queryTermCount)
	for _, stack := range stacks {
		for depth, n := range o.findIndexes(stack) {
			similarities[n] = max(similarities[n], 2/float32(depth+2))
		}
	}
	o.queryWeight = 0
	for n := range similarities {
		o.weights[n] *= similarities[n]
		o.queryWeight += o.weights[n]
	}
}
