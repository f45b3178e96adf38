package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/eval"
	"example.com/culprit/retrieval/internal/modeldir"
	"example.com/culprit/retrieval/internal/ngram"
	"example.com/culprit/retrieval/internal/rank"
	"example.com/culprit/retrieval/internal/terms"
	"example.com/culprit/retrieval/internal/trainer"
	"example.com/culprit/retrieval/store"
)

// A querySet is a file of training queries from a labelled dataset, with its weight.
type querySet struct {
	dataset, file string
	weight        float64
	// sampleInterval is n to use one query in n.
	sampleInterval uint32
	// rewrite, if not nil, transforms each query. An empty result is skipped.
	rewrite func(retrieval.Query) retrieval.Query
}

// querySets come only from datasets whose licenses allow it. Those most similar to CI
// failures have the highest weights.
var querySets = []querySet{
	{"titanium", "traces.jsonl", 3, 1, nil},
	{"titanium", "queries.jsonl", 1.5, 1, extractErrorLines},
	{"titanium", "queries.jsonl", 0.5, 1, nil},
	{"cockpit", "queries.jsonl", 1, 1, nil},
	{"clippy", "queries.jsonl", 0.3, 3, nil},
	{"scifact", "queries.jsonl", 0.4, 2, nil},
}

const syntheticWeight = 0.3

var errorKeyword = regexp.MustCompile(
	`(?i)error|exception|fail|crash|fatal|panic|cannot|can't|unable|undefined|invalid|not found|warn`)

// extractErrorLines reduces a report to its first lines that have an error keyword.
func extractErrorLines(q retrieval.Query) retrieval.Query {
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(q.Text)), func(line string) bool {
		return len(line) <= 20 || !errorKeyword.MatchString(line)
	})
	return retrieval.Query{Text: strings.Join(lines[:min(len(lines), 4)], ""), Before: q.Before}
}

// A collector turns labelled queries into examples.
type collector struct {
	models     retrieval.Options
	background rank.BackgroundFrequencies
	random     *rand.Rand
	examples   []rank.Example
	// dataset is the most recently opened one.
	dataset dataset
	// calibrationOnly is given to the examples that are added.
	calibrationOnly bool
}

// addQuerySet adds the examples of a query set. It builds the dataset's index in dir if necessary.
func (c *collector) addQuerySet(ctx context.Context, l querySet, sets, dir string) error {
	datasetDirectory := filepath.Join(sets, l.dataset)
	cases, err := eval.ReadBEIR(datasetDirectory, filepath.Join(datasetDirectory, l.file), "train")
	if err != nil {
		return err
	}
	for i := range cases {
		cases[i].ID = l.dataset + "/" + cases[i].ID
		if l.rewrite != nil {
			cases[i].Query = l.rewrite(cases[i].Query)
		}
	}
	cases = slices.DeleteFunc(cases, func(c eval.Case) bool {
		return terms.CombineHashes(terms.Hash(c.ID), 1)%l.sampleInterval != 0
	})
	if c.dataset.name != l.dataset {
		if c.dataset, err = openDataset(ctx, l.dataset, sets, dir, c.models); err != nil {
			return err
		}
	}
	cases = slices.DeleteFunc(cases, func(c eval.Case) bool { return c.Query.Text == "" })
	return c.addCases(ctx, c.dataset.store, cases, l.weight, c.dataset.ngrams)
}

// addCases adds the examples of each case, with and without the transformers. A third use
// the n-gram embedder, if there is one.
func (c *collector) addCases(
	ctx context.Context, st store.Store, cases []eval.Case, weight float64, ngrams *ngram.Model,
) error {
	for _, opts := range []retrieval.Options{c.models, {}} {
		// Examples share one copy of each document.
		docs := map[string]retrieval.Document{}
		plain, err := retrieval.Open(ctx, st, opts)
		opts.Trained = modeldir.Wrap(modeldir.Models{NGrams: ngrams})
		trained, trainedErr := retrieval.Open(ctx, st, opts)
		if err := errors.Join(err, trainedErr); err != nil {
			return err
		}
		for _, testCase := range cases {
			ix := []*retrieval.Index{plain, plain, trained}[c.random.IntN(3)]
			found, err := ix.Internals().FindCandidates(ctx, testCase.Query)
			if err != nil {
				return err
			}
			for _, d := range found.Documents {
				docs[d.ID] = d
			}
			// Some examples omit dates, because docs and many exports have none.
			undated := c.random.IntN(6) == 0
			computeFeatures := func(p *rank.Pool) rank.Table { return p.ComputeFeatures(c.background) }
			for _, e := range trainer.BuildExamples(testCase, found, computeFeatures) {
				e.Weight = weight
				e.CalibrationOnly = c.calibrationOnly
				e.ComputeLogits = trainer.NewLogitFunc(ctx, opts.Reranker, found.Query, docs)
				if undated {
					e.Table = e.Table.ExcludeSignal("age")
				}
				c.examples = append(c.examples, e)
			}
		}
	}
	return nil
}
