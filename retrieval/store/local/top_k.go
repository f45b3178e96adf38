package local

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"example.com/culprit/retrieval/internal/topk"
	"example.com/culprit/retrieval/store"
)

// A topKCollector collects the best hits of a query. Ties are broken by ID, so that
// results do not depend on the order of writes.
type topKCollector struct {
	hits          []store.Hit
	limit         int
	since, before int64
	// scores tracks the threshold below which a hit cannot be in the top k.
	scores topk.Set
}

func newTopKCollector(q store.Query) *topKCollector {
	l := &topKCollector{limit: q.Limit, since: undatedTime, before: math.MaxInt64}
	l.scores.Reset(q.Limit)
	if !q.Before.IsZero() {
		l.before = q.Before.Unix()
	}
	if !q.Since.IsZero() {
		l.since = q.Since.Unix()
	}
	return l
}

func (l *topKCollector) isVisible(p *segmentRef, rowIndex int) bool {
	created := p.segment.created[rowIndex]
	return l.since <= created && created < l.before && !p.Deleted.contains(rowIndex)
}

func (l *topKCollector) addHit(id string, score float32) {
	if score < l.scores.Threshold || l.limit <= 0 {
		return
	}
	l.hits = append(l.hits, store.Hit{ID: id, Score: score})
	l.scores.Add(score, len(l.hits))
}

func (l *topKCollector) getSortedHits() []store.Hit {
	l.scores.Trim()
	l.hits = slices.DeleteFunc(l.hits, func(hit store.Hit) bool { return hit.Score < l.scores.Threshold })
	slices.SortFunc(l.hits, func(a, b store.Hit) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return strings.Compare(a.ID, b.ID)
	})
	return l.hits[:min(len(l.hits), l.limit)]
}
