package ltr

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// A Group is the rows that compete for one query.
type Group struct {
	Rows   [][]float32
	Labels []float32
	// Weight scales the group's loss. Zero means 1.
	Weight float64
	// Base, if set, holds the scores that the trees should correct, one a row.
	Base []float64
}

// Params are the training hyperparameters. Each zero value selects the default.
type Params struct {
	// Loss defaults to LambdaMART.
	Loss Loss
	// Trees defaults to 100, and Rate, which shrinks each tree, to 0.1.
	Trees int
	Rate  float64
	// Leaves bounds each tree, and defaults to 31. Depth defaults to no bound.
	Leaves, Depth int
	// MinRows is the fewest rows in a leaf, and defaults to 20.
	MinRows int
	// L2 is the regularization of leaf values.
	L2 float64
	// RowShare and FeatureShare are the fractions sampled for each tree, and default to 1.
	// Rows are sampled by group.
	RowShare, FeatureShare float64
	// Monotone has a constraint for each feature: 1 for increasing, -1 for decreasing, and 0 for unconstrained.
	Monotone []int8
	// Seed determines the sampling: the same groups and Params give the same model.
	Seed uint64
	// From, unless nil, is a model to add the trees to. It is left unchanged.
	From *Model
}

func (p Params) withDefaults() Params {
	p.Trees = cmp.Or(p.Trees, 100)
	p.Rate = cmp.Or(p.Rate, 0.1)
	p.Leaves = cmp.Or(p.Leaves, 31)
	p.MinRows = cmp.Or(p.MinRows, 20)
	p.RowShare = cmp.Or(p.RowShare, 1)
	p.FeatureShare = cmp.Or(p.FeatureShare, 1)
	return p
}

// Train fits a model to groups.
func Train(groups []Group, params Params) (*Model, error) {
	rows, err := collectRows(groups)
	if err != nil {
		return nil, err
	}
	m := &Model{features: len(rows[0])}
	if from := params.From; from != nil {
		if from.features != m.features {
			return nil, fmt.Errorf("rows have %d features, expected %d as in Params.From", m.features, from.features)
		}
		m.bias = from.bias
		m.roots = slices.Clone(from.roots)
		m.nodes = slices.Clone(from.nodes)
	}
	g := &treeBuilder{Params: params.withDefaults(), rowDerivatives: make([]derivatives, len(rows))}
	for feature := range m.features {
		g.columns = append(g.columns, newBinnedColumn(rows, feature))
	}
	scores := m.computeInitialScores(groups, g.Loss)
	random := rand.New(rand.NewPCG(g.Seed, 0))
	var sampledRows []int32
	for range g.Trees {
		sampledRows = g.sampleGroups(sampledRows[:0], groups, scores, random)
		g.features = random.Perm(m.features)[:int(math.Ceil(min(g.FeatureShare, 1)*float64(m.features)))]
		slices.Sort(g.features)
		g.growTree(m, sampledRows)
		for i, row := range rows {
			scores[i] += m.scoreTree(m.roots[len(m.roots)-1], row)
		}
	}
	return m, nil
}

// sampleGroups samples the groups for one tree, computes their derivatives, and appends
// their rows to sampledRows.
func (g *treeBuilder) sampleGroups(sampledRows []int32, groups []Group, scores []float64, random *rand.Rand) []int32 {
	end := 0
	for _, group := range groups {
		start := end
		end += len(group.Rows)
		if random.Float64() >= g.RowShare {
			continue
		}
		g.Loss.computeDerivatives(scores[start:end], group.Labels, g.rowDerivatives[start:end])
		weight := cmp.Or(group.Weight, 1)
		for i := start; i < end; i++ {
			g.rowDerivatives[i].gradient *= weight
			g.rowDerivatives[i].hessian *= weight
			sampledRows = append(sampledRows, int32(i))
		}
	}
	return sampledRows
}

// computeInitialScores returns each row's score before the first new tree. A new logistic
// model with no base scores starts from the odds of the labels.
func (m *Model) computeInitialScores(groups []Group, loss Loss) []float64 {
	hasBaseScores := slices.ContainsFunc(groups, func(g Group) bool { return g.Base != nil })
	if loss == Logistic && len(m.roots) == 0 && !hasBaseScores {
		positiveWeight := 0.5
		negativeWeight := 0.5
		for _, group := range groups {
			for _, label := range group.Labels {
				positiveWeight += cmp.Or(group.Weight, 1) * float64(label)
				negativeWeight += cmp.Or(group.Weight, 1) * float64(1-label)
			}
		}
		m.bias = float32(math.Log(positiveWeight / negativeWeight))
	}
	var scores []float64
	for _, group := range groups {
		for i, row := range group.Rows {
			scores = append(scores, m.Score(row))
			if group.Base != nil {
				scores[len(scores)-1] += group.Base[i]
			}
		}
	}
	return scores
}

func collectRows(groups []Group) ([][]float32, error) {
	var rows [][]float32
	for i, group := range groups {
		if len(group.Labels) != len(group.Rows) || group.Base != nil && len(group.Base) != len(group.Rows) {
			return nil, fmt.Errorf("group %d has %d rows, %d labels and %d base scores",
				i, len(group.Rows), len(group.Labels), len(group.Base))
		}
		rows = append(rows, group.Rows...)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("none of the %d training groups has a row", len(groups))
	}
	for _, row := range rows {
		if len(row) != len(rows[0]) {
			return nil, fmt.Errorf("row has %d features, expected %d", len(row), len(rows[0]))
		}
	}
	return rows, nil
}
