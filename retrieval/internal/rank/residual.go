package rank

import (
	"math/rand/v2"
	"slices"
	"strings"

	"example.com/culprit/internal/ltr"
)

// A ResidualModel corrects the ranker's scores for one project. It learns the project's
// title conventions, how long its issues attract duplicates, and which of several similar
// issues its triagers choose. These vary too much between projects for the built-in model.
type ResidualModel struct {
	Features []string `json:"features"`
	Network  *Network `json:"network"`
}

// residualFeatures are few, because a project has few labels.
var residualFeatures = strings.Fields(`ranker area.shared area.named duplicates age age.extreme age.over_older
	dense dense.centred dense.title dense.crowd dense.repeats ngrams ngrams.learnt ngrams.repeats
	route.words route.phrases line.words.early line.pairs.first length
	title.length title.words.cover title.words.found title.words.both title.pairs.rarest query.title`)

// rerank returns r with the residual added to each score, sorted again.
func (h *ResidualModel) rerank(t Table, r Ranking) Ranking {
	r = slices.Clone(r)
	for i, row := range r.withScores(t).Select(h.Features) {
		r[i].Score += h.Network.Score(row)
	}
	r.sort()
	return r
}

// withScores returns the features of a ranking's candidates, in its order.
func (r Ranking) withScores(t Table) Table {
	t = t.Subset(r.Rows())
	t.addColumn("ranker", func(i int) float32 { return float32(r[i].Score) })
	return t
}

// residualTrainingDepth is the number of top candidates that a residual model is trained on.
const residualTrainingDepth = 60

// fitResidualModel returns nil if no example has a relevant candidate within residualTrainingDepth.
func fitResidualModel(rankedExamples []rankedExample, seed uint64) *ResidualModel {
	var groups []ltr.Group
	for _, t := range rankedExamples {
		first := t.ranking[:min(len(t.ranking), residualTrainingDepth)]
		if g, ok := t.buildGroup(first); ok {
			g.Rows = first.withScores(t.Table).Select(residualFeatures)
			groups = append(groups, g)
		}
	}
	if len(groups) == 0 {
		return nil
	}
	// The output starts at zero, and weight decay pulls it towards zero.
	start := newNetwork(groups, rand.New(rand.NewPCG(seed, 2)))
	_, output := splitLayers(start.Weights)
	clear(output)
	params := TrainParams{Steps: min(1000, 100+len(groups)/2), LearningRate: 0.005, Seed: seed}
	return &ResidualModel{Features: residualFeatures, Network: FitNetwork(groups, params, start)}
}
