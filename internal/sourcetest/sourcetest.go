// Package sourcetest holds what the tests of every source need.
package sourcetest

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/culprit/retrieval"
)

// An Index applies a source's batches to a map, as the real one does to its store.
type Index struct {
	Docs   map[string]retrieval.Document
	Cursor string
	// Yielded counts the documents of the last update, and Warnings are those of all.
	Yielded  int
	Warnings []string
}

// Warn collects a source's warning.
func (ix *Index) Warn(format string, args ...any) {
	ix.Warnings = append(ix.Warnings, fmt.Sprintf(format, args...))
}

// Update reads the changes of src.
func (ix *Index) Update(ctx context.Context, src retrieval.Source) error {
	ix.Yielded = 0
	if ix.Docs == nil {
		ix.Docs = map[string]retrieval.Document{}
	}
	for batch, err := range src.Changes(ctx, retrieval.SourceState{Cursor: ix.Cursor, Get: ix.get}) {
		if err != nil {
			return err
		}
		present := map[string]bool{}
		for _, id := range batch.Present {
			present[id] = true
		}
		maps.DeleteFunc(ix.Docs, func(id string, _ retrieval.Document) bool {
			return batch.Empty || slices.Contains(batch.Deleted, id) || (len(present) > 0 && !present[id])
		})
		for _, doc := range batch.Documents {
			ix.Docs[doc.ID] = doc
		}
		ix.Cursor = batch.Cursor
		ix.Yielded += len(batch.Documents)
	}
	return nil
}

func (ix *Index) get(_ context.Context, ids []string) ([]retrieval.Document, error) {
	var docs []retrieval.Document
	for _, id := range ids {
		if doc, ok := ix.Docs[id]; ok {
			doc.Comments = slices.Clone(doc.Comments)
			docs = append(docs, doc)
		}
	}
	return docs, nil
}

// IDs returns the sorted IDs of the documents.
func (ix *Index) IDs() []string { return slices.Sorted(maps.Keys(ix.Docs)) }

// Comments returns the text of a document's comments that have any.
func (ix *Index) Comments(id string) []string {
	var texts []string
	for _, comment := range ix.Docs[id].Comments {
		if comment.Text != "" {
			texts = append(texts, comment.Text)
		}
	}
	return texts
}

// RequireNoError fails the test immediately if err is not nil.
func RequireNoError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// AssertEqual reports how got differs from expected.
func AssertEqual[T any](tb testing.TB, got, expected T) {
	tb.Helper()
	if diff := cmp.Diff(expected, got, cmpopts.EquateEmpty()); diff != "" {
		tb.Errorf("(-expected +got):\n%s", diff)
	}
}

// AssertError checks that the message of err contains substring.
func AssertError(tb testing.TB, err error, substring string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), substring) {
		tb.Errorf("got error %v, expected one with %q", err, substring)
	}
}

// WriteFiles creates files under dir, by their slash-separated paths, and returns dir.
func WriteFiles(tb testing.TB, dir string, files map[string]string) string {
	tb.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		RequireNoError(tb, os.MkdirAll(filepath.Dir(path), 0o755))
		RequireNoError(tb, os.WriteFile(path, []byte(content), 0o644))
	}
	return dir
}

// CreateCheckout returns a git checkout of origin that tracks files.
func CreateCheckout(tb testing.TB, origin string, files map[string]string) string {
	tb.Helper()
	dir := WriteFiles(tb, tb.TempDir(), files)
	RunGit(tb, dir, "init")
	RunGit(tb, dir, "remote", "add", "origin", origin)
	RunGit(tb, dir, "add", "--force", ".")
	return dir
}

// RunGit runs git in dir, isolated from the user's configuration and GIT_* variables.
func RunGit(tb testing.TB, dir string, args ...string) {
	tb.Helper()
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com"}
	git := exec.CommandContext(tb.Context(), "git", append(identity, args...)...)
	git.Dir = dir
	git.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	if output, err := git.CombinedOutput(); err != nil {
		tb.Fatalf("git %s: %v\n%s", args, err, output)
	}
}
