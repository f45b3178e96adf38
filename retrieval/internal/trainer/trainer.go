// Package trainer fits the stages of a search to one project's labels, and evaluates them
// against the active models.
package trainer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"example.com/culprit/analyzer/redact"
	"example.com/culprit/internal/ltr"
	"example.com/culprit/internal/parallel"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/internal/modeldir"
	"example.com/culprit/retrieval/internal/ngram"
	"example.com/culprit/retrieval/internal/trainrun"
	"example.com/culprit/retrieval/store"
)

// A Stage is a model that can be trained.
type Stage string

// The stages, cheapest first.
const (
	Ranker   Stage = "ranker"
	Embedder Stage = "embedder"
	Reranker Stage = "reranker"
	// addDuplicatesStage trains no model. It adds the labelled reports to the index.
	addDuplicatesStage Stage = "labels"
)

// Options configure [Train].
type Options struct {
	// OnlyStage is the stage to train. If empty, each stage with enough data is trained.
	OnlyStage Stage
	// Loss is that of the ranker's trees.
	Loss ltr.Loss
	// Active are the currently installed models.
	Active modeldir.Models
	// Embedder and Reranker are the transformers in use. Either may be nil.
	Embedder retrieval.Embedder
	Reranker retrieval.Reranker
	// Redactor masks secrets in the labels. Nil applies the built-in rules only.
	Redactor *redact.Redactor
	// FineTuning is nil when the cross-encoder cannot be trained.
	FineTuning *FineTuning
	// PrivateLabels keeps the labelled reports out of the index.
	PrivateLabels bool
	// Run must have a Directory. The caller finishes it after installing the models.
	Run *trainrun.Run
	// Warn receives the reason for each skipped stage.
	Warn func(message string)
}

// An Outcome is the result of [Train].
type Outcome struct {
	// LabelCount is the number of usable labels, of which ValidationCount were held out.
	LabelCount      int
	ValidationCount int
	// Scores has the score of the active models, followed by that of each stage.
	Scores []Score
	// BestStage is the name of the score of Models, or "" if no stage improved on the active models.
	BestStage string
	Models    modeldir.Models
	// Duplicates are to be added to the index along with the models.
	Duplicates retrieval.Documents
}

// A trainingState is the state of one call of [Train].
type trainingState struct {
	Options
	labelSplit
	// usableLabelCount counts the given labels, even if title queries replace them.
	usableLabelCount int
	docs             map[string]retrieval.Document
	// rankerDuration is the time that the last ranker took to fit and evaluate.
	rankerDuration time.Duration
	closers        []io.Closer
}

// candidateModels is a set of models under evaluation, with an index that has their vectors.
type candidateModels struct {
	modeldir.Models
	embedder retrieval.Embedder
	reranker retrieval.Reranker
	redactor *redact.Redactor
	store    store.Store
	// duplicates are in that index, but not yet in the project's.
	duplicates retrieval.Documents
}

func (m candidateModels) openIndex(ctx context.Context) (*retrieval.Index, error) {
	return retrieval.Open(ctx, m.store, retrieval.Options{
		Embedder: m.embedder,
		Reranker: m.reranker,
		Trained:  modeldir.Wrap(m.Models),
		Redactor: m.redactor,
	})
}

// copyIndex replaces the store with an in-memory copy that has the vectors of m.NGrams.
func (m *candidateModels) copyIndex(ctx context.Context) error {
	ix, err := m.openIndex(ctx)
	if err != nil {
		return err
	}
	m.store, err = ix.Internals().CopyToMemory(ctx)
	return err
}

