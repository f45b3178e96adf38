package trainer

import (
	"context"
	"slices"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/internal/rank"
	"example.com/culprit/retrieval/internal/terms"
)

// fitRanker sets a ranker in m that is fitted to its other models.
func (t *trainingState) fitRanker(ctx context.Context, m *candidateModels) error {
	defaultModel, err := rank.LoadDefault()
	if err != nil {
		return err
	}
	// With an explicit ranker, the index computes the extra features that an adapted one uses.
	m.Ranker = defaultModel
	ix, err := m.openIndex(ctx)
	if err != nil {
		return err
	}
	labels := slices.Concat(t.training, t.rejections)
	const task = "retrieving candidates"
	examples, err := mapLabels(ctx, t.Run, task, labels, func(l Label) (examples []rank.Example, _ error) {
		for _, q := range l.listQueryVariants() {
			found, err := ix.Internals().FindCandidates(ctx, q)
			if err != nil {
				return nil, err
			}
			examples = append(examples, t.buildRankerExamples(ctx, m, l, found, defaultModel)...)
		}
		return examples, nil
	})
	if err != nil {
		return err
	}
	var reranker string
	if m.reranker != nil {
		reranker = m.reranker.Name()
	}
	t.Run.ReportProgress("fitting the ranker", 0, 1)
	m.Ranker, err = rank.Adapt(slices.Concat(examples...), t.Loss, reranker, t.Run.Seed)
	if err == nil && m.embedder != nil {
		m.Ranker.Embedder = m.embedder.Name()
	}
	return err
}

func (t *trainingState) buildRankerExamples(
	ctx context.Context, m *candidateModels, l Label, found *retrieval.Candidates, defaultModel *rank.Model,
) []rank.Example {
	examples := BuildExamples(l.Case, found, func(p *rank.Pool) rank.Table {
		t := defaultModel.ComputeFeatures(p)
		p.AddCandidateSetFeatures(t)
		return t
	})
	if l.Rejected != "" {
		// Any other candidate may be relevant, so the example is valid only if the rejected one ranks first.
		if r := defaultModel.Rank(examples[0].Table); len(r) == 0 || found.Originals[r[0].Row].ID != l.Rejected {
			return nil
		}
		return examples[:1]
	}
	for i := range examples {
		e := &examples[i]
		// A model overfits the labels that it was trained on.
		if !slices.Contains(m.RerankerLabels, l.ID) {
			e.ComputeLogits = NewLogitFunc(ctx, m.reranker, found.Query, t.docs)
		}
		if slices.Contains(m.NGramsLabels, l.ID) {
			e.Table = e.Table.ExcludeSignal(rank.NGrams)
		}
		// Some searches will have no transformer.
		if terms.Hash("plain "+l.ID)%8 == 0 {
			e.Table = e.Table.ExcludeSignal(rank.Dense)
		}
	}
	return examples
}
