// Command culprit explains why a CI run failed.
package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"example.com/culprit/action"
)

const (
	exitSuccess = 0
	exitFailure = 1
	exitUsage   = 2
)

// shutdownTimeout is how long a command has to clean up after a signal.
const shutdownTimeout = time.Second

type commands struct {
	Analyze analyzeCommand `cmd:"" help:"Report the failures in CI logs."`
	GitHub  githubCommand  `cmd:"" name:"github" help:"Explain a GitHub Actions run, and comment on its pull request."`
	Jenkins jenkinsCommand `cmd:"" help:"Explain a Jenkins build, and comment on its pull request."`
	Replay  replayCommand  `cmd:"" help:"Show what culprit would have said of past failures. Posts nothing."`
	Index   indexCommand   `cmd:"" help:"Create or update an index of issues and docs."`
	Search  searchCommand  `cmd:"" help:"Find the issues and docs that explain an error."`
	Eval    evalCommand    `cmd:"" help:"Measure each stage of a search on labelled queries."`
	Train   trainCommand   `cmd:"" help:"Train the ranker, the embedder and the reranker on an index's own history."`
	Tune    tuneCommand    `cmd:"" help:"Find the cheapest setting of a large index that reaches a minimum recall."`
	Rerank  rerankCommand  `cmd:"" help:"Print the cross-encoder's score for each passage of each list."`
	Models  modelsCommand  `cmd:"" help:"Download and convert the models ahead of time."`

	Doctor     doctorCommand     `cmd:"" help:"Check the token, permissions, workflow, models, index and services."`
	Completion completionCommand `cmd:"" help:"Print the script that completes commands and flags in a shell."`
	Version    kong.VersionFlag  `help:"Print the version."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// Work that cannot be cancelled, such as reading a pipe, is not waited for.
	context.AfterFunc(ctx, func() {
		stop()
		time.Sleep(shutdownTimeout)
		os.Exit(exitFailure)
	})
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	app := action.New(stdin, stdout, stderr)
	parser := newParser(kong.Writers(stdout, stderr), kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(app))
	if os.Getenv("COMP_LINE") != "" {
		kongplete.Complete(parser)
	}
	if len(args) == 0 {
		// The help is printed, but as an error, so that a script notices.
		parser.Stdout = stderr
		parser.Exit = func(int) { os.Exit(exitUsage) }
	}
	command, err := parser.Parse(convertHelpWords(args))
	if err != nil {
		app.Warn(formatUsageError(err))
		return exitUsage
	}

	err = command.Run()
	if err == nil {
		return exitSuccess
	}
	app.Warn(err.Error())
	if action.IsUsageError(err) {
		return exitUsage
	}
	return exitFailure
}

func newParser(options ...kong.Option) *kong.Kong {
	options = append(options,
		kong.Name("culprit"),
		kong.Description("Explain why a CI run failed."),
		kong.Help(printHelp),
		kong.Vars{"version": "culprit " + getVersion()},
		kong.Resolvers(kong.ResolverFunc(resolveActionInput)),
	)
	return kong.Must(&commands{}, options...)
}
