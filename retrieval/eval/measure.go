package eval

import (
	"context"
	"errors"
	"maps"
	"slices"

	"example.com/culprit/retrieval/internal/metrics"
	"example.com/culprit/retrieval/internal/rank"

	"example.com/culprit/internal/parallel"
	"example.com/culprit/retrieval"
)

// A Report has the metrics of an index on a set of cases.
type Report struct {
	QueryCount int `json:"queries"`
	// RecallDepth is the K of each stage's recall@K.
	RecallDepth int            `json:"k"`
	Stages      []StageMetrics `json:"stages"`
	// CandidateRecall is the fraction of queries with a relevant document among their candidates.
	CandidateRecall float64 `json:"reached"`
	// Confident is the number of queries whose top match is confident, and
	// ConfidentCorrect the number of those in which it is relevant.
	Confident        int `json:"confident"`
	ConfidentCorrect int `json:"confident_right"`
}

// StageMetrics has the mean metrics of one stage of the search.
type StageMetrics struct {
	Name   string  `json:"name"`
	MRR    float64 `json:"mrr_at_10"`
	Top1   float64 `json:"top_1"`
	Top3   float64 `json:"top_3"`
	Top10  float64 `json:"top_10"`
	Recall float64 `json:"recall_at_k"`
	NDCG   float64 `json:"ndcg_at_10"`
}

// Options configure [Evaluate].
type Options struct {
	// RecallDepth is the K of recall@K.
	RecallDepth int
	// Warn and Progress are as in [retrieval.Options], and may be nil.
	Warn     func(message string)
	Progress func(task string, done, total int)
}

// Evaluate searches the index for each case, on every core. If cases is empty,
// it uses those of [ListDuplicateCases].
func Evaluate(ctx context.Context, ix *retrieval.Index, cases []Case, opts Options) (*Report, error) {
	if len(cases) == 0 {
		var err error
		if cases, err = ListDuplicateCases(ctx, ix); err != nil {
			return nil, err
		}
	}
	if len(cases) == 0 {
		return nil, errors.New("index has no closed duplicate of an older issue; provide labels with --beir")
	}
	if err := checkRelevantIndexed(ctx, ix, cases, opts.Warn); err != nil {
		return nil, err
	}
	report := &Report{QueryCount: len(cases), RecallDepth: opts.RecallDepth}
	search := func(ctx context.Context, _ int, c Case) (result searchResult, err error) {
		result.stages, result.matches, err = ix.Internals().SearchStages(ctx, c.Query)
		return result, err
	}
	err := parallel.InOrder(ctx, slices.All(cases), search, func(i int, c Case, result searchResult) error {
		report.addResult(c, result)
		if opts.Progress != nil {
			opts.Progress("searching", i+1, len(cases))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return report, nil
}

// A searchResult is the output of the index for one case.
type searchResult struct {
	stages  []rank.Stage
	matches []retrieval.Match
}

func (r *Report) addResult(c Case, result searchResult) {
	weight := 1 / float64(r.QueryCount)
	for _, stage := range result.stages {
		r.getStage(stage.Name).addQuery(stage.IDs, c.Relevant, r.RecallDepth, weight)
	}
	isRelevant := func(m retrieval.Match) bool { return c.Relevant[m.ID] > 0 }
	if slices.ContainsFunc(result.matches, isRelevant) {
		r.CandidateRecall += weight
	}
	if len(result.matches) > 0 && result.matches[0].Confident {
		r.Confident++
		if isRelevant(result.matches[0]) {
			r.ConfidentCorrect++
		}
	}
}

func (r *Report) getStage(name string) *StageMetrics {
	stageIndex := slices.IndexFunc(r.Stages, func(s StageMetrics) bool { return s.Name == name })
	if stageIndex < 0 {
		stageIndex = len(r.Stages)
		r.Stages = append(r.Stages, StageMetrics{Name: name})
	}
	return &r.Stages[stageIndex]
}

// addQuery adds the metrics of one query, multiplied by weight.
func (s *StageMetrics) addQuery(ids []string, relevant map[string]float64, recallDepth int, weight float64) {
	grades := make([]float64, len(ids))
	for i, id := range ids {
		grades[i] = relevant[id]
		if grades[i] > 0 && i < recallDepth {
			s.Recall += weight / float64(len(relevant))
		}
	}
	first := metrics.FindFirstRelevant(grades)
	if first == 0 || first > metrics.Depth {
		return
	}
	s.MRR += metrics.ComputeReciprocalRank(first, weight)
	s.Top10 += weight
	if first <= 3 {
		s.Top3 += weight
	}
	if first == 1 {
		s.Top1 += weight
	}
	idealDCG := metrics.ComputeIdealDCG(slices.Collect(maps.Values(relevant)))
	s.NDCG += weight * metrics.ComputeDCG(grades) / idealDCG
}
