// Package jsonl reads files of JSON lines, and indexes those of BEIR rows.
package jsonl

import (
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"example.com/culprit/internal/checkout"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/source/internal/feed"
)

// New returns the source for a file of BEIR rows. A row that is removed from the file is
// deleted from the index. A pipe only adds and replaces rows.
func New(path string) (retrieval.Source, error) {
	if path == "-" {
		return &fileSource{path: path, name: pipeName}, nil
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a directory, expected a file of JSON lines", path)
	case !info.Mode().IsRegular() || filepath.Dir(path) == "/dev":
		return &fileSource{path: path, name: pipeName}, nil
	}
	resolved, err := checkout.ResolvePath(path)
	if err != nil {
		return nil, err
	}
	worktree := checkout.Find(filepath.Dir(resolved))
	return &fileSource{
		path:       path,
		name:       "jsonl:" + worktree.GetSourceName(resolved),
		repository: worktree.GetRepository(worktree.GetRelativePath(resolved)),
	}, nil
}

// pipeName is the source name of every pipe. A pipe's rows are never a complete listing.
const pipeName = "jsonl:-"

type fileSource struct{ path, name, repository string }

func (f *fileSource) Name() string { return f.name }

func (f *fileSource) Changes(ctx context.Context, _ retrieval.SourceState) iter.Seq2[retrieval.Batch, error] {
	return feed.Batches(func(emit feed.Emit) error {
		out := feed.Listing{Emit: emit}
		for doc, err := range ReadRows(f.path) {
			if err != nil {
				return err
			}
			doc.Source = f.name
			doc.Repository = f.repository
			if err := out.Add(ctx, doc); err != nil {
				return err
			}
		}
		if f.name != pipeName {
			return out.Finish()
		}
		if out.Len() == 0 {
			return fmt.Errorf("pipe %s has no rows", f.path)
		}
		return out.Flush()
	})
}
