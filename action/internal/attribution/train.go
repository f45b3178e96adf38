package attribution

import (
	"slices"

	"example.com/culprit/analyzer"
	"example.com/culprit/internal/ltr"
)

// An Example is a failure with its known cause.
type Example struct {
	Change  *Change
	Failure *analyzer.Failure
	// File is empty if the cause is outside the diff.
	File string
	Line int
}

// Train fits a model. It skips an example whose cause is no candidate.
func Train(examples []Example) (*Model, error) {
	var groups []ltr.Group
	for _, example := range examples {
		if group := example.toGroup(); slices.Contains(group.Labels, 1) {
			groups = append(groups, group)
		}
	}
	// Evidence may only raise a score, which keeps a small training set from teaching accidents.
	monotone := make([]int8, featureCount)
	for f := nearFirstLocation; f <= editedValueInOutput; f++ {
		monotone[f] = 1
	}
	trees, err := ltr.Train(groups, ltr.Params{
		Loss:         ltr.Softmax,
		Trees:        120,
		Rate:         0.05,
		Leaves:       6,
		MinRows:      40,
		L2:           10,
		RowShare:     0.7,
		FeatureShare: 0.5,
		Monotone:     monotone,
	})
	return &Model{trees: trees}, err
}

func (e Example) toGroup() ltr.Group {
	var group ltr.Group
	candidates := e.Change.candidates
	if len(candidates) == 0 {
		return group
	}
	for i, features := range e.Change.computeRows(e.Change.newQuery(e.Failure)) {
		isCause := e.File == ""
		if i < len(candidates) {
			isCause = candidates[i].file.Path == e.File && getDistance(candidates[i].line, e.Line) <= 1
		}
		group.Rows = append(group.Rows, features[:])
		group.Labels = append(group.Labels, toFloat(isCause))
		group.Base = append(group.Base, features.computePriorScore())
	}
	return group
}
