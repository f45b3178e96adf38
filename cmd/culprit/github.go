package main

import (
	"context"

	"github.com/alecthomas/kong"

	"example.com/culprit/action"
)

type githubCommand struct {
	RunURL  string `arg:"" optional:"" name:"run-url" help:"The URL of a run, or of a pull request for its last failed one. By default the run of the Actions event, or else the current branch's last failed run."`
	Post    *bool  `negatable:"" help:"Write the comment. The default is to do so only for an Actions event."`
	LogFile string `placeholder:"FILE" help:"Output of the job that culprit is a step of, whose own log is not published yet."`
	JUnit   string `name:"junit" placeholder:"GLOB" help:"That job's JUnit XML reports."`
	Index   string `placeholder:"PATH" help:"A saved index. Without one, the newest issues and the checkout's docs are searched."`
	Retry   int    `placeholder:"N" help:"Re-run the failed jobs up to N times when every failure is flaky or infrastructure."`
	formatFlag
	State stateFlags `embed:""`
	LLM   llmFlags   `embed:""`
}

func (c *githubCommand) Run(ctx context.Context, app *action.App, parsed *kong.Context) error {
	return app.ExplainGitHubRun(ctx, action.GitHubOptions{
		URL:          c.RunURL,
		Post:         c.Post,
		LogPath:      c.LogFile,
		JUnitPattern: c.JUnit,
		Retries:      c.Retry,
		Format:       c.Format,
		Warnings:     action.FindUnknownInputs(listInputNames(parsed.Model.Node)),
		StateOptions: c.State.toOptions(c.Index),
		LLM:          action.LLMOptions(c.LLM),
	})
}
