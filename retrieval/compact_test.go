package retrieval_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/store/local"
)

func editDirectory(t *testing.T, directory string) *local.Store {
	t.Helper()
	st, err := local.Edit(t.Context(), directory, func() {})
	requireNoError(t, err)
	t.Cleanup(func() { st.Close() })
	return st
}

// readFiles returns the concatenated content of the files in directory.
func readFiles(t *testing.T, directory string) string {
	t.Helper()
	entries, err := os.ReadDir(directory)
	requireNoError(t, err)
	var content []byte
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(directory, entry.Name()))
		requireNoError(t, err)
		content = append(content, data...)
	}
	return string(content)
}

func TestUpdateErasesDeletedAndReplacedText(t *testing.T) {
	for name, sourceErr := range map[string]error{"source succeeds": nil, "source fails": errors.New("502")} {
		t.Run(name, func(t *testing.T) {
			directory := t.TempDir()
			embedder, _ := newFakeModels(t)
			ix := openTestIndex(t, editDirectory(t, directory), retrieval.Options{Embedder: embedder})
			private := []doc{{ID: "deleted-id", Text: "deleted-text"}, {ID: "edited", Text: "replaced-text"}}
			ix.update(newFakeSource(append(makeUnrelatedIssues(50), private...)...))
			assertEqual(t, "text before the update", strings.Contains(readFiles(t, directory), "deleted-text"), true)

			batch := retrieval.Batch{Documents: []doc{{ID: "edited", Text: "public"}}, Deleted: []string{"deleted-id"}}
			got, err := ix.Update(t.Context(), &fakeSource{
				name:    "tracker",
				batches: []retrieval.Batch{batch},
				err:     sourceErr,
			})
			if !errors.Is(err, sourceErr) {
				t.Fatalf("got error %v, expected %v", err, sourceErr)
			}
			assertEqual(t, "stats", got, stats{Changed: 1, Deleted: 1, Embedded: 1, Total: 51})
			for _, erased := range []string{"deleted-id", "deleted-text", "replaced-text"} {
				assertEqual(t, erased+" in the files", strings.Contains(readFiles(t, directory), erased), false)
			}
			assertEqual(t, "match", ix.search(newTextQuery("public"))[0].ID, "edited")
		})
	}
}