// Train trains each stage on top of the best models so far. It does not write to st.
func Train(ctx context.Context, st store.Store, labels []Label, opts Options) (*Outcome, error) {
	best := candidateModels{
		Models:   opts.Active,
		embedder: opts.Embedder,
		reranker: opts.Reranker,
		redactor: opts.Redactor,
		store:    st,
	}
	t := &trainingState{Options: opts}
	defer func() {
		for _, model := range t.closers {
			model.Close()
		}
	}()
	stages, err := t.planStages(ctx, &best, labels)
	if err != nil {
		return nil, err
	}
	baseline, err := t.evaluate(ctx, "in use", best)
	if err != nil {
		return nil, err
	}
	outcome := &Outcome{LabelCount: t.usableLabelCount, ValidationCount: len(t.validation), Scores: []Score{baseline}}
	bestScore := baseline
	for _, stage := range stages {
		next, score, err := t.trainStage(ctx, stage, best)
		if (errors.Is(err, errBudgetExhausted) || errors.Is(err, ngram.ErrTooFewDocuments)) && t.OnlyStage == "" {
			t.Warn(fmt.Sprintf("skipping the %s: %v", stage, err))
			continue
		} else if err != nil {
			return nil, fmt.Errorf("train the %s: %w", stage, err)
		}
		score.computeGainInterval(baseline, t.Run.Seed)
		outcome.Scores = append(outcome.Scores, score)
		if t.isNewBest(stage, score, bestScore) {
			best = next
			bestScore = score
			if score.isSignificantlyBetter(baseline) {
				outcome.BestStage = score.Name
				outcome.Models = next.Models
				outcome.Duplicates = next.duplicates
			}
		}
	}
	return outcome, t.recordRecall(outcome.Scores)
}

// isNewBest reports whether a stage's models replace the best so far.
func (t *trainingState) isNewBest(stage Stage, score, bestScore Score) bool {
	score.computeGainInterval(bestScore, t.Run.Seed)
	switch stage {
	case Reranker:
		// A reranker adds 90 MB to every run's download, so its gain must be statistically significant.
		return score.GainLow > 0
	case Embedder:
		// An embedder's gain is usually too small to be significant on a few hundred
		// labels, so it is kept unless it is significantly worse.
		return score.GainHigh > 0
	default:
		return score.MRR > bestScore.MRR
	}
}

var errBudgetExhausted = errors.New("time budget is exhausted")

// trainStage trains one stage. Every other model changes the ranker's features, so the
// ranker is always fitted again.
func (t *trainingState) trainStage(
	ctx context.Context, stage Stage, m candidateModels,
) (_ candidateModels, _ Score, err error) {
	switch stage {
	case addDuplicatesStage:
		m.duplicates = t.listMissingDuplicates()
		err = t.addDocuments(ctx, &m, m.duplicates)
	case Embedder:
		err = t.runWithBudget(0.25, func() error { return t.trainEmbedder(ctx, &m) })
	case Reranker:
		err = t.runWithBudget(1, func() error { return t.trainReranker(ctx, &m) })
	}
	start := time.Now()
	if err == nil && len(t.training) > 0 && stage != addDuplicatesStage {
		err = t.fitRanker(ctx, &m)
	}
	if err != nil {
		return m, Score{}, err
	}
	score, err := t.evaluate(ctx, string(stage), m)
	t.rankerDuration = time.Since(start)
	return m, score, err
}

// runWithBudget gives work a fraction of the remaining time, after a reserve to fit and
// evaluate the ranker. An explicitly requested stage gets all of it.
func (t *trainingState) runWithBudget(fraction float64, work func() error) error {
	deadline := t.Run.Deadline
	if deadline.IsZero() {
		return work()
	}
	defer func() { t.Run.Deadline = deadline }()
	remaining := time.Until(deadline) - t.rankerDuration*3/2
	if remaining <= 0 {
		return errBudgetExhausted
	}
	if t.OnlyStage == "" {
		remaining = time.Duration(fraction * float64(remaining))
	}
	t.Run.Deadline = time.Now().Add(remaining)
	return work()
}

func (t *trainingState) recordRecall(scores []Score) (err error) {
	for _, s := range scores {
		for k, recall := range s.recall {
			err = errors.Join(err, t.Run.Record("recall of the held-back labels, by K", s.Name, k+1, recall))
		}
	}
	return err
}

// mapLabels returns the result of do for each label. It uses every core, and reports progress.
func mapLabels[R any](
	ctx context.Context, r *trainrun.Run, task string, labels []Label, do func(Label) (R, error),
) ([]R, error) {
	var results []R
	err := parallel.InOrder(ctx, slices.All(labels),
		func(_ context.Context, _ int, l Label) (R, error) { return do(l) },
		func(i int, _ Label, result R) error {
			results = append(results, result)
			r.ReportProgress(task, i+1, len(labels))
			return nil
		})
	return results, err
}
