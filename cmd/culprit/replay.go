package main

import (
	"context"

	"example.com/culprit/action"
)

type replayCommand struct {
	Target string `arg:"" name:"repository-or-job" help:"OWNER/REPO on GitHub, or the URL of a Jenkins job."`
	Last   int    `default:"10" placeholder:"N" help:"How many failed runs to replay (${default})."`
	Index  string `placeholder:"PATH" help:"A saved index. Without one, a repository's newest issues are searched."`
	tableFormatFlag
	State stateFlags `embed:""`
}

func (c *replayCommand) Run(ctx context.Context, app *action.App) error {
	return app.Replay(ctx, action.ReplayOptions{
		Target:       c.Target,
		RunCount:     c.Last,
		Format:       c.Format,
		StateOptions: c.State.toOptions(c.Index),
	})
}
