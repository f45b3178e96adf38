package docs

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"path/filepath"
	"strings"

	"example.com/culprit/internal/checkout"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/source/internal/feed"
)

// A deletedDirectory is the source for a directory that git removed along with
// its last file. It deletes the directory's documents from the index, and then
// returns err, because the path may also be misspelled.
type deletedDirectory struct {
	name string
	err  error
}

func (d deletedDirectory) Name() string { return d.name }

func (d deletedDirectory) Changes(context.Context, retrieval.SourceState) iter.Seq2[retrieval.Batch, error] {
	return feed.Batches(func(emit feed.Emit) error {
		if err := emit(retrieval.Batch{Empty: true}); err != nil {
			return err
		}
		return d.err
	})
}

// findDeletedDirectory returns the source name of a missing directory if it is
// inside a checkout that tracks no file under it. A directory that is missing
// for another reason, such as a sparse checkout or an unmounted volume, may
// still have documents.
func findDeletedDirectory(directory string) (name string, deleted bool) {
	ancestor := filepath.Clean(directory)
	missingPath := ""
	resolved, err := checkout.ResolvePath(ancestor)
	for errors.Is(err, fs.ErrNotExist) && ancestor != filepath.Dir(ancestor) {
		missingPath = filepath.Join(filepath.Base(ancestor), missingPath)
		ancestor = filepath.Dir(ancestor)
		resolved, err = checkout.ResolvePath(ancestor)
	}
	if err != nil {
		return "", false
	}
	worktree := checkout.Find(resolved)
	if worktree.Tracked == nil {
		return "", false
	}
	resolved = filepath.Join(resolved, missingPath)
	prefix := worktree.GetRelativePath(resolved) + "/"
	for trackedPath := range worktree.Tracked {
		// A sparse index and a submodule have one entry for a whole directory.
		containsDirectory := strings.HasPrefix(prefix, strings.TrimSuffix(trackedPath, "/")+"/")
		if containsDirectory || strings.HasPrefix(trackedPath, prefix) {
			return "", false
		}
	}
	return namePrefix + worktree.GetSourceName(resolved), true
}
