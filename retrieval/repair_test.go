package retrieval_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/culprit/internal/qdranttest"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/store"
	"example.com/culprit/retrieval/store/local"
	"example.com/culprit/retrieval/store/qdrant"
)

func makeRows(prefix string, count int) []doc {
	rows := make([]doc, count)
	for i := range rows {
		rows[i] = doc{ID: fmt.Sprint(prefix, i), Text: fmt.Sprintf("text of %s%d.", prefix, i)}
	}
	return rows
}

// findSegment returns the path of the segment file that contains text.
func findSegment(t *testing.T, directory, text string) string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(directory, "*.culprit-segment"))
	requireNoError(t, err)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		requireNoError(t, err)
		if bytes.Contains(data, []byte(text)) {
			return path
		}
	}
	t.Fatalf("got segments %q, expected one that contains %q", paths, text)
	return ""
}

func rewriteFile(t *testing.T, path string, change func([]byte) []byte) {
	t.Helper()
	data, err := os.ReadFile(path)
	requireNoError(t, err)
	requireNoError(t, os.WriteFile(path, change(data), 0o600))
}

func TestRepairKeepsEveryReadableDocument(t *testing.T) {
	replace := func(old, replacement string) func([]byte) []byte {
		return func(data []byte) []byte { return bytes.Replace(data, []byte(old), []byte(replacement), 1) }
	}
	truncateAt := func(text string) func([]byte) []byte {
		return func(data []byte) []byte {
			prefix, _, found := bytes.Cut(data, []byte(text))
			if !found {
				t.Errorf("got a file without %q, expected to truncate it there", text)
			}
			return prefix
		}
	}
	for name, test := range map[string]struct {
		inManifest bool
		// corrupt is nil to remove the file.
		corrupt func([]byte) []byte
		// lost are the unreadable documents, and restored the deleted ones that reappear.
		lost, restored []string
		embeddedCount  int
	}{
		"manifest removed": {inManifest: true, restored: []string{"a2"}, embeddedCount: 7},
		"manifest truncated": {
			inManifest:    true,
			corrupt:       truncateAt("segments"),
			restored:      []string{"a2"},
			embeddedCount: 7,
		},
		"segment removed":   {lost: []string{"a0", "a1", "a3", "a4"}},
		"segment truncated": {corrupt: truncateAt("text of a4"), lost: []string{"a4"}, embeddedCount: 3},
		"footer corrupt":    {corrupt: replace(`{"rows"`, `["rows"`), embeddedCount: 4},
		"offsets zeroed":    {corrupt: func(data []byte) []byte { clear(data[:64]); return data }, embeddedCount: 4},
		"payload corrupt": {
			corrupt:       replace(`{"document":{"id":"a1"`, `{"docXment":{"id":"a1"`),
			lost:          []string{"a1"},
			embeddedCount: 3,
		},
	} {
		t.Run(name, func(t *testing.T) {
			directory := t.TempDir()
			embedder, _ := newFakeModels(t)
			opts := retrieval.Options{Embedder: embedder}
			ix := openTestIndex(t, editDirectory(t, directory), opts)
			ix.update(newFakeSource(makeRows("a", 5)...))
			ix.update(&fakeSource{
				name:    "tracker",
				batches: []retrieval.Batch{{Documents: makeRows("b", 2), Cursor: "page 2"}},
			})
			expected := ix.getDocuments()
			// An interrupted update leaves a deleted row in its segment.
			requireNoError(t, ix.store.Write(t.Context(), store.Change{Delete: []string{"a2"}}))
			requireNoError(t, ix.store.Close())
			maps.DeleteFunc(expected, func(id string, _ doc) bool {
				return slices.Contains(test.lost, id) || (id == "a2" && !slices.Contains(test.restored, id))
			})

			path := findSegment(t, directory, "text of a0")
			if test.inManifest {
				path = filepath.Join(directory, "culprit-index.json")
			}
			if test.corrupt == nil {
				requireNoError(t, os.Remove(path))
			} else {
				rewriteFile(t, path, test.corrupt)
			}

			st := editDirectory(t, directory)
			if _, err := retrieval.Open(t.Context(), st, opts); !errors.Is(err, store.ErrCorrupt) {
				t.Fatalf("Open: got error %v, expected %v", err, store.ErrCorrupt)
			}
			requireNoError(t, retrieval.Repair(t.Context(), st, retrieval.Options{}))
			ix = openTestIndex(t, st, opts)
			if diff := cmp.Diff(expected, ix.getDocuments()); diff != "" {
				t.Errorf("documents (-expected +got):\n%s", diff)
			}
			tracker := &fakeSource{name: "tracker"}
			assertEqual(t, "embedded documents", ix.update(tracker).Embedded, test.embeddedCount)
			assertEqual(t, "cursor", tracker.since.Cursor, "")
			assertEqual(t, "match", ix.search(newTextQuery("text of b1"))[0].ID, "b1")
			assertEqual(t, "deleted text in the files", strings.Contains(readFiles(t, directory), "text of a2"),
				test.restored != nil)
		})
	}
}

