package main

import (
	"context"

	"example.com/culprit/action"
)

type jenkinsCommand struct {
	BuildURL  string `arg:"" optional:"" name:"build-url" help:"The URL of a build, by default BUILD_URL. With --sweep, that of a folder or job, by default JENKINS_URL."`
	Sweep     string `placeholder:"FILE" help:"Explain every build that has ended since the sweep that last wrote this file."`
	Post      *bool  `negatable:"" help:"Write the comment. The default is to do so for BUILD_URL and in a sweep, and not for a build's URL."`
	Shareable bool   `help:"Declare that everyone may read the consoles, so that a public pull request's comment quotes them."`
	Output    string `placeholder:"DIR" help:"Where to write culprit-report.json, .md and .html. The default is the working directory, and nowhere for a build's URL."`
	Index     string `placeholder:"PATH" help:"A saved index of issues and docs to search."`
	formatFlag
	State stateFlags `embed:""`
	LLM   llmFlags   `embed:""`
}

func (c *jenkinsCommand) Run(ctx context.Context, app *action.App) error {
	return app.ExplainJenkinsBuild(ctx, action.JenkinsOptions{
		URL:             c.BuildURL,
		SweepPath:       c.Sweep,
		Post:            c.Post,
		IsShareable:     c.Shareable,
		OutputDirectory: c.Output,
		Format:          c.Format,
		StateOptions:    c.State.toOptions(c.Index),
		LLM:             action.LLMOptions(c.LLM),
	})
}
