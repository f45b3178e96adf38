package trainer

import (
	"context"
	"math/rand/v2"
	"slices"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/internal/metrics"
)

// A Score has the metrics of the whole search pipeline on the validation labels.
type Score struct {
	// Name is the stage that produced the models.
	Name string  `json:"name"`
	Top1 float64 `json:"top_1"`
	Top3 float64 `json:"top_3"`
	MRR  float64 `json:"mrr_at_10"`
	// Confident is the number of confident matches, and ConfidentCorrect the number of those that are relevant.
	Confident        int `json:"confident"`
	ConfidentCorrect int `json:"confident_right"`
	// GainLow and GainHigh bound the gain in MRR@10 over the active models, at [ConfidenceLevel].
	GainLow  float64 `json:"gain_low"`
	GainHigh float64 `json:"gain_high"`

	// reciprocalRanks has each label's MRR@10.
	reciprocalRanks []float64
	// recall has the fraction of labels with a relevant document within each rank.
	recall [recallDepth]float64
}

// ConfidenceLevel is the fraction of bootstrap resamples whose gain lies between GainLow and GainHigh.
const ConfidenceLevel = 0.8

// recallDepth is the number of matches that are evaluated.
const recallDepth = 50

// evaluate scores m on the validation labels. Each label has the same weight, regardless
// of its number of query variants.
func (t *trainingState) evaluate(ctx context.Context, name string, m candidateModels) (Score, error) {
	ix, err := m.openIndex(ctx)
	if err != nil {
		return Score{}, err
	}
	task := "validating " + name
	results, err := mapLabels(ctx, t.Run, task, t.validation, func(l Label) (results [][]retrieval.Match, _ error) {
		for _, q := range l.listQueryVariants() {
			matches, err := ix.Search(ctx, q, recallDepth)
			if err != nil {
				return nil, err
			}
			results = append(results, matches)
		}
		return results, nil
	})
	s := Score{Name: name, reciprocalRanks: make([]float64, len(t.validation))}
	for i, variants := range results {
		for _, matches := range variants {
			s.addQuery(i, matches, t.validation[i].Relevant, 1/float64(len(variants)))
		}
	}
	s.Top1 = s.recall[0]
	s.Top3 = s.recall[2]
	return s, err
}

func (s *Score) addQuery(label int, matches []retrieval.Match, relevant map[string]float64, weight float64) {
	matchIndex := slices.IndexFunc(matches, func(m retrieval.Match) bool { return relevant[m.ID] > 0 })
	if len(matches) > 0 && matches[0].Confident {
		s.Confident++
		if matchIndex == 0 {
			s.ConfidentCorrect++
		}
	}
	if matchIndex < 0 {
		return
	}
	labels := float64(len(s.reciprocalRanks))
	for k := matchIndex; k < recallDepth; k++ {
		s.recall[k] += weight / labels
	}
	reciprocalRank := metrics.ComputeReciprocalRank(matchIndex+1, weight)
	s.reciprocalRanks[label] += reciprocalRank
	s.MRR += reciprocalRank / labels
}

// computeGainInterval sets the interval of the gain, by a paired bootstrap.
func (s *Score) computeGainInterval(baseline Score, seed uint64) {
	const resamples = 2000
	random := rand.New(rand.NewPCG(seed, 0))
	n := len(s.reciprocalRanks)
	gains := make([]float64, resamples)
	for i := range gains {
		for range n {
			sampled := random.IntN(n)
			gains[i] += (s.reciprocalRanks[sampled] - baseline.reciprocalRanks[sampled]) / float64(n)
		}
	}
	slices.Sort(gains)
	tail := int(resamples * (1 - ConfidenceLevel) / 2)
	s.GainLow = gains[tail]
	s.GainHigh = gains[resamples-1-tail]
}

// isSignificantlyBetter reports whether the gain over baseline is statistically
// significant, without a loss of precision in confident matches.
func (s Score) isSignificantlyBetter(baseline Score) bool {
	// A priorCount of priorCount matches at priorPrecision smooths small counts.
	const priorCount, priorPrecision, tolerance = 10, 0.85, 0.05
	precision := func(s Score) float64 {
		return (float64(s.ConfidentCorrect) + priorCount*priorPrecision) / (float64(s.Confident) + priorCount)
	}
	return s.GainLow > 0 && precision(s) >= min(priorPrecision, precision(baseline))-tolerance
}
