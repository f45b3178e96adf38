package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// generator makes the cases of one project.
type generator struct {
	project         project
	workspace       workspace
	dataset         *dataset
	commits         []string
	random          *rand.Rand
	emptyRangeCount int // consecutive ranges that gave no case
}

func newGenerator(ctx context.Context, p project, opts options) (*generator, error) {
	if err := os.MkdirAll(opts.outputDirectory, 0o755); err != nil {
		return nil, err
	}
	fileName := strings.ReplaceAll(p.Source, "/", "+") + ".jsonl"
	d, err := readDataset(filepath.Join(opts.outputDirectory, fileName))
	if err != nil {
		return nil, err
	}
	w, err := openWorkspace(ctx, p, opts.scratchDirectory)
	if err != nil {
		return nil, err
	}
	commits, err := w.listCommits(ctx)
	if err != nil {
		return nil, err
	}
	// The case count keeps a resumed run from repeating the earlier run's draws.
	stream := xxhash.Sum64String(p.Source) + uint64(len(d.cases))
	random := rand.New(rand.NewPCG(opts.seed, stream))
	return &generator{project: p, workspace: w, dataset: d, commits: commits, random: random}, nil
}

// processNextRange selects a range and saves its cases.
func (g *generator) processNextRange(ctx context.Context) error {
	g.emptyRangeCount++
	r, err := g.selectRange(ctx)
	if err != nil {
		return err
	}
	if _, err := g.workspace.runGit(ctx, "checkout", "--force", "--detach", r.head); err != nil {
		return err
	}
	baselines, err := g.workspace.runBaselines(ctx, g.project)
	if err != nil {
		return fmt.Errorf("%.7s: %w", r.head, err)
	}
	lines, err := g.workspace.readCodeLines(ctx, g.project)
	if err != nil {
		return err
	}
	unusedLines := slices.DeleteFunc(lines, func(line sourceLine) bool {
		return g.dataset.hasNote(line.formatNote())
	})
	e := experiment{
		generator:   g,
		commitRange: r,
		baselines:   baselines,
		mutator:     mutator{project: g.project, commitRange: r, random: g.random, lines: unusedLines},
	}
	return e.runTrials(ctx)
}

func (g *generator) saveCase(c trainingCase) error {
	c.Source = g.project.Source
	c.ID = fmt.Sprintf("%s-%03d", strings.ReplaceAll(c.Source, "/", "-"), len(g.dataset.cases)+1)
	g.emptyRangeCount = 0
	return g.dataset.appendCase(c)
}
