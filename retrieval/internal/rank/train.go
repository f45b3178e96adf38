package rank

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"example.com/culprit/internal/ltr"
	"example.com/culprit/retrieval/internal/terms"
)

// An Example is one query's labelled candidates. One without a relevant candidate trains only the calibrator.
type Example struct {
	// Query identifies the query. Examples of one query are kept in the same fold.
	Query string
	Table Table
	// IDs, Originals and Labels are those of the table's rows.
	IDs, Originals []string
	Labels         []float32
	Weight         float64
	// CalibrationOnly excludes the example from the training of the ranker.
	CalibrationOnly bool
	// ComputeLogits, unless nil, runs the cross-encoder on some candidates.
	ComputeLogits func(ids []string) ([]float32, error)
}

// A rankedExample is an example ranked by a model that was not trained on it.
type rankedExample struct {
	Example
	ranking Ranking
}

func (e Example) rankWith(m *Model) rankedExample {
	return rankedExample{e, m.Rank(e.Table).MergeDuplicates(func(row int) string { return e.Originals[row] })}
}

// buildGroup returns the labels and base scores of the candidates in ranking, without
// features. It also reports whether the group can train a ranker.
func (t rankedExample) buildGroup(ranking Ranking) (g ltr.Group, isUsable bool) {
	g.Weight = t.Weight
	for _, c := range ranking {
		g.Labels = append(g.Labels, t.Labels[c.Row])
		g.Base = append(g.Base, c.Score)
	}
	return g, !t.CalibrationOnly && slices.ContainsFunc(g.Labels, isRelevant)
}

// foldCount is the number of cross-validation folds. The later stages are trained on
// out-of-fold scores, which are distributed like those of new queries.
const foldCount = 3

// A fitConfig has the initial model and the hyperparameters of each stage.
type fitConfig struct {
	// initial has no trees and no network when fitting from scratch.
	initial                     Model
	ranker, refiner, calibrator ltr.Params
	network                     TrainParams
	// isAdaptation is true if all examples are from one project.
	isAdaptation bool
	// hasOtherReranker is true if the initial refiner was fitted to a different cross-encoder.
	hasOtherReranker bool
}

// Fit returns a model whose ranker minimises the given loss.
func Fit(examples []Example, loss ltr.Loss, background BackgroundFrequencies) (*Model, error) {
	return fitConfig{
		initial: Model{Format: modelFormat, Terms: terms.Version, Background: background},
		ranker:  GetRankerParams(loss),
		refiner: ltr.Params{Loss: ltr.Softmax, Trees: 30, Rate: 0.1, Leaves: 4, MinRows: 100, L2: 20},
		calibrator: ltr.Params{
			Loss:         ltr.Logistic,
			Trees:        400,
			Rate:         0.03,
			Leaves:       6,
			MinRows:      40,
			L2:           5,
			FeatureShare: 0.3,
		},
		network: DefaultTrainParams,
	}.fit(examples)
}

// Adapt returns the built-in model fitted further to one project's examples, which are too
// few to train a calibrated model from scratch. reranker is the name of the cross-encoder,
// or "" for the built-in model's.
func Adapt(examples []Example, loss ltr.Loss, reranker string, seed uint64) (*Model, error) {
	defaultModel, err := LoadDefault()
	if err != nil {
		return nil, err
	}
	r := fitConfig{
		initial:      *defaultModel,
		isAdaptation: true,
		ranker: ltr.Params{
			Loss:         loss,
			Trees:        50,
			Rate:         0.05,
			Leaves:       8,
			MinRows:      50,
			L2:           20,
			FeatureShare: 0.25,
			Seed:         seed,
		},
		refiner: ltr.Params{Loss: ltr.Softmax, Trees: 20, Rate: 0.1, Leaves: 3, MinRows: 50, L2: 20},
		calibrator: ltr.Params{
			Loss:         ltr.Logistic,
			Trees:        60,
			Rate:         0.03,
			Leaves:       4,
			MinRows:      40,
			L2:           20,
			FeatureShare: 0.3,
			Seed:         seed,
		},
		network: TrainParams{Steps: min(500, 50+len(examples)/12), LearningRate: 0.002, Seed: seed},
	}
	r.initial.Format = modelFormat
	if reranker != "" && reranker != defaultModel.Reranker {
		r.initial.Reranker = reranker
		r.hasOtherReranker = true
		r.refiner.Trees = 60
	}
	return r.fit(examples)
}

