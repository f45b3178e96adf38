package action

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/culprit/action/internal/config"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/search"
	"example.com/culprit/action/internal/trust"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/store"
	"example.com/culprit/retrieval/train"
)

// TrainOptions configure [App.Train].
type TrainOptions struct {
	StateOptions
	// Stage is empty for each that the labels can support.
	Stage train.Stage
	// Budget is 0 for no time limit.
	Budget        time.Duration
	Seed          uint64
	RankerLoss    string
	Format        string
	BEIRDirectory string

	ListPaths       []string
	ValidationPaths []string
	// OutputDirectory, if not empty, receives a reranker that is fine-tuned on ListPaths alone.
	OutputDirectory string
	Hyperparameters train.Hyperparameters
	Teacher         string
}

func (o *TrainOptions) validate() error {
	switch {
	case o.Budget < 0:
		return newUsageError("--budget is %v, expected 0 or more", o.Budget)
	case len(o.ListPaths) > 0 && o.Stage != "" && o.Stage != train.Reranker:
		return newUsageError("--lists applies only to the reranker, not to stage %q", o.Stage)
	case o.OutputDirectory != "" && (len(o.ListPaths) == 0 || o.Index != "" || o.BEIRDirectory != ""):
		return newUsageError("--out requires --lists, and excludes --index and --beir")
	case o.OutputDirectory != "":
		return nil
	case o.Index == "":
		return newUsageError("either --index, or --lists and --out, is required")
	case len(o.ValidationPaths) > 0:
		return newUsageError("--validation requires --out; the labels of an index are split by time")
	case o.Models.GetTrainedDirectory(o.Index) == "":
		return newUsageError("--trained must name a directory for the models")
	}
	return nil
}

// Train fits models to an index's own history, and installs those that improve on the
// models in use. With an OutputDirectory it only fine-tunes a reranker.
func (a *App) Train(ctx context.Context, options TrainOptions) error {
	if err := options.validate(); err != nil {
		return err
	}
	run := train.RunOptions{Seed: options.Seed, Progress: a.console.NewProgress()}
	if options.Budget > 0 {
		run.Deadline = time.Now().Add(options.Budget)
	}
	if options.OutputDirectory != "" {
		return a.fineTuneOnLists(ctx, options, run)
	}
	return a.trainForIndex(ctx, options, run)
}

func (a *App) trainForIndex(ctx context.Context, options TrainOptions, run train.RunOptions) error {
	opened, err := search.OpenStore(ctx, options.Index)
	if err != nil {
		return err
	}
	defer opened.Close()
	modelDirectory := options.Models.GetTrainedDirectory(options.Index)
	trainer, err := train.Open(modelDirectory)
	if err != nil {
		return err
	}
	defer trainer.Close()
	models := search.OpenModelsWith(ctx, a.console, options.Models, trainer.Models())
	defer models.Close()

	// The index and the history were redacted when they were written, but BEIR queries were not.
	var settings config.Config
	if options.BEIRDirectory != "" {
		if settings, err = loadLocalConfig(ctx, options.ConfigPath, ""); err != nil {
			return err
		}
	}
	trainOptions := train.Options{
		RunOptions:         run,
		Stage:              options.Stage,
		RankerLoss:         options.RankerLoss,
		Index:              models.NewIndexOptions(a.console, settings.Redactor()),
		EmbedderDisabled:   options.Models.Embedder == search.NoModel,
		RerankerOverridden: options.Models.Reranker != "",
		EditStore: func(ctx context.Context) (store.Store, error) {
			return search.EditStore(ctx, a.console, options.Index, Layout{}, settings.Redactor())
		},
	}
	labels, err := readLabels(ctx, opened, trainOptions.Index, options)
	if err != nil {
		return err
	}
	if options.BEIRDirectory != "" && trust.IsInActions() && !search.IsQdrant(options.Index) {
		// Forks can read the Actions cache.
		trainOptions.PrivateLabels = trust.CheckPrivate(ctx) != nil
	}
	if options.Stage == train.Reranker || (options.Stage == "" && models.Reranker != nil) {
		fineTuning, closeTeacher, err := a.openFineTuning(ctx, options)
		if err != nil {
			return err
		}
		defer closeTeacher()
		trainOptions.FineTuning = fineTuning
	}

	result, err := trainer.Train(ctx, opened, labels, trainOptions)
	switch {
	case result == nil:
		return err
	case options.Format == "json":
		return errors.Join(json.NewEncoder(a.console.Stdout).Encode(result), err)
	}
	return errors.Join(a.console.Print(formatTrainResult(result, modelDirectory)), err)
}

// readLabels returns those of the BEIR directory, or else the index's closed duplicates, and
// those of the history's fixes and feedback.
func readLabels(ctx context.Context, opened store.Store, indexOptions retrieval.Options, options TrainOptions) ([]train.Label, error) {
	index, err := retrieval.Open(ctx, opened, indexOptions)
	if err != nil {
		return nil, err
	}
	var labels []train.Label
	if options.BEIRDirectory != "" {
		labels, err = train.ReadBEIRLabels(options.BEIRDirectory)
	} else {
		labels, err = train.ListDuplicateLabels(ctx, index)
	}
	if err != nil || options.getHistoryPath() == "" {
		return labels, err
	}
	saved, err := history.Load(options.getHistoryPath())
	if err != nil {
		return nil, err
	}
	documentsByURL := map[string]retrieval.Document{}
	err = index.ForEachDocument(ctx, func(d retrieval.Document) {
		documentsByURL[d.URL] = retrieval.Document{ID: d.ID, Created: d.Created}
	})
	return append(labels, saved.ListLabels(documentsByURL)...), err
}

func formatTrainResult(result *train.Result, modelDirectory string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Labels: %d. Validated on %d held-out queries.\n\n", result.LabelCount, result.HeldOutCount)
	fmt.Fprintf(&text, "models    top-1  top-3  MRR@10  confident, correct  gain in MRR@10 (%.0f%% interval)\n",
		100*train.ConfidenceLevel)
	for i, s := range result.Scores {
		fmt.Fprintf(&text, "%-8s  %5.3f  %5.3f  %6.3f  %9d, %7d", s.Name, s.Top1, s.Top3, s.MRR, s.Confident, s.ConfidentCorrect)
		if i > 0 {
			fmt.Fprintf(&text, "  %+.3f (%+.3f to %+.3f)", s.MRR-result.Scores[0].MRR, s.GainLow, s.GainHigh)
		}
		text.WriteString("\n")
	}
	if result.InstalledStage == "" {
		text.WriteString("\nNo gain is statistically significant, so the active models are unchanged.\n")
	} else {
		fmt.Fprintf(&text, "\nInstalled the models of the row %q in %s.\n", result.InstalledStage, modelDirectory)
	}
	return text.String()
}
