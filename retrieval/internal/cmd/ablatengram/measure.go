package main

import (
	"context"
	"fmt"
	"slices"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/eval"
	"example.com/culprit/retrieval/internal/ngram"
	"example.com/culprit/retrieval/internal/vec"
)

const recallDepth = 50

// A retriever reports whether a relevant document is among its top results for a case.
type retriever func(c eval.Case) bool

// printRecall prints, for each kind of query, the recall of the union of retrievers.
func (t *dataset) printRecall(name string, retrievers ...retriever) {
	fmt.Printf("| %s |", name)
	for _, cases := range t.tests {
		found := 0
		for _, c := range cases {
			if slices.ContainsFunc(retrievers, func(retrieve retriever) bool { return retrieve(c) }) {
				found++
			}
		}
		fmt.Printf(" %.3f |", float64(found)/float64(len(cases)))
	}
	fmt.Println()
}

// newBM25Retriever returns the retriever for a sparse field.
func (t *dataset) newBM25Retriever(ctx context.Context, name string) (retriever, error) {
	found := map[[3]string]bool{}
	key := func(c eval.Case) [3]string { return [3]string{c.ID, c.Query.Title, c.Query.Text} }
	for _, c := range slices.Concat(t.tests[:]...) {
		indexes, err := t.search(ctx, name, c.Query, recallDepth)
		if err != nil {
			return nil, err
		}
		found[key(c)] = slices.ContainsFunc(indexes, func(documentIndex int) bool {
			return c.Relevant[t.documents[documentIndex].ID] > 0
		})
	}
	return func(c eval.Case) bool { return found[key(c)] }, nil
}

// A denseIndex has a dataset's documents as embedded by one model.
type denseIndex struct {
	*dataset
	model   *ngram.Model
	vectors [][]float32
}

func (t *dataset) embedDocuments(model *ngram.Model) denseIndex {
	ix := denseIndex{dataset: t, model: model}
	for _, d := range t.data.Documents {
		ix.vectors = append(ix.vectors, model.EmbedDocument(d)[0])
	}
	return ix
}

// newRetriever returns a retriever that uses the parts from first to last, where 0 is the projection.
func (ix denseIndex) newRetriever(first, last int) retriever {
	from, _ := ix.model.GetPartRange(first)
	_, to := ix.model.GetPartRange(last)
	return func(c eval.Case) bool {
		query := ix.model.EmbedQuery(toNGramText(c.Query))
		score := func(documentIndex int) float32 {
			return vec.Dot(query[from:to], ix.vectors[documentIndex][from:to])
		}
		for id := range c.Relevant {
			documentIndex, ok := ix.indexByID[id]
			if ok && ix.computeRank(c.Query, score, score(documentIndex)) <= recallDepth {
				return true
			}
		}
		return false
	}
}

// computeRank counts the documents that are older than q and score at least threshold.
func (t *dataset) computeRank(q retrieval.Query, score func(documentIndex int) float32, threshold float32) (rank int) {
	for documentIndex, d := range t.documents {
		if d.Created.Before(q.Before) && score(documentIndex) >= threshold {
			rank++
		}
	}
	return rank
}
