// Package rank orders the candidate documents for a query, and estimates the probability that each is relevant.
package rank

import (
	"math"
	"slices"
	"time"

	"example.com/culprit/retrieval/internal/terms"
	"example.com/culprit/retrieval/store"
)

// The dense index fields. Their features have the same names.
const (
	Dense  = "dense"
	NGrams = "ngrams"
)

// A Pool is a query with the candidates that the retrievers found.
type Pool struct {
	Query terms.Content
	// RawTitle is the query's title before tokenization.
	RawTitle string
	// Headline and Tests are those of the query's first failure, if it has one.
	Headline, Tests terms.Text
	// Vectors has the query's embedding in each dense field that can be used.
	Vectors map[string][]float32
	// TitleVector is the dense embedding of the query's title alone, or nil.
	TitleVector []float32
	// LearnedOffset is the first dimension of the trained part of an n-gram vector.
	LearnedOffset int
	QueryTime     time.Time
	// DocumentCount is the size of the whole index.
	DocumentCount int
	// Hits has each sparse field's hits, best first.
	Hits       map[string][]store.Hit
	Candidates []Candidate
}

// A Candidate is a document in a pool.
type Candidate struct {
	// Original is the ID of the document that is reported for this candidate.
	ID, Original string
	// RawTitle is the title before tokenization.
	RawTitle string
	terms.Content
	// Vectors are by field.
	Vectors map[string][][]float32
	Created time.Time
	State   string
}

// Exclude returns a copy of the pool without the documents for which isExcluded is true.
func (p *Pool) Exclude(isExcluded func(id string) bool) *Pool {
	rest := *p
	rest.Candidates = slices.DeleteFunc(slices.Clone(p.Candidates), func(c Candidate) bool { return isExcluded(c.ID) })
	rest.Hits = map[string][]store.Hit{}
	for field, hits := range p.Hits {
		rest.Hits[field] = slices.DeleteFunc(slices.Clone(hits), func(h store.Hit) bool { return isExcluded(h.ID) })
	}
	return &rest
}

// ComputeFeatures returns the features of each candidate.
func (p *Pool) ComputeFeatures(background BackgroundFrequencies) Table {
	t := newTable(len(p.Candidates))
	p.addSizes(t)
	p.addSparseScores(t)
	p.addDense(t)
	p.addOverlaps(t, background)
	p.addTraces(t)
	p.addAges(t)
	return t
}

func (p *Pool) addSizes(t Table) {
	body := p.Query.Body
	t.addConstant("query.length", log1p(len(body.Tokens)))
	t.addConstant("query.title", log1p(len(p.Query.Title.Tokens)))
	codeTokenCount := len(body.Identifiers()) + len(body.Numbers())
	t.addConstant("query.code", divideOrMissing(float32(codeTokenCount), float32(len(body.Tokens))))
	t.addConstant("index.size", log1p(p.DocumentCount))
	t.addColumn("length", func(row int) float32 { return log1p(len(p.Candidates[row].Body.Tokens)) })
	t.addColumn("title.length", func(row int) float32 { return log1p(len(p.Candidates[row].Title.Tokens)) })
	t.addColumn("code", func(row int) float32 {
		body := p.Candidates[row].Body
		return divideOrMissing(float32(len(body.Identifiers())+len(body.Numbers())), float32(len(body.Tokens)))
	})
	t.addColumn("open", func(row int) float32 {
		switch p.Candidates[row].State {
		case "":
			return missingValue
		case "open":
			return 1
		}
		return 0
	})
}

// addSparseScores adds each sparse field's score relative to its top score, because the
// scale depends on the query and the index.
func (p *Pool) addSparseScores(t Table) {
	for _, field := range terms.ListFields() {
		hits := p.Hits[field]
		rankByID := make(map[string]int, len(hits))
		for i, hit := range hits {
			rankByID[hit.ID] = i + 1
		}
		t.addColumn("route."+field, func(row int) float32 {
			if rank := rankByID[p.Candidates[row].ID]; rank > 0 {
				return hits[rank-1].Score / hits[0].Score
			}
			return 0
		})
		t.addLead("route."+field, 0)
		t.addColumn("route."+field+".rank", func(row int) float32 {
			if rank := rankByID[p.Candidates[row].ID]; rank > 0 {
				return 1 / float32(rank)
			}
			return 0
		})
	}
}

func (p *Pool) addDense(t Table) {
	p.addSimilarity(t, Dense, Dense, 0)
	p.addSimilarity(t, NGrams, NGrams, 0)
	// The untrained part of the vector is redundant with the sparse fields.
	p.addSimilarity(t, NGrams+".learnt", NGrams, p.LearnedOffset)
}

// addSimilarity adds the cosine similarity in field, starting at the dimension from.
func (p *Pool) addSimilarity(t Table, name, field string, from int) {
	query := p.Vectors[field]
	if query == nil {
		return
	}
	query = query[from:]
	t.addColumn(name, func(row int) float32 {
		best := missingValue
		for _, vector := range p.Candidates[row].Vectors[field] {
			vector = vector[from:]
			cosine := computeDot(query, vector)
			if from > 0 {
				squaredNorms := computeDot(query, query) * computeDot(vector, vector)
				cosine = divideOrMissing(cosine, float32(math.Sqrt(float64(squaredNorms))))
			}
			if isMissing(best) || cosine > best {
				best = cosine
			}
		}
		return best
	})
	t.addLead(name, 0)
	t.addRank(name)
}

// computeDot sums in another order than [vec.Dot], and so rounds differently. The
// stored models were fitted to its results.
func computeDot(a, b []float32) float32 {
	// Two independent accumulators hide the latency of addition.
	var even, odd float32
	b = b[:len(a)]
	for i := 1; i < len(a); i += 2 {
		even += a[i-1] * b[i-1]
		odd += a[i] * b[i]
	}
	if len(a)%2 == 1 {
		even += a[len(a)-1] * b[len(a)-1]
	}
	return even + odd
}

// maxIdlePeriod limits how much a period without new issues adds to ages, so that the
// newest issues of an inactive project still count as recent.
const maxIdlePeriod = 7 * 24 * time.Hour

func (p *Pool) addAges(t Table) {
	if len(p.Candidates) == 0 {
		return
	}
	newest := slices.MaxFunc(p.Candidates, func(a, b Candidate) int { return a.Created.Compare(b.Created) })
	now := newest.Created.Add(maxIdlePeriod)
	if p.QueryTime.Before(now) {
		now = p.QueryTime
	}
	ages := t.addColumn("age", func(row int) float32 {
		if created := p.Candidates[row].Created; !created.IsZero() {
			return log1p(max(0, now.Sub(created).Hours()))
		}
		return missingValue
	})
	// Among reports of one error, the oldest and the newest are the most likely to be relevant.
	coverage := t.Columns["words.cover"]
	if coverage == nil {
		return
	}
	for name, sign := range map[string]float32{"older": 1, "newer": -1} {
		t.addColumn("age.over_"+name, func(row int) float32 {
			if isMissing(ages[row]) {
				return missingValue
			}
			var best float32
			for other, age := range ages {
				if sign*age > sign*ages[row] {
					best = max(best, coverage[other])
				}
			}
			return divideOrMissing(coverage[row], coverage[row]+best)
		})
	}
}
