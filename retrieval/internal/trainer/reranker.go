package trainer

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"example.com/culprit/retrieval/internal/crossencoder"
	"example.com/culprit/retrieval/model"
)

// FineTuning configures the training of the cross-encoder.
type FineTuning struct {
	Backend crossencoder.Backend
	Options crossencoder.Options
	// Lists are additional training data.
	Lists []crossencoder.List
}

// CheckpointKey returns the inputs that a checkpoint depends on.
func (f FineTuning) CheckpointKey() any {
	var teacher string
	if f.Options.Teacher != nil {
		teacher = f.Options.Teacher.Name()
		f.Options.Teacher = nil
	}
	return []any{f.Options, teacher, f.Backend.Precision, f.Lists}
}

// minRerankerLabels leaves enough held-out labels to fit the weight of the reranker's score.
const minRerankerLabels = 150

// trainReranker sets a cross-encoder in m that is fine-tuned on hard negatives from m's own search.
func (t *trainingState) trainReranker(ctx context.Context, m *candidateModels) error {
	older, newer := splitAt(t.training, 0.7)
	older = slices.Concat(t.hindsight, older)
	lists, err := t.buildPassageLists(ctx, *m, older)
	if err != nil {
		return err
	}
	validation, err := t.buildPassageLists(ctx, *m, newer[:min(len(newer), 100)])
	if err != nil {
		return err
	}
	f := t.FineTuning
	dir := filepath.Join(t.Run.Directory, "fine-tuned")
	// The directory is created atomically, so an existing one is the complete result of a killed run.
	if _, err := os.Stat(dir); err != nil {
		lists = append(lists, f.Lists...)
		if _, err := crossencoder.Train(ctx, f.Backend, lists, validation, f.Options, dir, t.Run); err != nil {
			return err
		}
	}
	converted, err := f.Backend.Store.Get(ctx, model.Spec{
		Source:    dir,
		Role:      model.Reranking,
		Precision: f.Backend.Precision,
	})
	if err != nil {
		return err
	}
	reranker := model.NewReranker(converted, f.Backend.Runtime)
	t.closers = append(t.closers, reranker)
	m.Reranker = dir
	m.reranker = reranker
	m.RerankerLabels = collectIDs(older)
	return nil
}

// buildPassageLists returns the labels' lists with the same passages as in a search.
func (t *trainingState) buildPassageLists(
	ctx context.Context, m candidateModels, labels []Label,
) ([]crossencoder.List, error) {
	found, err := t.mineNegatives(ctx, m, labels)
	var lists []crossencoder.List
	for _, l := range slices.Concat(found...) {
		query, passages := buildPairs(l.query, t.docs, append([]string{l.positiveID}, l.negativeIDs...))
		grades := make([]float32, len(passages))
		grades[0] = 1
		lists = append(lists, crossencoder.List{Query: query, Passages: passages, Grades: grades})
	}
	return lists, err
}
