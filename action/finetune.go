package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"example.com/culprit/action/internal/search"
	"example.com/culprit/retrieval/train"
)

// openFineTuning opens the runtime and any teacher model. It fails in a build without ONNX Runtime.
func (a *App) openFineTuning(ctx context.Context, options TrainOptions) (_ *train.FineTuning, closeTeacher func(), _ error) {
	runtime, err := search.OpenRuntime(a.console, options.Models)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot fine-tune the reranker: %w", err)
	}
	teacherOptions := options.Models
	teacherOptions.Reranker = cmp.Or(options.Teacher, search.NoModel)
	teacher, err := search.OpenReranker(ctx, a.console, teacherOptions)
	if err != nil {
		return nil, nil, err
	}
	fineTuning := &train.FineTuning{
		Hyperparameters: options.Hyperparameters,
		Teacher:         teacher.Reranker,
		ListPaths:       options.ListPaths,
		Store:           search.NewModelStore(a.console),
		Runtime:         runtime,
		Precision:       options.Models.GetPrecision(runtime.Device),
	}
	return fineTuning, teacher.Close, nil
}

// fineTuneOnLists fine-tunes a reranker without an index.
func (a *App) fineTuneOnLists(ctx context.Context, options TrainOptions, run train.RunOptions) error {
	fineTuning, closeTeacher, err := a.openFineTuning(ctx, options)
	if err != nil {
		return err
	}
	defer closeTeacher()
	result, err := train.FineTune(ctx, fineTuning, options.ValidationPaths, options.OutputDirectory, run)
	if result == nil {
		return err
	}
	if result.SkippedListCount > 0 {
		a.console.Warnf("skipped %d lists that have no positive or no negative passage", result.SkippedListCount)
	}
	return errors.Join(a.console.Print(formatFineTuneResult(result, options.OutputDirectory)), err)
}

func formatFineTuneResult(result *train.FineTuneResult, outputDirectory string) string {
	text := fmt.Sprintf("Trained on %d lists, for %d of %d steps.\n", result.ListCount, result.Steps, result.PlannedSteps)
	if result.ValidationListCount > 0 {
		text += fmt.Sprintf("On %d validation lists, nDCG@10 went from %.3f to %.3f, and MRR@10 from %.3f to %.3f.\n",
			result.ValidationListCount, result.Before.NDCG, result.After.NDCG, result.Before.MRR, result.After.MRR)
	}
	if result.BestStep == 0 {
		return text + fmt.Sprintf("No step beat the base, so %s holds its weights unchanged.\n", outputDirectory)
	}
	return text + fmt.Sprintf("The weights of step %d are in %s; use them with --reranker.\n", result.BestStep, outputDirectory)
}
