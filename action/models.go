package action

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"example.com/culprit/action/internal/search"
	"example.com/culprit/retrieval/eval"
	"example.com/culprit/retrieval/model/ort"
)

// RerankOptions configure [App.Rerank].
type RerankOptions struct {
	ListsPath string
	// MaxTokens is 0 for the model's limit.
	MaxTokens int
	Models    ModelOptions
}

// Rerank prints the cross-encoder's score for each passage of each list.
func (a *App) Rerank(ctx context.Context, options RerankOptions) error {
	if options.Models.Reranker == search.NoModel {
		return newUsageError("rerank needs a cross-encoder, so --reranker cannot be %s", search.NoModel)
	}
	models, err := search.OpenReranker(ctx, a.console, options.Models)
	if err != nil {
		return err
	}
	defer models.Close()
	return eval.ScoreLists(ctx, models.Reranker, options.ListsPath, options.MaxTokens, func(scores []float32) error {
		return json.NewEncoder(a.console.Stdout).Encode(map[string][]float32{"scores": scores})
	})
}

// PrepareModels downloads and converts the models, into outputDirectory unless that is empty.
// It needs no runtime, so that a machine without a GPU can prepare for one.
func (a *App) PrepareModels(ctx context.Context, options ModelOptions, outputDirectory string) error {
	modelStore := search.NewModelStore(a.console)
	modelStore.Converted = cmp.Or(outputDirectory, modelStore.Converted)
	for _, spec := range options.ListSpecs(ort.Device(options.Device)) {
		prepared, err := modelStore.Get(ctx, spec)
		if err != nil {
			return err
		}
		fmt.Fprintf(a.console.Stdout, "%s\t%s\t%s\n", spec.Role, prepared.Format(), prepared.Name())
	}
	return nil
}
