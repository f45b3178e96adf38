package main

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/internal/modeldir"
	"example.com/culprit/retrieval/internal/ngram"
	"example.com/culprit/retrieval/internal/trainer"
	"example.com/culprit/retrieval/internal/trainrun"
	"example.com/culprit/retrieval/source/jsonl"
	"example.com/culprit/retrieval/store"
	"example.com/culprit/retrieval/store/local"
)

// A dataset is a corpus indexed in memory, with an n-gram embedder trained on it without labels.
type dataset struct {
	name   string
	store  store.Store
	ngrams *ngram.Model
}

// openDataset caches the index and the embedder in work, and builds them if necessary.
func openDataset(ctx context.Context, name, sets, work string, models retrieval.Options) (dataset, error) {
	s := dataset{name: name}
	corpus, err := jsonl.New(filepath.Join(sets, name, "corpus.jsonl"))
	if err != nil {
		return s, err
	}
	saved, err := local.Edit(ctx, filepath.Join(work, name), func() { log.Print("waiting for the index of ", name) })
	if err != nil {
		return s, err
	}
	defer saved.Close()
	ix, err := buildIndex(ctx, saved, models, corpus)
	if err != nil {
		return s, err
	}
	path := filepath.Join(work, name+".ngrams")
	s.ngrams, err = ngram.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		s.ngrams, err = trainNGrams(ctx, ix, path)
	}
	if err != nil {
		return s, err
	}
	ix, err = retrieval.Open(ctx, saved, retrieval.Options{Trained: modeldir.Wrap(modeldir.Models{NGrams: s.ngrams})})
	if err != nil {
		return s, err
	}
	s.store, err = ix.Internals().CopyToMemory(ctx)
	return s, err
}

func buildIndex(
	ctx context.Context, st store.Store, models retrieval.Options, source retrieval.Source,
) (*retrieval.Index, error) {
	ix, err := retrieval.Open(ctx, st, models)
	if err == nil {
		_, err = ix.Update(ctx, source)
	}
	return ix, err
}

func trainNGrams(ctx context.Context, ix *retrieval.Index, path string) (*ngram.Model, error) {
	var docs []retrieval.Document
	if err := ix.ForEachDocument(ctx, func(d retrieval.Document) { docs = append(docs, d) }); err != nil {
		return nil, err
	}
	slices.SortFunc(docs, func(a, b retrieval.Document) int { return strings.Compare(a.ID, b.ID) })
	var data ngram.Data
	for _, d := range docs {
		data.Documents = append(data.Documents, trainer.ToNGramText(d))
	}
	model, err := ngram.Train(ctx, data, ngram.Options{}, &trainrun.Run{Seed: 1})
	if err != nil {
		return nil, err
	}
	var stored bytes.Buffer
	return model, errors.Join(model.Write(&stored), os.WriteFile(path, stored.Bytes(), 0o666))
}
