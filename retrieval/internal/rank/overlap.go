package rank

import (
	"math"
	"slices"

	"example.com/culprit/retrieval/internal/terms"
)

// A termOverlap holds the terms of one kind that each candidate shares with the query.
// Terms are identified by their index in vocabulary, where the query's come first.
type termOverlap struct {
	vocabulary     *terms.Set
	queryTermCount int
	// weights are the terms' normalized IDFs, and queryWeight is their sum over the query.
	weights     []float32
	queryWeight float32
	// documentFrequencies estimates the number of candidates that have each term.
	documentFrequencies []float32
	// shared lists the query's terms that each candidate has.
	shared [][]int
}

// priorDocuments is the weight of the background frequencies, in documents. They dominate
// the IDF in a small pool, and the candidates do in a large one.
const priorDocuments = 50

// newTermOverlap compares the query's terms with each candidate's. It also computes weights for the extra terms.
func newTermOverlap(query, extra []uint32, candidates [][]uint32, background BackgroundFrequencies) *termOverlap {
	o := &termOverlap{vocabulary: terms.NewSet(2 * (len(query) + len(extra))), shared: make([][]int, len(candidates))}
	for _, term := range query {
		o.vocabulary.Add(term)
	}
	o.queryTermCount = len(o.vocabulary.Terms)
	for _, term := range extra {
		o.vocabulary.Add(term)
	}
	o.documentFrequencies = make([]float32, len(o.vocabulary.Terms))
	lastRow := make([]int, len(o.documentFrequencies))
	for row, candidateTerms := range candidates {
		for _, term := range candidateTerms {
			if n, ok := o.vocabulary.Find(term); ok && lastRow[n] != row+1 {
				lastRow[n] = row + 1
				o.documentFrequencies[n]++
				if n < o.queryTermCount {
					o.shared[row] = append(o.shared[row], n)
				}
			}
		}
	}
	o.weights = make([]float32, len(o.documentFrequencies))
	for n, term := range o.vocabulary.Terms {
		o.documentFrequencies[n] = max(1, o.documentFrequencies[n]) + priorDocuments*background.getFrequency(term)
		// Normalized so that a term in a single candidate has weight 1.
		size := float64(len(candidates) + priorDocuments + 1)
		o.weights[n] = float32(math.Log(size/float64(o.documentFrequencies[n])) / math.Log(size))
		if n < o.queryTermCount {
			o.queryWeight += o.weights[n]
		}
	}
	return o
}

// findIndexes returns the distinct indexes of terms, which must be in the vocabulary.
func (o *termOverlap) findIndexes(of []uint32) []int {
	seen := terms.NewSet(len(of))
	indexes := make([]int, 0, len(of))
	for _, term := range of {
		if seen.Add(term) == len(indexes) {
			n, _ := o.vocabulary.Find(term)
			indexes = append(indexes, n)
		}
	}
	return indexes
}

// forEachRow calls visit for each candidate, with a flag for each query term that it contains.
func (o *termOverlap) forEachRow(visit func(row int, contains []bool)) {
	contains := make([]bool, o.queryTermCount)
	for row, shared := range o.shared {
		clear(contains)
		for _, n := range shared {
			contains[n] = true
		}
		visit(row, contains)
	}
}

// sumWeights returns the weight of the indexes for which contains is true, and that of all indexes.
func (o *termOverlap) sumWeights(indexes []int, contains []bool) (matched, total float32) {
	for _, n := range indexes {
		total += o.weights[n]
		if contains[n] {
			matched += o.weights[n]
		}
	}
	return matched, total
}

func (o *termOverlap) addTo(t Table, name string, candidates [][]uint32) {
	t.addConstant("query."+name, log1p(o.queryWeight))
	if o.queryTermCount == 0 {
		return
	}
	sum := func(row int, of func(n int) float32) (sum float32) {
		for _, n := range o.shared[row] {
			sum += of(n)
		}
		return sum
	}
	mass := make([]float32, t.RowCount)
	t.addColumn(name+".mass", func(row int) float32 {
		mass[row] = sum(row, func(n int) float32 { return o.weights[n] })
		return log1p(mass[row])
	})
	t.addColumn(name+".cover", func(row int) float32 { return mass[row] / o.queryWeight })
	t.addColumn(name+".cosine", func(row int) float32 {
		return mass[row] / float32(math.Sqrt(float64(o.queryWeight)*float64(len(candidates[row])+10)))
	})
	t.addColumn(name+".rare", func(row int) float32 {
		return log1p(sum(row, func(n int) float32 { return 1 / o.documentFrequencies[n] }))
	})
	t.addColumn(name+".rarest", func(row int) (maxIDF float32) {
		for _, n := range o.shared[row] {
			maxIDF = max(maxIDF, o.weights[n])
		}
		return maxIDF
	})
	missed := t.addEmpty(name + ".missed")
	o.forEachRow(func(row int, contains []bool) {
		var sum float32
		for n, matched := range contains {
			if !matched && o.weights[n] < 1 {
				sum += 1 / o.documentFrequencies[n]
			}
		}
		missed[row] = log1p(sum)
	})
	for _, feature := range []string{".mass", ".cover", ".cosine", ".rare"} {
		t.addLead(name+feature, 0)
	}
}

// The kinds of term that are compared.
const (
	wordTerms = iota
	identifierTerms
	bigramTerms
	trigramTerms
	numberTerms
	lineTerms
	termKindCount
)

var kindNames = [termKindCount]string{"words", "identifiers", "pairs", "triples", "numbers", "lines"}

// extractTerms returns a text's terms of each kind.
func extractTerms(text terms.Text) (of [termKindCount][]uint32) {
	of[wordTerms] = text.Words()
	of[identifierTerms] = text.Identifiers()
	of[numberTerms] = text.Numbers()
	of[lineTerms] = text.LineHashes()
	of[bigramTerms], of[trigramTerms] = text.Phrases()
	return of
}

func (p *Pool) addOverlaps(t Table, background BackgroundFrequencies) {
	var titles, fullTexts [termKindCount][][]uint32
	for _, c := range p.Candidates {
		title := extractTerms(c.Title)
		body := extractTerms(c.Body)
		for kind := range termKindCount {
			titles[kind] = append(titles[kind], title[kind])
			fullTexts[kind] = append(fullTexts[kind], append(body[kind], title[kind]...))
		}
	}
	title := extractTerms(p.Query.Title)
	body := extractTerms(p.Query.Body)
	headline := extractTerms(p.Headline)
	tests := extractTerms(p.Tests)
	for kind, name := range kindNames {
		query := slices.Concat(body[kind], title[kind], headline[kind], tests[kind])
		o := newTermOverlap(query, slices.Concat(titles[kind]...), fullTexts[kind], background)
		o.addTo(t, name, fullTexts[kind])
		if kind == wordTerms || kind == bigramTerms {
			o.addTitles(t, name, title[kind], titles[kind])
		}
		if kind <= bigramTerms {
			o.addQueryPart(t, "headline."+name, headline[kind])
			o.addQueryPart(t, "tests."+name, tests[kind])
		}
		switch kind {
		case wordTerms:
			o.addLines(t, name, p.Query, terms.Text.Words)
			o.addPassages(t, p.Candidates)
		case bigramTerms:
			o.addLines(t, name, p.Query, func(line terms.Text) []uint32 { return extractTerms(line)[bigramTerms] })
		case trigramTerms:
			o.addLongestRun(t, body[kind])
		}
	}
}
