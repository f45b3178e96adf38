package main

import (
	"context"

	"example.com/culprit/action"
)

type rerankCommand struct {
	Lists     string       `required:"" placeholder:"FILE" help:"JSON lines with query and passages[].passage_text, or - for standard input."`
	Reranker  string       `placeholder:"NAME_OR_DIR" help:"Cross-encoder: a Hugging Face name or a directory."`
	MaxTokens uint16       `placeholder:"N" help:"Tokens that a query and a passage are truncated to. By default the model's limit."`
	Runtime   runtimeFlags `embed:""`
}

func (c *rerankCommand) Run(ctx context.Context, app *action.App) error {
	models := transformerFlags{Reranker: c.Reranker, runtimeFlags: c.Runtime}
	return app.Rerank(ctx, action.RerankOptions{ListsPath: c.Lists, MaxTokens: int(c.MaxTokens), Models: models.toOptions()})
}
