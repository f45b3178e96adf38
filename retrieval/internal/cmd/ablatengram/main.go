// Command ablatengram trains n-gram embedders on the train split of a BEIR directory, and
// prints the recall@50 of each variant.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"

	"example.com/culprit/retrieval/internal/ngram"
	"example.com/culprit/retrieval/internal/terms"
	"example.com/culprit/retrieval/internal/trainrun"
)

// variants are trained together, for fewer epochs than the default.
var variants = ngram.Options{Epochs: 4, Members: []ngram.Member{
	{Random: 511, Margin: 0.05},
	{Random: 511, Margin: 0.2},
	{Random: 511, Margin: 0.4},
	{Random: 511, Margin: 0.8},
	{Random: 1, Margin: 0.4},
	{Random: 32, Margin: 0.4},
	{Random: 32, Mined: 2, Margin: 0.4},
	{Random: 32, Hard: 2, Margin: 0.4},
	{Random: 32, Hard: 16, Margin: 0.4},
	{Hard: 2, Margin: 0.4},
}}

func main() {
	dir := flag.String("beir", "", "a BEIR directory with dates and traces.jsonl")
	split := flag.String("split", "test", "the labels to measure on")
	outputPath := flag.String("save", os.DevNull, "where to write the default model")
	flag.Parse()
	ctx := context.Background()
	t, err := readDataset(ctx, *dir, *split)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("| recall@%d | %d traces | %d whole reports |\n|---|---|---|\n",
		recallDepth, len(t.tests[0]), len(t.tests[1]))
	if err := errors.Join(t.printDefault(ctx, *outputPath), t.printVariants(ctx), t.printStaleModel(ctx)); err != nil {
		log.Fatal(err)
	}
}

func (t *dataset) printDefault(ctx context.Context, outputPath string) error {
	words, wordsErr := t.newBM25Retriever(ctx, terms.Words)
	phrases, phrasesErr := t.newBM25Retriever(ctx, terms.Phrases)
	r := &trainrun.Run{Seed: 1}
	model, err := ngram.Train(ctx, t.data, ngram.Options{}, r)
	if err := cmp.Or(err, wordsErr, phrasesErr); err != nil {
		return err
	}
	for _, curve := range r.Curves {
		if curve.Metric == "recall" {
			log.Printf("validation recall of %s: %.3g", curve.Name, curve.Points)
		}
	}
	ix := t.embedDocuments(model)
	members := len(ngram.DefaultMembers())
	t.printRecall("BM25 over words", words)
	t.printRecall("BM25 over words or phrases", words, phrases)
	t.printRecall("Those, or the default model", words, phrases, ix.newRetriever(0, members))
	t.printRecall("The default model", ix.newRetriever(0, members))
	t.printRecall("Its projection", ix.newRetriever(0, 0))
	for i := 1; i <= 2; i++ {
		t.printRecall(fmt.Sprint("Its member ", i), ix.newRetriever(i, i))
	}
	t.printRecall("Those two together", ix.newRetriever(1, 2))
	t.printRecall("Its members together", ix.newRetriever(1, members))
	file, err := os.Create(outputPath)
	if err != nil {
		return err
	}
	return errors.Join(model.Write(file), file.Close())
}

func (t *dataset) printVariants(ctx context.Context) error {
	model, err := ngram.Train(ctx, t.data, variants, &trainrun.Run{Seed: 1})
	if err != nil {
		return err
	}
	ix := t.embedDocuments(model)
	for i, member := range variants.Members {
		t.printRecall(member.String(), ix.newRetriever(1+i, 1+i))
	}
	return nil
}

// printStaleModel measures a model that saw no label, and no document from the time of the tests.
func (t *dataset) printStaleModel(ctx context.Context) error {
	model, err := ngram.Train(ctx, ngram.Data{Documents: t.listDocumentsBeforeTests()}, ngram.Options{},
		&trainrun.Run{Seed: 1})
	if err != nil {
		return err
	}
	ix := t.embedDocuments(model)
	members := len(ngram.DefaultMembers())
	t.printRecall("Trained before the first query, without labels", ix.newRetriever(0, members))
	t.printRecall("Its members together", ix.newRetriever(1, members))
	return nil
}
