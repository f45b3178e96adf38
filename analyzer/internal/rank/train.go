package rank

import (
	"fmt"

	"example.com/culprit/analyzer/internal/steps"
	"example.com/culprit/internal/ltr"
)

// An Example is a failed job's steps, with the lines that explain the failure.
type Example struct {
	Steps []*steps.Step
	// LabeledLines holds the numbers of those lines.
	LabeledLines map[int]bool
	// OnlyHeadline marks an example in which just the one best line is labeled.
	OnlyHeadline bool
	Weight       float64
}

// The trees are few and shallow: the examples come from under a hundred projects.
var (
	headlineParams = ltr.Params{
		Loss: ltr.Softmax, Trees: 120, Rate: 0.05, Leaves: 6, MinRows: 40, L2: 3, RowShare: 0.7, FeatureShare: 0.4,
		Seed: 1,
	}
	contextParams = ltr.Params{
		Loss: ltr.Logistic, Trees: 150, Rate: 0.08, Leaves: 12, MinRows: 100, L2: 10, RowShare: 0.7,
		FeatureShare: 0.4, Seed: 1,
	}
)

// Train fits a model to examples. The same examples give the same model.
func Train(examples []Example) (*Model, error) {
	m := &Model{Version: featureSetVersion}
	headline := headlineParams
	context := contextParams
	headline.Monotone, context.Monotone = getMonotoneConstraints()
	var groups []ltr.Group
	for _, e := range examples {
		groups = append(groups, e.buildHeadlineGroup())
	}
	var err error
	if m.HeadlineTrees, err = ltr.Train(groups, headline); err != nil {
		return nil, fmt.Errorf("train the headline trees: %w", err)
	}
	groups = nil
	for _, e := range examples {
		if ranked := m.RankHeadlines(ExtractFeatures(e.Steps), true); len(ranked) > 0 && !e.OnlyHeadline {
			groups = append(groups, e.buildContextGroup(ranked))
		}
	}
	if m.ContextTrees, err = ltr.Train(groups, context); err != nil {
		return nil, fmt.Errorf("train the context trees: %w", err)
	}
	return m, nil
}

// buildHeadlineGroup labels each candidate. A labeled range covers a whole error report, so
// its lines are graded by how specific they are.
func (e *Example) buildHeadlineGroup() ltr.Group {
	group := ltr.Group{Weight: e.Weight}
	for _, c := range selectCandidates(ExtractFeatures(e.Steps), true) {
		var label float32
		switch l := c.getLine(); {
		case !e.LabeledLines[l.Number] || l.flags.isGeneric() && c.IsGeneric():
		case e.OnlyHeadline || IsPrimaryFailure(c.Finding):
			label = 1
		case l.isLikelyError():
			label = 0.7
		default:
			label = 0.3
		}
		group.Rows = append(group.Rows, buildHeadlineRow(c.features, c.position, c.score).values)
		group.Labels = append(group.Labels, label)
		group.Base = append(group.Base, c.score)
	}
	return group
}

func (e *Example) buildContextGroup(ranked []Candidate) ltr.Group {
	group := ltr.Group{Weight: e.Weight}
	for _, n := range findNeighbors(ranked) {
		prior := computeContextPrior(&n)
		group.Rows = append(group.Rows, buildContextRow(&n, prior).values)
		group.Base = append(group.Base, prior)
		group.Labels = append(group.Labels, float32(boolToInt(e.LabeledLines[n.line.Number])))
	}
	return group
}
