package trainer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/internal/crossencoder"
	"example.com/culprit/retrieval/internal/ngram"
)

// planStages reads the index, splits the labels, and returns the stages that have enough
// data. It fails before any expensive work.
func (t *trainingState) planStages(ctx context.Context, m *candidateModels, labels []Label) ([]Stage, error) {
	if err := t.readDocuments(ctx, *m); err != nil {
		return nil, err
	}
	t.labelSplit = newLabelSplit(labels, t.docs, t.Active.TrainedLabels)
	t.usableLabelCount = t.countLabels()
	if unusable := len(labels) - t.countLabels() - len(t.hindsight) - len(t.rejections); unusable > 0 {
		t.Warn(fmt.Sprintf("%d of %d labels are unused: they are repeated or over the limit, or their relevant "+
			"documents are missing from the index or newer than the query", unusable, len(labels)))
	}
	var stages []Stage
	var unmet []error
	for _, stage := range []Stage{Ranker, Embedder, Reranker} {
		if t.OnlyStage != "" && t.OnlyStage != stage {
			continue
		}
		if err := t.checkPrerequisites(ctx, stage); err != nil {
			unmet = append(unmet, fmt.Errorf("cannot train the %s: %w", stage, err))
		} else {
			stages = append(stages, stage)
		}
	}
	if len(stages) == 0 {
		return nil, errors.Join(unmet...)
	}
	for _, unmetErr := range unmet {
		t.Warn(unmetErr.Error())
	}
	if err := t.Run.Start(t.buildCheckpointKey()...); err != nil {
		return nil, err
	}
	if t.countLabels() < MinLabels {
		t.Warn("too few labels for validation; using the titles of the newest issues as queries instead")
		return stages, t.generateTitleQueries(ctx, m)
	}
	if t.OnlyStage == "" && !t.PrivateLabels && len(t.listMissingDuplicates()) > 0 {
		stages = slices.Insert(stages, 0, addDuplicatesStage)
	}
	// The active models are evaluated like the candidates: on an unquantized snapshot that
	// has their vectors, even if the index has lost them.
	return stages, m.copyIndex(ctx)
}

func (t *trainingState) readDocuments(ctx context.Context, m candidateModels) error {
	ix, err := m.openIndex(ctx)
	if err != nil {
		return err
	}
	t.docs = map[string]retrieval.Document{}
	return ix.ForEachDocument(ctx, func(d retrieval.Document) { t.docs[d.ID] = d })
}

// checkPrerequisites returns the reason that stage cannot be trained, or nil.
func (t *trainingState) checkPrerequisites(ctx context.Context, stage Stage) error {
	requiredCount := map[Stage]int{Ranker: MinLabels, Reranker: minRerankerLabels}[stage]
	switch {
	case stage == Reranker && t.FineTuning == nil:
		return errors.New("fine-tuning requires a build with ONNX Runtime and an active cross-encoder")
	case t.countLabels() < requiredCount && (stage != Reranker || len(t.FineTuning.Lists) == 0):
		return fmt.Errorf("got %d labelled queries, expected at least %d", t.countLabels(), requiredCount)
	case stage == Embedder && len(t.docs) < 2*ngram.MinDocuments:
		return fmt.Errorf("got %d documents, expected at least %d", len(t.docs), 2*ngram.MinDocuments)
	case stage == Reranker:
		return crossencoder.CheckPrerequisites(ctx, t.FineTuning.Backend, t.FineTuning.Options)
	}
	return nil
}

// buildCheckpointKey returns all inputs that a checkpoint depends on.
func (t *trainingState) buildCheckpointKey() []any {
	identity := []any{t.OnlyStage, t.Loss, ngram.DefaultMembers()}
	if t.FineTuning != nil {
		identity = append(identity, t.FineTuning.CheckpointKey())
	}
	for _, l := range slices.Concat(t.training, t.validation, t.hindsight) {
		identity = append(identity, l.ID, l.Query.Title, l.Query.Text, l.Relevant)
	}
	for _, id := range slices.Sorted(maps.Keys(t.docs)) {
		identity = append(identity, id, ToNGramText(t.docs[id]))
	}
	return identity
}
