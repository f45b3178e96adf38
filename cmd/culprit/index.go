package main

import (
	"context"

	"example.com/culprit/action"
)

type indexCommand struct {
	requiredIndexFlag
	Rebuild bool        `help:"First rebuild the index from its stored documents, as a change of embedder requires."`
	Runs    string      `placeholder:"OWNER/REPO" help:"Save a repository's failed runs, their fixes and feedback; or, given its URL, the builds of a Jenkins job or folder."`
	Sources sourceFlags `embed:""`
	Qdrant  qdrantFlags `embed:""`
	State   stateFlags  `embed:""`
}

// sourceFlags convert to [action.SourceOptions].
type sourceFlags struct {
	JSONL     []string `name:"jsonl" sep:"none" placeholder:"FILE" help:"Index a file of BEIR rows. Each source flag may be repeated."`
	Docs      []string `sep:"none" placeholder:"DIR" help:"Index the Markdown, reStructuredText, AsciiDoc, HTML and text in a directory."`
	GitHub    []string `name:"github" placeholder:"OWNER/REPO" help:"Index a repository's issues and merged pull requests."`
	Jira      []string `sep:"none" placeholder:"JQL" help:"Index the Jira issues that a query finds. Reads JIRA_TOKEN, and on Cloud JIRA_EMAIL."`
	JiraURL   string   `env:"JIRA_URL" placeholder:"URL" help:"The Jira site."`
	Shareable bool     `help:"Let these sources be quoted to the readers of any repository."`
}

// qdrantFlags convert to [action.Layout].
type qdrantFlags struct {
	Shards   uint32 `placeholder:"N" help:"Shards of a new or rebuilt Qdrant collection."`
	Replicas uint32 `placeholder:"N" help:"Copies of each shard of a new or rebuilt Qdrant collection."`
}

func (c *indexCommand) Run(ctx context.Context, app *action.App) error {
	return app.UpdateIndex(ctx, action.IndexOptions{
		StateOptions: c.State.toOptions(c.Index),
		Sources:      action.SourceOptions(c.Sources),
		RunsTarget:   c.Runs,
		Rebuild:      c.Rebuild,
		Layout:       action.Layout(c.Qdrant),
	})
}
