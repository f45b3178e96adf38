// Generate makes training cases for the ranker of changed lines. It takes a
// range of a project's commits, verifies that the checks pass at its head,
// alters one line, and saves a case if a check then fails. About a fifth of the
// cases are innocent: the range is unaltered, and the failure comes from the
// environment or from a file that the range did not change.
//
// Usage:
//
//	generate -projects FILE -output DIRECTORY [-cases N] [-seed N] [-scratch DIRECTORY]
//
// Cases are appended to OWNER+NAME.jsonl in the output directory, and a later
// run resumes from those files. The projects' commands run without a sandbox,
// so list only projects that you trust.
//
// # Input file
//
// The file holds a JSON array of projects:
//
//	[{
//		"source": "acme/shop",
//		"git_directory": "clones/shop",
//		"commit_count": 40,
//		"timeout_seconds": 120,
//		"environment": ["PYTHONPATH=src"],
//		"setup": "python -m venv .venv && .venv/bin/pip install pytest ruff",
//		"checks": [
//			{"name": "test", "command": ".venv/bin/pytest"},
//			{"name": "lint", "command": ".venv/bin/ruff check", "lint": true}
//		],
//		"sources": ["src/**/*.py"],
//		"tests": ["tests/**/*.py"],
//		"configuration": {"pyproject.toml": "^(testpaths|select) "},
//		"dependencies": {"pyproject.toml": ">="},
//		"faults": ["export TZ=Asia/Tokyo", "ulimit -n 8"]
//	}]
//
// A range ends at one of the newest commit_count commits on the first-parent
// line of git_directory. The setup command runs after each checkout. Commands
// run in bash, with environment and only PATH, HOME, LANG and CI besides; HOME is
// a scratch directory. If a check fails at the head, the range is skipped, or
// only that check if it is marked as lint.
//
// The globs in sources and tests select the files whose changed lines may be
// altered. The objects configuration and dependencies map a path to a regular
// expression for the lines that may be altered. Few ranges change those lines,
// so they are eligible in every range. Each of faults is a shell command that
// runs before a check to break its environment.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

// maxEmptyRanges is the number of consecutive ranges without a case after which a project is dropped.
const maxEmptyRanges = 8

type options struct {
	projectsPath     string
	outputDirectory  string
	scratchDirectory string
	caseCount        int
	seed             uint64
}

func main() {
	var opts options
	flag.StringVar(&opts.projectsPath, "projects", "", "JSON `file` that lists the projects")
	flag.StringVar(&opts.outputDirectory, "output", "", "`directory` for the cases")
	flag.StringVar(&opts.scratchDirectory, "scratch", "", "`directory` that keeps checkouts and build caches (default temporary)")
	flag.IntVar(&opts.caseCount, "cases", 40, "minimum `number` of cases per project")
	flag.Uint64Var(&opts.seed, "seed", 1, "random seed")
	flag.Parse()
	if opts.projectsPath == "" || opts.outputDirectory == "" {
		log.Fatal("-projects and -output are required")
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := generateCases(ctx, opts)
	stop()
	if err != nil && !errors.Is(err, context.Canceled) {
		log.Fatal(err)
	}
}

func generateCases(ctx context.Context, opts options) error {
	projects, err := readProjects(opts.projectsPath)
	if err != nil {
		return err
	}
	if opts.scratchDirectory == "" {
		opts.scratchDirectory, err = os.MkdirTemp("", "generate")
		if err != nil {
			return err
		}
		defer os.RemoveAll(opts.scratchDirectory)
	}

	var generators []*generator
	for _, project := range projects {
		g, err := newGenerator(ctx, project, opts)
		if err != nil {
			return err
		}
		generators = append(generators, g)
	}
	return runRoundRobin(ctx, generators, opts.caseCount)
}

// runRoundRobin processes one range per project in turn, so that an interrupted run covers all projects.
func runRoundRobin(ctx context.Context, generators []*generator, caseCount int) error {
	isFinished := func(g *generator) bool {
		return len(g.dataset.cases) >= caseCount || g.emptyRangeCount >= maxEmptyRanges
	}
	for len(generators) > 0 {
		generators = slices.DeleteFunc(generators, isFinished)
		for _, g := range generators {
			err := g.processNextRange(ctx)
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if err != nil {
				log.Printf("%s: skipped a range: %v", g.project.Source, err)
			}
			log.Printf("%s: %d cases", g.project.Source, len(g.dataset.cases))
		}
	}
	return nil
}
