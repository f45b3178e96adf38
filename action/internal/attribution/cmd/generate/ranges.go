package main

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/sourcegraph/go-diff/diff"
)

const (
	maxSmallHunks    = 5
	maxLargeHunks    = 60
	maxPatchBytes    = 300_000
	maxRangeAttempts = 30
)

// commitRange is the change from base to head.
type commitRange struct {
	base, head string
	patch      string
	hunkCount  int
	files      map[string]fileChange // by path at the head
}

// fileChange holds line numbers at the head.
type fileChange struct {
	added   []int
	context []int // the unchanged lines of the hunks
}

// selectRange returns an unused range that changes a source file. A third of the ranges are small.
func (g *generator) selectRange(ctx context.Context) (commitRange, error) {
	isSmall := g.random.IntN(3) == 0
	for range maxRangeAttempts {
		minHunks, maxHunks := 1, maxSmallHunks
		if !isSmall {
			// The minimum is log-uniform, so that medium ranges outnumber the largest.
			scale := math.Pow(maxLargeHunks/maxSmallHunks, 0.9*g.random.Float64())
			minHunks, maxHunks = int(maxSmallHunks*scale), maxLargeHunks
		}
		headIndex := g.random.IntN(min(g.project.CommitCount, len(g.commits)))
		r, err := g.workspace.extendRange(ctx, g.commits[headIndex:], minHunks)
		if err != nil {
			return commitRange{}, err
		}
		fits := r.hunkCount <= maxHunks && len(r.patch) <= maxPatchBytes
		if fits && r.addsLines(g.project.isSource) && !g.dataset.hasRange(r.base, r.head) {
			return r, nil
		}
	}
	return commitRange{}, errors.New("found no unused range that changes a source file")
}

// extendRange returns the shortest range that ends at commits[0] and has minHunks hunks, or else the longest.
func (w workspace) extendRange(ctx context.Context, commits []string, minHunks int) (commitRange, error) {
	var r commitRange
	for _, base := range commits[1:] {
		patch, err := w.runGit(ctx, "diff", "-M", base, commits[0])
		if err != nil {
			return commitRange{}, err
		}
		r, err = parseRange(base, commits[0], patch)
		if err != nil || r.hunkCount >= minHunks {
			return r, err
		}
	}
	return r, nil
}

func parseRange(base, head, patch string) (commitRange, error) {
	fileDiffs, err := diff.ParseMultiFileDiff([]byte(patch))
	if err != nil {
		return commitRange{}, err
	}
	r := commitRange{base: base, head: head, patch: patch, files: map[string]fileChange{}}
	for _, fileDiff := range fileDiffs {
		path := strings.TrimPrefix(fileDiff.NewName, "b/")
		r.files[path] = parseHunks(fileDiff.Hunks)
		r.hunkCount += len(fileDiff.Hunks)
	}
	return r, nil
}

func parseHunks(hunks []*diff.Hunk) fileChange {
	var change fileChange
	for _, hunk := range hunks {
		number := int(hunk.NewStartLine)
		for line := range bytes.Lines(hunk.Body) {
			switch line[0] {
			case '+':
				change.added = append(change.added, number)
				number++
			case ' ':
				change.context = append(change.context, number)
				number++
			}
		}
	}
	return change
}

func (r commitRange) addsLines(matchPath func(string) bool) bool {
	for path, change := range r.files {
		if matchPath(path) && len(change.added) > 0 {
			return true
		}
	}
	return false
}

func (r commitRange) isAdded(line sourceLine) bool {
	return slices.Contains(r.files[line.file.path].added, line.number)
}

// isDeletable reports whether line is in a hunk that would still mark its position after its deletion.
func (r commitRange) isDeletable(line sourceLine) bool {
	change := r.files[line.file.path]
	isInsideAddition := r.isAdded(line) && slices.Contains(change.added, line.number+1)
	return isInsideAddition || slices.Contains(change.context, line.number)
}

func (r commitRange) isOutside(line sourceLine) bool {
	_, isChanged := r.files[line.file.path]
	return !isChanged
}

// showsEdit reports whether the patch, which includes e, has e's line. An edit that restores
// the base's text removes its line from the patch.
func (r commitRange) showsEdit(e edit) bool {
	change := r.files[e.Path]
	if slices.Contains(change.added, e.Line) {
		return true
	}
	return e.Delete > 0 && slices.Contains(change.context, e.Line)
}
