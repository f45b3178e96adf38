package action

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/config"
	"example.com/culprit/action/internal/files"
	"example.com/culprit/action/internal/pipeline"
	"example.com/culprit/action/internal/search"
	"example.com/culprit/action/internal/trust"
	"example.com/culprit/analyzer"
)

// AnalyzeOptions configure [App.Analyze].
type AnalyzeOptions struct {
	// LogPaths name logs or archives of logs. "-" is standard input.
	LogPaths     []string
	BaselinePath string
	JUnitPattern string
	Index        string
	// ModelPath replaces the built-in line-ranking model.
	ModelPath  string
	ConfigPath string
	// Diff is a git ref or the path of a patch file.
	Diff   string
	Format string
	Models ModelOptions
	LLM    LLMOptions
}

// Analyze reports the failures in local logs.
func (a *App) Analyze(ctx context.Context, options AnalyzeOptions) error {
	lineModel, err := loadLineModel(options.ModelPath)
	if err != nil {
		return err
	}
	settings, err := loadAnalyzeConfig(options.ConfigPath)
	if err != nil {
		return err
	}
	explainer, err := options.LLM.newExplainer()
	if err != nil {
		return err
	}
	localDiff, err := readLocalDiff(ctx, options.Diff)
	if err != nil {
		return err
	}
	var wasAnyRead atomic.Bool
	flow := pipeline.Pipeline{
		Analyze: func(log io.Reader, analyzerOptions analyzer.Options) ([]analyzer.Failure, error) {
			analyzerOptions.Model = lineModel
			analyzerOptions.SkipSignatures = true
			failures, err := analyzer.Analyze(log, analyzerOptions)
			wasAnyRead.CompareAndSwap(false, err == nil)
			return failures, err
		},
		LoadConfig: func(context.Context, ci.Repository) (config.Config, error) { return settings, nil },
		Explainer:  explainer,
		LocalDiff:  localDiff,
		ReadFile:   trust.ReadCheckoutFile,
	}
	index := search.NewLazyIndex(ctx, a.console, options.Index, options.Models, nil)
	if index != nil {
		flow.Searcher = search.ConsoleFilter{Index: index, Console: a.console}
	}

	jobs, openWarnings := a.listFileJobs(options)
	result, err := flow.ExplainJobs(ctx, ci.Repository{}, jobs, files.NewBaselineOpener(options.BaselinePath))
	addWarnings(&result, append(openWarnings, index.Close()...))
	switch {
	case err != nil:
		return err
	case !wasAnyRead.Load() && len(result.Report.Failures)+result.Report.IgnoredJobCount == 0:
		return errors.New(strings.Join(result.Report.Warnings, "; "))
	}
	return a.printReport(&result.Report, options.Format)
}

// loadAnalyzeConfig returns the file at path, or else the checkout's redactions. The checkout
// may be a pull request's, which must not be able to hide a job or add a hint.
func loadAnalyzeConfig(path string) (config.Config, error) {
	if path != "" {
		return config.Load(path)
	}
	settings, err := config.InCheckout(trust.GetCheckoutRoot())
	return config.Config{Redact: settings.Redact}, err
}

// listFileJobs returns a job for each log, and a warning for each path that could not be read.
func (a *App) listFileJobs(options AnalyzeOptions) (jobs []ci.Job, warnings []string) {
	for _, path := range options.LogPaths {
		found, err := files.ListJobs(path, a.console.Stdin)
		if err != nil {
			warnings = append(warnings, err.Error())
		}
		jobs = append(jobs, found...)
	}
	// Nothing says which of several logs a test report belongs to.
	reports := files.NewReportSource(options.JUnitPattern)
	if len(jobs) == 1 {
		jobs[0].Reports = reports
	} else if reports != nil {
		jobs = append(jobs, ci.Job{Name: options.JUnitPattern, Reports: reports})
	}
	return jobs, warnings
}

// loadLineModel returns nil, for the built-in model, if path is empty.
func loadLineModel(path string) (*analyzer.Model, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lineModel, err := analyzer.ReadModel(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return lineModel, nil
}
