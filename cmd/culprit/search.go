package main

import (
	"cmp"
	"context"
	"strings"

	"example.com/culprit/action"
)

var defaultMatchCounts = map[string]int{"text": 5, "json": 50}

type searchCommand struct {
	requiredIndexFlag
	Top *int `placeholder:"K" help:"How many matches to print: by default 5 as text, and 50 as JSON."`
	tableFormatFlag
	Queries string     `placeholder:"FILE" help:"Answer each BEIR row of a file."`
	Text    []string   `arg:"" optional:"" help:"An error or a question, or - to read it from standard input."`
	Explain bool       `help:"Have a language model explain the error from its matches."`
	Models  modelFlags `embed:""`
	LLM     llmFlags   `embed:""`
}

func (c *searchCommand) Run(ctx context.Context, app *action.App) error {
	return app.Search(ctx, action.SearchOptions{
		Index:       c.Index,
		Text:        strings.Join(c.Text, " "),
		QueriesPath: c.Queries,
		MatchCount:  *cmp.Or(c.Top, new(defaultMatchCounts[c.Format])),
		Format:      c.Format,
		Explain:     c.Explain,
		Models:      c.Models.toOptions(),
		LLM:         action.LLMOptions(c.LLM),
	})
}
