package main

import (
	"context"

	"example.com/culprit/action"
)

type modelsCommand struct {
	Models transformerFlags `embed:""`
	Into   string           `placeholder:"DIR" help:"Directory for the converted models, in place of the cache."`
}

func (c *modelsCommand) Run(ctx context.Context, app *action.App) error {
	return app.PrepareModels(ctx, c.Models.toOptions(), c.Into)
}
