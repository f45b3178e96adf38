package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"example.com/culprit/internal/spelling"
)

// version is set by a release, with -ldflags "-X main.version=v1.2.3".
var version string

// getVersion is that version, or else the one that Go derived from the module or the commit.
func getVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// examples are shown by each command's --help.
var examples = map[string][]string{
	"culprit": {
		"culprit analyze build.log   # what broke in this log?",
		"culprit github              # and in this branch's last failed run?",
		"culprit doctor              # is everything set up?",
	},
	"analyze": {
		"culprit analyze build.log",
		"make test 2>&1 | culprit analyze --diff main -",
		"culprit analyze --baseline passed.log --junit 'reports/**/*.xml' failed.log",
		"culprit analyze --index .culprit --format json logs_123.zip",
	},
	"github": {
		"culprit github   # the current branch's last failed run",
		"culprit github https://github.com/OWNER/REPO/actions/runs/123",
		"culprit github --post https://github.com/OWNER/REPO/pull/7",
	},
	"jenkins": {
		"culprit jenkins https://ci.example.com/job/shop/lastFailedBuild/",
		"culprit jenkins --sweep progress.json --output reports",
	},
	"replay": {
		"culprit replay OWNER/REPO",
		"culprit replay --last 30 https://ci.example.com/job/shop/",
	},
	"index": {
		"culprit index --index .culprit --github OWNER/REPO --docs .",
		"culprit index --index .culprit   # the sources in .github/culprit.yml",
		"culprit index --index qdrants://HOST:6334/shop --jira 'project = OPS'",
	},
	"search": {
		"culprit search --index .culprit 'ld terminated with signal 9'",
		"culprit search --index .culprit --format json --queries queries.jsonl",
	},
	"eval": {
		"culprit eval --github OWNER/REPO",
		"culprit eval --index .culprit --beir scifact",
	},
	"train": {
		"culprit train --index .culprit",
		"culprit train ranker --index .culprit --beir scifact",
		"culprit train reranker --lists lists.jsonl --out tuned --budget 10m",
	},
	"tune": {
		"culprit tune --index .culprit",
		"culprit tune --index qdrants://HOST:6334/shop --recall 0.95",
	},
	"rerank": {"culprit rerank --lists lists.jsonl --precision fp32"},
	"models": {
		"culprit models",
		"culprit models --device cuda --into models",
	},
	"doctor": {
		"culprit doctor",
		"culprit doctor OWNER/REPO --index .culprit",
	},
	"completion": {
		"source <(culprit completion bash)   # in ~/.bashrc",
		"source <(culprit completion zsh)    # in ~/.zshrc, after compinit",
		"culprit completion fish | source    # in ~/.config/fish/config.fish",
	},
}

// convertHelpWords reads the words help and version as the flags, and no word as a call for help.
func convertHelpWords(args []string) []string {
	switch {
	case len(args) == 0:
		return []string{"--help"}
	case args[0] == "help" || args[0] == "version":
		return append(slices.Clone(args[1:]), "--"+args[0])
	}
	return args
}

// printHelp closes the usual help with examples.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	options.Compact = true
	options.WrapUpperBound = 110
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil {
		return err
	}
	_, err := fmt.Fprintf(ctx.Stdout, "\nExamples:\n  %s\n", strings.Join(examples[cmp.Or(getCommandName(ctx), "culprit")], "\n  "))
	return err
}

// getCommandName is the first word of the command that was called, if any.
func getCommandName(ctx *kong.Context) string {
	for _, step := range ctx.Path {
		if step.Command != nil {
			return step.Command.Name
		}
	}
	return ""
}

// formatUsageError adds to the parser's error the nearest flag, and where to read more.
func formatUsageError(err error) string {
	parseErr, ok := errors.AsType[*kong.ParseError](err)
	if !ok {
		return err.Error()
	}
	message := err.Error()
	// kong names every flag within two edits, and none beyond.
	if rest, isUnknown := strings.CutPrefix(message, "unknown flag --"); isUnknown {
		typed, _, _ := strings.Cut(rest, ",")
		var names []string
		for _, flag := range parseErr.Context.Flags() {
			names = append(names, flag.Name)
		}
		message = fmt.Sprintf(`unknown flag --%s, did you mean "--%s"?`, typed, spelling.FindNearest(typed, names))
	}
	if args := parseErr.Context.Args; getCommandName(parseErr.Context) == "" && len(args) > 0 {
		if info, err := os.Stat(args[0]); err == nil && info.Mode().IsRegular() {
			message = fmt.Sprintf(`name a command first, as in "culprit analyze %s"`, args[0])
		}
	}
	return fmt.Sprintf("%s (see %s --help)", message, strings.TrimSpace("culprit "+getCommandName(parseErr.Context)))
}
