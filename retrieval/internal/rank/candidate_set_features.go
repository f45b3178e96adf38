package rank

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"example.com/culprit/retrieval/internal/terms"
	"example.com/culprit/retrieval/internal/vec"
)

// AddCandidateSetFeatures adds the features that only a [ResidualModel] uses. Most compare
// the candidates with each other, which takes a few milliseconds.
func (p *Pool) AddCandidateSetFeatures(t Table) {
	if t.RowCount == 0 {
		return
	}
	p.addComponentFeatures(t)
	duplicateCounts := map[string]int{}
	for _, c := range p.Candidates {
		duplicateCounts[cmp.Or(c.Original, c.ID)]++
	}
	t.addColumn("duplicates", func(row int) float32 {
		return log1p(duplicateCounts[cmp.Or(p.Candidates[row].Original, p.Candidates[row].ID)] - 1)
	})
	// Together with the linear age, this quadratic term lets a score peak at any age.
	const logTwoWeeks = 6
	ages := t.Columns["age"]
	t.addColumn("age.extreme", func(row int) float32 { return (ages[row] - logTwoWeeks) * (ages[row] - logTwoWeeks) })

	if query := p.Vectors[Dense]; query != nil {
		s := p.centerVectors(Dense, 0)
		s.addCosines(t, "dense.centred", query)
		s.addCosines(t, "dense.title", p.TitleVector)
		s.addNeighborDensity(t, "dense.crowd")
		s.addNewerSimilarity(t, "dense.repeats", t.Columns[Dense], ages)
	}
	if p.Vectors[NGrams] != nil {
		p.centerVectors(NGrams, p.LearnedOffset).addNewerSimilarity(t, "ngrams.repeats", t.Columns["ngrams.learnt"],
			ages)
	}
}

// extractComponent returns the terms of a title's component prefix, such as "net/http" in "net/http: leak".
func extractComponent(title string) []uint32 {
	const longest = 40
	name, _, found := strings.Cut(title, ":")
	if !found || len(name) > longest {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(terms.Tokenize(name).Words())))
}

// addComponentFeatures compares each candidate's component with the query's component, and
// with all of the query's words.
func (p *Pool) addComponentFeatures(t Table) {
	queryTerms := extractComponent(p.RawTitle)
	queryWords := slices.Concat(p.Query.Title.Words(), p.Query.Body.Words())
	shared := t.addEmpty("area.shared")
	named := t.addEmpty("area.named")
	for row, c := range p.Candidates {
		component := extractComponent(c.RawTitle)
		countShared := func(words []uint32) (n float32) {
			for _, word := range component {
				if slices.Contains(words, word) {
					n++
				}
			}
			return n
		}
		named[row] = divideOrMissing(countShared(queryWords), float32(len(component)))
		if sharedCount := countShared(queryTerms); len(component) > 0 && len(queryTerms) > 0 {
			shared[row] = sharedCount / (float32(len(component)+len(queryTerms)) - sharedCount)
		}
	}
}

// centeredVectors has each candidate's first vector in a field, with the centroid
// subtracted and normalized. That removes what all candidates share, such as the project's
// topic and its issue template.
type centeredVectors struct {
	centroid []float32
	// directions are nil for the candidates that have no vector.
	directions [][]float32
}

// centerVectors centers the vectors of field, starting at the dimension from.
func (p *Pool) centerVectors(field string, from int) centeredVectors {
	s := centeredVectors{
		centroid:   make([]float32, len(p.Vectors[field])-from),
		directions: make([][]float32, len(p.Candidates)),
	}
	var seen float32
	for row, c := range p.Candidates {
		if vectors := c.Vectors[field]; len(vectors) > 0 {
			seen++
			s.directions[row] = vectors[0][from:]
			vec.AddScaled(s.centroid, 1, s.directions[row])
		}
	}
	for i := range s.centroid {
		s.centroid[i] /= seen
	}
	for row, vector := range s.directions {
		s.directions[row] = s.normalize(vector)
	}
	return s
}

func (s centeredVectors) normalize(vector []float32) []float32 {
	if vector == nil {
		return nil
	}
	offset := slices.Clone(vector)
	unit := make([]float32, len(vector))
	vec.AddScaled(offset, -1, s.centroid)
	vec.AddScaled(unit, divideOrMissing(1, float32(math.Sqrt(float64(computeDot(offset, offset))))), offset)
	return unit
}

func computeCosine(a, b []float32) float32 {
	if a == nil || b == nil {
		return missingValue
	}
	return vec.Dot(a, b)
}

func (s centeredVectors) addCosines(t Table, name string, vector []float32) {
	queryTerms := s.normalize(vector)
	t.addColumn(name, func(row int) float32 { return computeCosine(queryTerms, s.directions[row]) })
}

// addNeighborDensity adds each candidate's mean similarity to its nearest neighbors. A
// candidate in a dense cluster is less often relevant than its similarity to the query
// suggests.
func (s centeredVectors) addNeighborDensity(t Table, name string) {
	const neighborCount = 5
	nearest := make([][neighborCount]float32, t.RowCount)
	addNeighbor := func(row int, similarity float32) {
		if minimum := &nearest[row][0]; similarity > *minimum {
			*minimum = similarity
			slices.Sort(nearest[row][:])
		}
	}
	for row, vector := range s.directions {
		for other, otherVector := range s.directions[:row] {
			similarity := computeCosine(vector, otherVector)
			addNeighbor(row, similarity)
			addNeighbor(other, similarity)
		}
	}
	t.addColumn(name, func(row int) (mean float32) {
		if s.directions[row] == nil {
			return missingValue
		}
		for _, similarity := range nearest[row] {
			mean += similarity / neighborCount
		}
		return mean
	})
}

// addNewerSimilarity adds each candidate's maximum similarity to a newer one among the ten
// nearest to the query. If an issue was reported again and not closed as a duplicate, the
// older one was probably resolved.
func (s centeredVectors) addNewerSimilarity(t Table, name string, similarities, ages []float32) {
	rows := make([]int, t.RowCount)
	for row := range rows {
		rows[row] = row
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(similarities[b], similarities[a]) })
	t.addColumn(name, func(row int) (maximum float32) {
		if s.directions[row] == nil {
			return missingValue
		}
		for _, other := range rows[:min(len(rows), 10)] {
			if ages[other] < ages[row] && s.directions[other] != nil {
				maximum = max(maximum, computeCosine(s.directions[row], s.directions[other]))
			}
		}
		return maximum
	})
}