func TestSourceReplacesADocumentWhoseTextWasCorrupted(t *testing.T) {
	directory := t.TempDir()
	rows := newFakeSource(makeRows("a", 1)...)
	ix := openTestIndex(t, editDirectory(t, directory), retrieval.Options{})
	ix.update(rows)
	requireNoError(t, ix.store.Close())
	rewriteFile(t, findSegment(t, directory, "text of"), func(data []byte) []byte {
		return bytes.Replace(data, []byte("text of"), []byte("texu of"), 1)
	})
	st := editDirectory(t, directory)
	requireNoError(t, retrieval.Repair(t.Context(), st, retrieval.Options{}))
	ix = openTestIndex(t, st, retrieval.Options{})
	assertEqual(t, "text after the repair", ix.getDocuments()["a0"].Text, "texu of a0.")
	ix.update(rows)
	assertEqual(t, "text after the update", ix.getDocuments()["a0"].Text, "text of a0.")
}

func TestCorruptMetadataAndRecordsInEveryStore(t *testing.T) {
	remote, err := qdrant.Open(t.Context(), "qdrant://"+qdranttest.Start(t, "")+"/shop", qdrant.Options{})
	requireNoError(t, err)
	defer remote.Close()
	for name, st := range map[string]store.Store{"local": local.Memory(), "qdrant": remote} {
		t.Run(name, func(t *testing.T) {
			openTestIndex(t, st, retrieval.Options{}).update(newFakeSource(makeRows("a", 3)...))
			listIDs := func() string {
				return fmt.Sprint(slices.Sorted(maps.Keys(openTestIndex(t, st, retrieval.Options{}).getDocuments())))
			}

			requireNoError(t, st.Write(t.Context(), store.Change{Metadata: []byte(`{"format":`)}))
			_, err := retrieval.Open(t.Context(), st, retrieval.Options{})
			if !errors.Is(err, store.ErrCorrupt) || !strings.Contains(err.Error(), "run culprit index") {
				t.Errorf("Open: got error %v, expected one that names the repair", err)
			}
			requireNoError(t, retrieval.Repair(t.Context(), st, retrieval.Options{}))
			assertEqual(t, "documents after corrupt metadata", listIDs(), "[a0 a1 a2]")

			requireNoError(t, st.Write(t.Context(), store.Change{
				Upsert: []store.Record{{ID: "a1", Payload: []byte("{")}},
			}))
			err = openTestIndex(t, st, retrieval.Options{}).ForEachDocument(t.Context(), func(doc) {})
			if !errors.Is(err, store.ErrCorrupt) || !strings.Contains(err.Error(), "--rebuild") {
				t.Errorf("Each: got error %v, expected one that names the repair", err)
			}
			requireNoError(t, retrieval.Rebuild(t.Context(), st, retrieval.Options{}))
			assertEqual(t, "documents after a corrupt record", listIDs(), "[a0 a2]")
		})
	}
}
