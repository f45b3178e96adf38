package retrieval

import (
	"context"
	"maps"
	"slices"
	"time"

	"example.com/culprit/retrieval/internal/passage"
	"example.com/culprit/retrieval/internal/rank"
	"example.com/culprit/retrieval/internal/terms"
	"example.com/culprit/retrieval/store"
)

// The index fields other than those of package terms.
const (
	denseField = rank.Dense
	ngramField = rank.NGrams
	pinsField  = "pins"
)

// A retriever is one search of an index field. Its top hits become candidates.
type retriever struct {
	field string
	// maxAge, if not 0, excludes older documents. Most duplicates closely follow their
	// original, which older similar documents would otherwise displace.
	maxAge         time.Duration
	candidateCount int
}

func (p retriever) isSparse() bool { return p.field != denseField && p.field != ngramField }

const day = 24 * time.Hour

var retrievers = []retriever{
	{terms.Words, 0, 80},
	{terms.Phrases, 0, 60},
	{terms.Titles, 0, 30},
	{denseField, 0, 50},
	{terms.Words, 365 * day, 70},
	{denseField, 365 * day, 40},
	{terms.Words, 60 * day, 50},
	{terms.Titles, 60 * day, 20},
	{denseField, 60 * day, 30},
	{terms.Words, 7 * day, 25},
	{denseField, 7 * day, 12},
	{ngramField, 0, 50},
	{ngramField, 365 * day, 40},
	{ngramField, 60 * day, 25},
}

// sparseScoreDepth is the number of hits fetched from a sparse field. Their scores are
// also features of the candidates that other retrievers found.
const sparseScoreDepth = 500

// runRetrievers returns a pool without candidates, and the IDs of the candidates.
func (ix *Index) runRetrievers(ctx context.Context, v *searchSnapshot, q Query) (*rank.Pool, []string, error) {
	pool := &rank.Pool{
		Query:         q.tokenize(),
		RawTitle:      q.Title,
		QueryTime:     q.Before,
		DocumentCount: v.documentCount,
		Hits:          map[string][]store.Hit{},
	}
	if pool.QueryTime.IsZero() {
		pool.QueryTime = time.Now()
	}
	pool.Headline, pool.Tests = q.tokenizeFirstFailure()
	pool.Vectors = map[string][]float32{denseField: ix.embedQuery(ctx, q), ngramField: ix.embedQueryNGrams(q)}
	// Only a trained ranker has features that use TitleVector.
	if q.Title != "" && pool.Vectors[denseField] != nil && ix.trained.Ranker != nil {
		pool.TitleVector = ix.embedQuery(ctx, Query{Title: q.Title})
	}
	if pool.Vectors[ngramField] != nil {
		_, pool.LearnedOffset = ix.trained.NGrams.GetPartRange(0)
	}
	maps.DeleteFunc(pool.Vectors, func(_ string, vector []float32) bool { return vector == nil })
	active := slices.DeleteFunc(slices.Clone(retrievers), func(p retriever) bool {
		return !p.isSparse() &&
			pool.Vectors[p.field] == nil
	})
	queries := make([]store.Query, len(active))
	for i, p := range active {
		queries[i] = store.Query{
			Field:  p.field,
			Before: q.Before,
			Limit:  p.candidateCount,
			Vector: pool.Vectors[p.field],
		}
		if p.isSparse() {
			queries[i].Terms = pool.Query.ComputeQueryVector(p.field)
		}
		if p.maxAge > 0 {
			queries[i].Since = pool.QueryTime.Add(-p.maxAge)
		} else if p.isSparse() {
			queries[i].Limit = sparseScoreDepth
		}
	}
	hits, err := v.store.Search(ctx, queries)
	if err != nil {
		return nil, nil, err
	}
	var ids []string
	for i, p := range active {
		if p.maxAge == 0 {
			pool.Hits[p.field] = hits[i]
		}
		for _, hit := range hits[i][:min(len(hits[i]), p.candidateCount)] {
			ids = append(ids, hit.ID)
		}
	}
	return pool, ids, nil
}

// embedQuery returns nil if the dense field cannot be searched.
func (ix *Index) embedQuery(ctx context.Context, q Query) []float32 {
	if ix.opts.Embedder == nil || ix.isEmpty() {
		return nil
	}
	if ix.metadata.Embedder == "" {
		ix.warnf("index has no dense vectors yet; run culprit index to add them")
		return nil
	}
	input := passage.CompactQuery(passage.Text{Title: q.Title, Body: q.Text})
	vectors, err := ix.opts.Embedder.Embed(ctx, []string{input})
	if err != nil {
		ix.warnf("searching without dense vectors: %v", err)
		return nil
	}
	return vectors[0]
}
