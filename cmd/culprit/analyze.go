package main

import (
	"context"

	"example.com/culprit/action"
)

type analyzeCommand struct {
	Logs     []string `arg:"" name:"log" help:"A log, plain or compressed, an archive of logs, or - for standard input."`
	Baseline string   `placeholder:"PASSING_LOG" help:"The log of a passing run. Lines that it also has are discounted."`
	JUnit    string   `name:"junit" placeholder:"GLOB" help:"JUnit XML reports, whose failures are added. ** matches any directories."`
	Diff     string   `placeholder:"REF_OR_FILE" help:"Also rank the changes since a git ref, working tree included, or those of a patch file."`
	Index    string   `placeholder:"PATH" help:"An index to search for known issues."`
	Model    string   `placeholder:"FILE" help:"A line-ranking model to use in place of the built-in one."`
	Config   string   `placeholder:"FILE" help:"A configuration, for its redactions, hints and ignored jobs. By default, only the checkout's redactions apply."`
	formatFlag
	Models modelFlags `embed:""`
	LLM    llmFlags   `embed:""`
}

func (c *analyzeCommand) Run(ctx context.Context, app *action.App) error {
	return app.Analyze(ctx, action.AnalyzeOptions{
		LogPaths:     c.Logs,
		BaselinePath: c.Baseline,
		JUnitPattern: c.JUnit,
		Diff:         c.Diff,
		Index:        c.Index,
		ModelPath:    c.Model,
		ConfigPath:   c.Config,
		Format:       c.Format,
		Models:       c.Models.toOptions(),
		LLM:          action.LLMOptions(c.LLM),
	})
}
