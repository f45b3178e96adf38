// Command fitranker trains the built-in ranker and its calibration. It requires the build
// with ONNX Runtime; run it with make ranker.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"example.com/culprit/internal/ltr"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/internal/rank"
	"example.com/culprit/retrieval/model"
	"example.com/culprit/retrieval/model/ort"
	"example.com/culprit/retrieval/source/jsonl"
	"example.com/culprit/retrieval/store/local"
)

var (
	datasetsDirectory = flag.String("sets", "", "`directory` of the BEIR sets")
	logsDirectory     = flag.String("logs", "", "`directory` of the sets of CI logs")
	workDirectory     = flag.String("work", "", "`directory` that keeps the indexes and the models' outputs "+
		"between runs")
	compare    = flag.Bool("compare", false, "also compare the losses")
	outputPath = flag.String("out", "retrieval/internal/rank/default.json.gz", "`file` to write the model to")
)

func main() {
	flag.Parse()
	if *datasetsDirectory == "" || *logsDirectory == "" || *workDirectory == "" {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) (err error) {
	if err := os.MkdirAll(*workDirectory, 0o777); err != nil {
		return err
	}
	cachePath := filepath.Join(*workDirectory, "outputs.gob")
	outputs, err := readCache(cachePath)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, outputs.write(cachePath)) }()
	models, err := openModels(ctx, outputs)
	if err != nil {
		return err
	}
	c, err := collectExamples(ctx, models)
	if err != nil {
		return err
	}
	log.Printf("fitting to %d examples", len(c.examples))
	m, err := rank.Fit(c.examples, ltr.LambdaMART, c.background)
	if err != nil {
		return err
	}
	m.Embedder = models.Embedder.Name()
	m.Reranker = models.Reranker.Name()
	var buf bytes.Buffer
	if err := m.Write(&buf); err != nil {
		return err
	}
	if err := os.WriteFile(*outputPath, buf.Bytes(), 0o666); err != nil || !*compare {
		return err
	}
	log.Print("comparing the losses")
	return compareLosses(c.examples, *workDirectory)
}

func openModels(ctx context.Context, outputs outputCache) (retrieval.Options, error) {
	runtime, err := ort.Open(ort.CPU)
	if err != nil {
		return retrieval.Options{}, err
	}
	store := model.UserStore()
	store.Installed = runtime.Models
	embedder, embedderErr := store.Get(ctx, model.Spec{
		Source:    model.DefaultEmbedder,
		Role:      model.Embedding,
		Precision: model.Int8,
	})
	reranker, rerankerErr := store.Get(ctx, model.Spec{
		Source:    model.DefaultReranker,
		Role:      model.Reranking,
		Precision: model.Int8,
	})
	if err := errors.Join(embedderErr, rerankerErr); err != nil {
		return retrieval.Options{}, err
	}
	return retrieval.Options{
		Embedder: cachedEmbedder{model.NewEmbedder(embedder, runtime), outputs},
		Reranker: cachedReranker{model.NewReranker(reranker, runtime), outputs},
		Warn:     func(message string) { log.Print("warning: ", message) },
	}, nil
}

func collectExamples(ctx context.Context, models retrieval.Options) (*collector, error) {
	failed, err := listLogs(*logsDirectory)
	if err != nil {
		return nil, err
	}
	var corpora []string
	for _, l := range querySets {
		corpora = append(corpora, filepath.Join(*datasetsDirectory, l.dataset, "corpus.jsonl"))
	}
	c := &collector{models: models, random: rand.New(rand.NewPCG(1, 1))}
	if c.background, err = computeBackground(failed, slices.Compact(corpora)); err != nil {
		return nil, err
	}
	for _, l := range querySets {
		log.Printf("searching dataset %s with %s", l.dataset, l.file)
		if err := c.addQuerySet(ctx, l, *datasetsDirectory, *workDirectory); err != nil {
			return nil, err
		}
	}
	log.Print("generating synthetic trackers")
	p := &trackerGenerator{Rand: rand.New(rand.NewPCG(2, 2))}
	if p.failures, err = readFailures(failed); err != nil {
		return nil, err
	}
	if p.distractors, err = readDistractors(); err != nil {
		return nil, err
	}
	// The ranker should prefer recent issues, but an old one that quotes the exact error
	// should still be confident. So old relevant issues train only the calibrator.
	for _, stale := range []bool{false, false, true, true} {
		p.hasOldAnswers = stale
		c.calibrationOnly = stale
		for _, t := range p.generateTrackers() {
			st := local.Memory()
			_, err := buildIndex(ctx, st, models, retrieval.Documents(t.docs))
			if err == nil {
				err = c.addCases(ctx, st, t.cases, syntheticWeight, nil)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

// readDistractors returns a sample of the trackers' short issues.
func readDistractors() ([]retrieval.Document, error) {
	var distractors []retrieval.Document
	for _, set := range []string{"titanium", "cockpit"} {
		for d, err := range jsonl.ReadRows(filepath.Join(*datasetsDirectory, set, "corpus.jsonl")) {
			if err != nil {
				return nil, err
			}
			if len(d.Text) < 800 && (set == "cockpit" || d.Created.Unix()%16 == 0) {
				distractors = append(distractors, d)
			}
		}
	}
	return distractors, nil
}
