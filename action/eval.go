package action

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"example.com/culprit/action/internal/search"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/eval"
	"example.com/culprit/retrieval/source/jsonl"
	"example.com/culprit/retrieval/store"
	"example.com/culprit/retrieval/store/local"
)

// EvalOptions configure [App.Evaluate].
type EvalOptions struct {
	Index         string
	BEIRDirectory string
	// GitHub is a repository to index in memory.
	GitHub      string
	QueriesPath string
	Splits      []string
	RecallDepth int
	Format      string
	Models      ModelOptions
}

// Evaluate measures each stage of a search on labelled queries.
func (a *App) Evaluate(ctx context.Context, options EvalOptions) error {
	switch {
	case options.Index == "" && options.BEIRDirectory == "" && options.GitHub == "":
		return newUsageError("one of --beir, --index or --github is required")
	case options.QueriesPath != "" && options.BEIRDirectory == "":
		return newUsageError("--queries requires --beir, which supplies the labels")
	case options.RecallDepth < 1:
		return newUsageError("--top is %d, expected at least 1", options.RecallDepth)
	}
	cases, err := options.readCases()
	if err != nil {
		return err
	}
	opened, corpus, err := a.openCorpus(ctx, options)
	if err != nil {
		return err
	}
	defer opened.Close()
	models := search.OpenModels(ctx, a.console, options.Models, options.Index)
	defer models.Close()
	indexOptions := models.NewIndexOptions(a.console, nil)
	index, err := retrieval.Open(ctx, opened, indexOptions)
	if err == nil && corpus != nil {
		_, err = index.Update(ctx, corpus)
	}
	if err != nil {
		return err
	}

	evalOptions := eval.Options{RecallDepth: options.RecallDepth, Warn: indexOptions.Warn, Progress: indexOptions.Progress}
	measures, err := eval.Evaluate(ctx, index, cases, evalOptions)
	if err != nil {
		return err
	}
	if options.Format == "json" {
		return json.NewEncoder(a.console.Stdout).Encode(measures)
	}
	return a.console.Print(formatMeasures(measures))
}

// readCases returns the cases of the BEIR directory, or nil if there is none.
func (o *EvalOptions) readCases() ([]eval.Case, error) {
	if o.BEIRDirectory == "" {
		return nil, nil
	}
	queriesPath := cmp.Or(o.QueriesPath, filepath.Join(o.BEIRDirectory, "queries.jsonl"))
	cases, err := eval.ReadBEIR(o.BEIRDirectory, queriesPath, o.Splits...)
	if err == nil && len(cases) == 0 {
		err = fmt.Errorf("no query in %s has a label in %v", queriesPath, o.Splits)
	}
	return cases, err
}

// openCorpus returns a saved index, or an empty store and the source to fill it from.
func (a *App) openCorpus(ctx context.Context, options EvalOptions) (store.Store, retrieval.Source, error) {
	switch {
	case options.Index != "":
		opened, err := search.OpenStore(ctx, options.Index)
		return opened, nil, err
	case options.GitHub != "":
		corpus, err := a.openGitHubSource(options.GitHub)
		return local.Memory(), corpus, err
	}
	corpus, err := jsonl.New(filepath.Join(options.BEIRDirectory, "corpus.jsonl"))
	return local.Memory(), corpus, err
}

func formatMeasures(r *eval.Report) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%-13s  MRR@10  top-1  top-3  top-10  %10s  nDCG@10\n", "stage", fmt.Sprint("recall@", r.RecallDepth))
	for _, s := range r.Stages {
		fmt.Fprintf(&text, "%-13s  %6.3f  %5.3f  %5.3f  %6.3f  %10.3f  %7.3f\n",
			s.Name, s.MRR, s.Top1, s.Top3, s.Top10, s.Recall, s.NDCG)
	}
	fmt.Fprintf(&text, "\nQueries: %d. Candidate recall: %.0f%%. Confident: %d, of which correct: %d.\n",
		r.QueryCount, 100*r.CandidateRecall, r.Confident, r.ConfidentCorrect)
	return text.String()
}
