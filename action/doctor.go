package action

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/doctor"
	"example.com/culprit/action/internal/github"
	"example.com/culprit/internal/spelling"
)

// DoctorOptions configure [App.CheckSetup].
type DoctorOptions struct {
	Version string
	// Repository is OWNER/REPO. It defaults to GITHUB_REPOSITORY, or else to the checkout's.
	Repository string
	// InputNames are the inputs of the action.
	InputNames []string
	StateOptions
	LLM LLMOptions
}

// CheckSetup checks the token, permissions, workflow, models, index and services.
func (a *App) CheckSetup(ctx context.Context, options DoctorOptions) error {
	var repository ci.Repository
	if name := cmp.Or(options.Repository, os.Getenv("GITHUB_REPOSITORY")); name != "" {
		var err error
		if repository, err = github.ParseRepository("", name); err != nil {
			return usageError{err}
		}
	} else if remotes := github.ListRemotes(ctx); len(remotes) > 0 {
		repository = remotes[0]
	}
	return doctor.Run(ctx, a.console, doctor.Options{
		Version:     options.Version,
		Repository:  repository,
		Index:       options.Index,
		HistoryPath: options.getHistoryPath(),
		ConfigPath:  options.ConfigPath,
		Models:      options.Models,
		InputNames:  options.InputNames,
		LLMURL:      options.LLM.URL,
		NewLLM:      options.LLM.newClient,
	})
}

// FindUnknownInputs returns a warning for each action input that is set and not among inputNames.
func FindUnknownInputs(inputNames []string) (warnings []string) {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(strings.ToLower(variable), "=")
		name, isInput := strings.CutPrefix(name, "input_")
		if isInput && value != "" && !slices.Contains(inputNames, name) && !slices.Contains(doctor.RunnerInputs, name) {
			warnings = append(warnings, fmt.Sprintf("unknown input %q; did you mean %q?", name, spelling.FindNearest(name, inputNames)))
		}
	}
	return warnings
}
