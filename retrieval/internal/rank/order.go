package rank

import (
	"cmp"
	"math"
	"slices"

	"example.com/culprit/retrieval/store"
)

// A ScoredRow is a candidate's row in a table, with its score.
type ScoredRow struct {
	Row   int
	Score float64
	// treeScore is the trees' part of the score, which is comparable across queries.
	treeScore float64
}

// A Ranking lists candidates, best first.
type Ranking []ScoredRow

func (r Ranking) sort() {
	slices.SortStableFunc(r, func(a, b ScoredRow) int { return cmp.Compare(b.Score, a.Score) })
}

// Rows returns the candidates' rows, in order.
func (r Ranking) Rows() []int {
	rows := make([]int, len(r))
	for i, ranked := range r {
		rows[i] = ranked.Row
	}
	return rows
}

// MergeDuplicates keeps the best candidate for each original, so that an issue and its
// duplicates do not compete.
func (r Ranking) MergeDuplicates(original func(row int) string) Ranking {
	seen := map[string]bool{}
	return slices.DeleteFunc(r, func(ranked ScoredRow) bool {
		id := original(ranked.Row)
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
}

// ComputeFeatures returns all features that m uses.
func (m *Model) ComputeFeatures(p *Pool) Table {
	t := p.ComputeFeatures(m.Background)
	if m.Residual != nil {
		p.AddCandidateSetFeatures(t)
	}
	return t
}

// Rank orders all the rows of a table.
func (m *Model) Rank(t Table) Ranking {
	r := make(Ranking, t.RowCount)
	for row, features := range t.Select(m.Ranker.Features) {
		treeScore := m.Ranker.Model.Score(features)
		r[row] = ScoredRow{Row: row, Score: (treeScore + m.Network.Score(features)) / 2, treeScore: treeScore}
	}
	if m.Residual != nil {
		return m.Residual.rerank(t, r)
	}
	r.sort()
	return r
}

// The cross-encoder scores at most maxRerankCandidates, and only those within
// rerankScoreMargin of the top score, because it rarely overturns a wider gap.
const (
	maxRerankCandidates = 8
	rerankScoreMargin   = 2.0
)

// SelectForReranking returns the prefix of r to pass to the cross-encoder. It is empty if
// no candidate is close to the first.
func (r Ranking) SelectForReranking() Ranking {
	n := 0
	for n < min(len(r), maxRerankCandidates) && r[n].Score > r[0].Score-rerankScoreMargin {
		n++
	}
	if n == 1 {
		return nil
	}
	return r[:n]
}

// Refine returns r with its first len(logits) candidates reordered by their cross-encoder logits.
func (m *Model) Refine(t Table, r Ranking, logits []float32) Ranking {
	r = slices.Clone(r)
	head := r[:len(logits)]
	before := head.computeLogSumExp()
	for i, correction := range m.Refiner.score(head.withLogits(t, logits)) {
		head[i].Score += correction
	}
	// The total probability of the reranked candidates stays the same.
	shift := before - head.computeLogSumExp()
	for i := range head {
		head[i].Score += shift
	}
	r.sort()
	return r
}

// withLogits returns the features of the candidates in r, with the cross-encoder's.
func (r Ranking) withLogits(t Table, logits []float32) Table {
	t = t.Subset(r.Rows())
	t.addColumn("cross", func(i int) float32 { return logits[i] })
	t.addLead("cross", float32(math.Inf(-1)))
	return t
}

// computeLogSumExp is the log of the sum of the scores' exponentials.
func (r Ranking) computeLogSumExp() float64 {
	var sum float64
	for _, ranked := range r {
		sum += math.Exp(ranked.Score)
	}
	return math.Log(sum)
}

// RankByHits returns the candidates that are among hits, with the hits' order and scores.
func (p *Pool) RankByHits(hits []store.Hit) Ranking {
	var r Ranking
	for _, hit := range hits {
		if row := slices.IndexFunc(p.Candidates, func(c Candidate) bool { return c.ID == hit.ID }); row >= 0 {
			r = append(r, ScoredRow{Row: row, Score: float64(hit.Score)})
		}
	}
	return r
}

// A Stage is the order of the documents after one step of a search.
type Stage struct {
	Name string
	// IDs are best first, with closed duplicates replaced by their originals.
	IDs []string
}