func (r fitConfig) fit(examples []Example) (*Model, error) {
	var rankedExamples []rankedExample
	for fold := range uint32(foldCount) {
		trained, heldOut := SplitFold(examples, fold)
		m, err := r.fitFirstStage(trained)
		if err != nil {
			return nil, err
		}
		for _, e := range heldOut {
			rankedExamples = append(rankedExamples, e.rankWith(m))
		}
	}
	m, err := r.fitFirstStage(examples)
	if err != nil {
		return nil, err
	}
	if r.isAdaptation {
		m.Residual = fitResidualModel(rankedExamples, r.network.Seed)
	}
	if m.Residual != nil {
		for i, t := range rankedExamples {
			rankedExamples[i].ranking = m.Residual.rerank(t.Table, t.ranking)
		}
	}
	if m.Refiner, err = r.fitRefiner(rankedExamples); err != nil {
		return nil, fmt.Errorf("fit the refiner: %w", err)
	}
	if m.Calibrator, err = r.fitCalibrator(rankedExamples); err != nil {
		return nil, fmt.Errorf("fit the calibration: %w", err)
	}
	if r.isAdaptation {
		m.TunedThreshold = r.findConfidenceThreshold(m, rankedExamples)
	}
	return m, nil
}

func (r fitConfig) fitFirstStage(examples []Example) (_ *Model, err error) {
	m := r.initial
	groups := BuildRankerGroups(examples, r.ranker.Loss)
	if m.Ranker, err = rankerFeatures.fit(groups, r.ranker, r.initial.Ranker); err != nil {
		return nil, err
	}
	m.Network = FitNetwork(BuildRankerGroups(examples, ltr.Softmax), r.network, r.initial.Network)
	return &m, nil
}

// SplitFold splits examples by query into the given fold and the others.
func SplitFold(examples []Example, fold uint32) (others, inFold []Example) {
	for _, e := range examples {
		if terms.Hash(e.Query)%foldCount == fold {
			inFold = append(inFold, e)
		} else {
			others = append(others, e)
		}
	}
	return others, inFold
}

// FitRanker fits the first stage's trees alone.
func FitRanker(examples []Example, loss ltr.Loss) (Trees, error) {
	return rankerFeatures.fit(BuildRankerGroups(examples, loss), GetRankerParams(loss), Trees{})
}

// GetRankerParams returns the settings of the first stage's trees.
func GetRankerParams(loss ltr.Loss) ltr.Params {
	return ltr.Params{
		Loss: loss, Trees: 200, Rate: 0.07, Leaves: 8, MinRows: 50, L2: 10, FeatureShare: 0.25,
		Monotone: rankerFeatures.listConstraints(),
	}
}

// BuildRankerGroups returns the training data of the first stage. For the pointwise loss
// it subsamples the irrelevant candidates, to reduce the class imbalance.
func BuildRankerGroups(examples []Example, loss ltr.Loss) []ltr.Group {
	const negativeSampleRate = 0.25
	random := rand.New(rand.NewPCG(1, 1))
	names := rankerFeatures.listNames()
	var groups []ltr.Group
	for _, e := range examples {
		if e.CalibrationOnly || !slices.ContainsFunc(e.Labels, isRelevant) {
			continue
		}
		g := ltr.Group{Weight: e.Weight}
		for i, row := range e.Table.Select(names) {
			if loss != ltr.Logistic || isRelevant(e.Labels[i]) || random.Float64() < negativeSampleRate {
				g.Rows = append(g.Rows, row)
				g.Labels = append(g.Labels, e.Labels[i])
			}
		}
		groups = append(groups, g)
	}
	return groups
}

func isRelevant(label float32) bool { return label > 0 }

func (r fitConfig) fitRefiner(rankedExamples []rankedExample) (Trees, error) {
	var groups []ltr.Group
	for _, e := range rankedExamples {
		head := e.ranking.SelectForReranking()
		g, isUsable := e.buildGroup(head)
		if !isUsable || e.ComputeLogits == nil {
			continue
		}
		var ids []string
		for _, c := range head {
			ids = append(ids, e.IDs[c.Row])
		}
		logits, err := e.ComputeLogits(ids)
		if err != nil {
			return Trees{}, err
		}
		g.Rows = head.withLogits(e.Table, logits).Select(refinerFeatures.listNames())
		groups = append(groups, g)
	}
	switch {
	case len(groups) == 0 && r.initial.Refiner.Model != nil:
		return r.initial.Refiner, nil // no example had candidates to rerank
	case r.hasOtherReranker:
		return refinerFeatures.fit(groups, r.refiner, Trees{})
	}
	return refinerFeatures.fit(groups, r.refiner, r.initial.Refiner)
}
