package main

import (
	"context"

	"github.com/alecthomas/kong"

	"example.com/culprit/action"
)

type doctorCommand struct {
	Repository string     `arg:"" optional:"" name:"repository" help:"OWNER/REPO. By default GITHUB_REPOSITORY, or else the current checkout's."`
	Index      string     `placeholder:"PATH" help:"A saved index to check."`
	State      stateFlags `embed:""`
	LLM        llmFlags   `embed:""`
}

func (c *doctorCommand) Run(ctx context.Context, app *action.App, parsed *kong.Context) error {
	return app.CheckSetup(ctx, action.DoctorOptions{
		Version:      getVersion(),
		Repository:   c.Repository,
		InputNames:   listInputNames(parsed.Model.Node),
		StateOptions: c.State.toOptions(c.Index),
		LLM:          action.LLMOptions(c.LLM),
	})
}
