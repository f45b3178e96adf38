package main

import (
	"context"

	"example.com/culprit/action"
)

type evalCommand struct {
	Index   string   `placeholder:"PATH" xor:"corpus" help:"The index to measure; without --beir, on its own closed duplicates."`
	BEIR    string   `name:"beir" placeholder:"DIR" xor:"labels" help:"A BEIR directory. Without --index, its corpus is indexed in memory."`
	GitHub  string   `name:"github" placeholder:"OWNER/REPO" xor:"corpus,labels" help:"Index a repository in memory, and measure on its closed duplicates."`
	Queries string   `placeholder:"FILE" help:"Queries to use in place of the directory's queries.jsonl."`
	Split   []string `default:"test" placeholder:"NAME" help:"The directory's labels to use, such as test or train,test."`
	Top     int      `default:"50" placeholder:"K" help:"The depth of recall."`
	tableFormatFlag
	Models modelFlags `embed:""`
}

func (c *evalCommand) Run(ctx context.Context, app *action.App) error {
	return app.Evaluate(ctx, action.EvalOptions{
		Index:         c.Index,
		BEIRDirectory: c.BEIR,
		GitHub:        c.GitHub,
		QueriesPath:   c.Queries,
		Splits:        c.Split,
		RecallDepth:   c.Top,
		Format:        c.Format,
		Models:        c.Models.toOptions(),
	})
}
