package rank

import (
	"math"
	"slices"

	"example.com/culprit/internal/ltr"
)

// ConfidenceThreshold is the minimum probability of a confident match.
const ConfidenceThreshold = 0.7

// IsConfident reports whether a top match with this probability is confident.
func (m *Model) IsConfident(probability float64) bool {
	return probability >= ConfidenceThreshold && probability > m.TunedThreshold
}

// ComputeProbabilities returns the probability that each candidate is relevant. The first
// is calibrated. The remainder is divided by softmax among the others and the case that no
// document is relevant.
func (m *Model) ComputeProbabilities(t Table, r Ranking) []float64 {
	if len(r) == 0 {
		return nil
	}
	probabilities := make([]float64, len(r))
	probabilities[0] = ltr.Sigmoid(m.Calibrator.score(r.buildTopFeatures(t))[0])
	scale := min(probabilities[0]/math.Exp(r[0].Score), (1-probabilities[0])/math.Exp(r[1:].computeLogSumExp()))
	for i, ranked := range r[1:] {
		probabilities[i+1] = scale * math.Exp(ranked.Score)
	}
	return probabilities
}

// buildTopFeatures returns the features of the top candidate, with its lead over the others.
func (r Ranking) buildTopFeatures(t Table) Table {
	const maxLead = 12
	t = t.Subset([]int{r[0].Row})
	t.addConstant("score", float32(r[0].treeScore))
	t.addConstant("score.odds", float32(min(maxLead, r[0].Score-r[1:].computeLogSumExp())))
	t.addConstant("score.lead", float32(min(maxLead, r[0].Score-r[1:min(2, len(r))].computeLogSumExp())))
	return t
}

func (r fitConfig) fitCalibrator(rankedExamples []rankedExample) (Trees, error) {
	var groups []ltr.Group
	for _, t := range rankedExamples {
		if len(t.ranking) > 0 {
			rows := t.ranking.buildTopFeatures(t.Table).Select(calibratorFeatures.listNames())
			topLabel := t.Labels[t.ranking[0].Row]
			groups = append(groups, ltr.Group{Rows: rows, Labels: []float32{topLabel}, Weight: t.Weight})
		}
	}
	return calibratorFeatures.fit(groups, r.calibrator, r.initial.Calibrator)
}

// findConfidenceThreshold returns the probability that an adapted model must exceed to
// have no more false positives than the initial model. Without it, an adapted model can
// have twice as many confident matches, both right and wrong.
func (r fitConfig) findConfidenceThreshold(m *Model, rankedExamples []rankedExample) float64 {
	var falsePositives []float64
	allowedCount := 0
	for _, t := range rankedExamples {
		falsePositives = append(falsePositives, t.getFalsePositiveProbability(m))
		if r.initial.IsConfident(t.rankWith(&r.initial).getFalsePositiveProbability(&r.initial)) {
			allowedCount++
		}
	}
	slices.Sort(falsePositives)
	return falsePositives[max(0, len(falsePositives)-1-allowedCount)]
}

// getFalsePositiveProbability returns the probability that m gives the top match if that
// is irrelevant, and otherwise 0.
func (t rankedExample) getFalsePositiveProbability(m *Model) float64 {
	if len(t.ranking) == 0 || isRelevant(t.Labels[t.ranking[0].Row]) {
		return 0
	}
	return m.ComputeProbabilities(t.Table, t.ranking)[0]
}
