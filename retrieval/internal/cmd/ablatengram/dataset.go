package main

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/eval"
	"example.com/culprit/retrieval/internal/ngram"
	"example.com/culprit/retrieval/internal/terms"
	"example.com/culprit/retrieval/source/jsonl"
	"example.com/culprit/retrieval/store"
	"example.com/culprit/retrieval/store/local"
)

// A dataset is a BEIR directory, loaded for training and search.
type dataset struct {
	documents []retrieval.Document
	indexByID map[string]int
	// sparse uses each document's index as its ID.
	sparse store.Store
	data   ngram.Data
	// tests are the traces, and the whole reports.
	tests [2][]eval.Case
}

func readDataset(ctx context.Context, dir, split string) (*dataset, error) {
	t := &dataset{indexByID: map[string]int{}, sparse: local.Memory()}
	var records []store.Record
	for d, err := range jsonl.ReadRows(filepath.Join(dir, "corpus.jsonl")) {
		if err != nil {
			return nil, err
		}
		subject := tokenize(d.Title, d.Text)
		records = append(records, store.Record{
			ID: strconv.Itoa(len(t.documents)), Created: d.Created,
			Sparse: map[string][]store.Term{
				terms.Words:   subject.ComputeDocumentVector(terms.Words),
				terms.Phrases: subject.ComputeDocumentVector(terms.Phrases),
			},
		})
		t.indexByID[d.ID] = len(t.documents)
		t.documents = append(t.documents, d)
		t.data.Documents = append(t.data.Documents, ngram.Text{Title: d.Title, Body: d.Text})
	}
	err := t.sparse.Rebuild(ctx, store.Schema{Sparse: terms.ListFields()}, func(s store.Store) error {
		return s.Write(ctx, store.Change{Upsert: records})
	})
	if err != nil {
		return nil, err
	}
	for i, file := range []string{"traces.jsonl", "queries.jsonl"} {
		if t.tests[i], err = eval.ReadBEIR(dir, filepath.Join(dir, file), split); err != nil {
			return nil, err
		}
	}
	return t, t.readPairs(ctx, dir)
}

// readPairs holds out the newest quarter of the train split for validation. The mined
// negatives are the top ten by BM25.
func (t *dataset) readPairs(ctx context.Context, dir string) error {
	cases, err := eval.ReadBEIR(dir, filepath.Join(dir, "queries.jsonl"), "train")
	if err != nil {
		return err
	}
	slices.SortStableFunc(cases, func(a, b eval.Case) int { return a.Query.Before.Compare(b.Query.Before) })
	var pairs []ngram.Pair
	for _, c := range cases {
		if slices.ContainsFunc(t.tests[1], func(test eval.Case) bool { return test.ID == c.ID }) {
			return fmt.Errorf("query %s is in both the training and the test set", c.ID)
		}
		mined, err := t.search(ctx, terms.Words, c.Query, 10)
		if err != nil {
			return err
		}
		mined = slices.DeleteFunc(mined, func(documentIndex int) bool {
			return c.Relevant[t.documents[documentIndex].ID] > 0
		})
		for _, id := range slices.Sorted(maps.Keys(c.Relevant)) {
			pairs = append(pairs, ngram.Pair{Query: toNGramText(c.Query), Document: t.indexByID[id], Mined: mined})
		}
	}
	t.data.Pairs = pairs[:len(pairs)*3/4]
	t.data.Validation = pairs[len(pairs)*3/4:]
	return nil
}

// search returns the indexes of the top documents in a sparse field.
func (t *dataset) search(ctx context.Context, field string, q retrieval.Query, limit int) ([]int, error) {
	vector := tokenize(q.Title, q.Text).ComputeQueryVector(field)
	hits, err := t.sparse.Search(ctx, []store.Query{{Field: field, Terms: vector, Before: q.Before, Limit: limit}})
	if err != nil {
		return nil, err
	}
	indexes := make([]int, len(hits[0]))
	for i, hit := range hits[0] {
		if indexes[i], err = strconv.Atoi(hit.ID); err != nil {
			return nil, err
		}
	}
	return indexes, nil
}

// listDocumentsBeforeTests returns the documents created before the first test query.
func (t *dataset) listDocumentsBeforeTests() (old []ngram.Text) {
	first := slices.MinFunc(t.tests[1], func(a, b eval.Case) int { return a.Query.Before.Compare(b.Query.Before) })
	for i, d := range t.documents {
		if d.Created.Before(first.Query.Before) {
			old = append(old, t.data.Documents[i])
		}
	}
	return old
}

func toNGramText(q retrieval.Query) ngram.Text { return ngram.Text{Title: q.Title, Body: q.Text} }

func tokenize(title, body string) terms.Content {
	return terms.Content{Title: terms.Tokenize(title), Body: terms.Tokenize(body)}
}
