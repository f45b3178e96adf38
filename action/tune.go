package action

import (
	"context"
	"fmt"
	"strings"

	"example.com/culprit/action/internal/search"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/store"
)

// Tune finds the cheapest setting of each dense field of an index that holds minRecall.
func (a *App) Tune(ctx context.Context, index string, minRecall float64) error {
	if !(minRecall > 0 && minRecall <= 1) {
		return newUsageError("--recall is %v, expected above 0 and at most 1, such as 0.95", minRecall)
	}
	if err := checkStore(ctx, index); err != nil {
		return err
	}
	edited, err := search.EditStore(ctx, a.console, index, Layout{}, nil)
	if err != nil {
		return err
	}
	defer edited.Close()
	// This refuses an index of a newer release.
	if _, err := retrieval.Open(ctx, edited, retrieval.Options{}); err != nil {
		return err
	}

	tuner := edited.(store.Tuner)
	fields, err := tuner.ListDenseFields(ctx)
	if err != nil {
		return err
	}
	if len(fields) == 0 {
		return a.console.Print("The index has no dense vectors, so there is nothing to tune.\n")
	}
	for _, field := range fields {
		if err := a.tuneField(ctx, tuner, field, minRecall); err != nil {
			return err
		}
	}
	return nil
}

func (a *App) tuneField(ctx context.Context, tuner store.Tuner, field string, minRecall float64) error {
	hasHeader := false
	// Each row is printed at once, since the next may take a while.
	printTrial := func(trial store.Trial) {
		var names, values string
		for _, parameter := range trial.Setting {
			names += parameter.Name + "  "
			values += fmt.Sprintf("%*s  ", len(parameter.Name), parameter.Value)
		}
		if !hasHeader {
			hasHeader = true
			fmt.Fprintln(a.console.Stdout, names+"recall")
		}
		fmt.Fprintf(a.console.Stdout, "%s%6.3f\n", values, trial.Recall)
	}
	selected, err := tuner.Tune(ctx, field, minRecall, printTrial)
	if err != nil {
		return err
	}
	if selected == nil {
		return a.console.Print(fmt.Sprintf("Field %s is too small to need tuning.\n", field))
	}
	if selected.Recall < minRecall {
		a.console.Warnf("no setting of field %s reaches a recall of %g, so the one with the highest recall is used", field, minRecall)
	}
	var parameters []string
	for _, parameter := range selected.Setting {
		parameters = append(parameters, parameter.Name+" "+parameter.Value)
	}
	return a.console.Print(fmt.Sprintf("Field %s now has %s, recall %.3f.\n", field, strings.Join(parameters, ", "), selected.Recall))
}
