package trainer

import (
	"context"

	"example.com/culprit/retrieval"
)

// A candidateList is a query with its relevant document and the irrelevant ones that a search returns.
type candidateList struct {
	query      retrieval.Query
	positiveID string
	// negativeIDs are best first.
	negativeIDs []string
}

// maxNegatives limits the irrelevant documents of a list.
const maxNegatives = 19

// mineNegatives returns a list for each query variant of each label.
func (t *trainingState) mineNegatives(
	ctx context.Context, m candidateModels, labels []Label,
) ([][]candidateList, error) {
	m.reranker = nil
	ix, err := m.openIndex(ctx)
	if err != nil {
		return nil, err
	}
	return mapLabels(ctx, t.Run, "finding negatives", labels, func(label Label) (lists []candidateList, _ error) {
		relevant, _ := label.findBestRelevant(t.docs)
		for _, q := range label.listQueryVariants() {
			matches, err := ix.Search(ctx, q, maxNegatives+len(label.Relevant))
			if err != nil {
				return nil, err
			}
			l := candidateList{query: ix.Internals().NormalizeQuery(q), positiveID: relevant.ID}
			for _, match := range matches {
				if label.Relevant[match.ID] == 0 && len(l.negativeIDs) < maxNegatives {
					l.negativeIDs = append(l.negativeIDs, match.ID)
				}
			}
			lists = append(lists, l)
		}
		return lists, nil
	})
}
