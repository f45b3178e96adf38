package main

import (
	"context"

	"example.com/culprit/action"
)

type tuneCommand struct {
	requiredIndexFlag
	Recall float64 `default:"0.98" placeholder:"SHARE" help:"Minimum recall of a dense field's exact top 10 among 100 candidates (${default})."`
}

func (c *tuneCommand) Run(ctx context.Context, app *action.App) error {
	return app.Tune(ctx, c.Index, c.Recall)
}
