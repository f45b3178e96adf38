package retrieval_test

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/store/local"
)

// makeFixtureDocuments returns the documents in testdata/index-1, whose vectors are fakeModel's.
func makeFixtureDocuments() map[string]doc {
	return map[string]doc{
		"pool": {
			ID: "pool", Source: "tracker", Kind: retrieval.Issue, Title: "Checkout tests hang", Text: poolError,
			Comments: []retrieval.Comment{{ID: "1", Text: "Naïve fix: restart", Created: makeDate(2), Trusted: true}},
			URL:      "https://example.com/1", State: "open", Labels: []string{"flaky"}, Created: makeDate(1),
			Trusted: true,
			Pins:    [][]string{{"no route to builder02"}}, Repository: "acme/shop", Shareable: true,
		},
		"again": {ID: "again", Source: "tracker", Text: peerError, DuplicateOf: "pool", Created: makeDate(3)},
		"guide": {ID: "guide", Source: "tracker", Kind: retrieval.Doc, Title: "Proxies", Text: "Set HTTPS_PROXY."},
	}
}

// The fixture must not be regenerated: every release must open it.
func TestIndexOfFormat1(t *testing.T) {
	path := t.TempDir()
	requireNoError(t, os.CopyFS(path, os.DirFS("testdata/index-1")))
	st, err := local.Edit(t.Context(), path, func() {})
	requireNoError(t, err)
	defer st.Close()
	ix := openTestIndex(t, st, retrieval.Options{Embedder: &fakeModel{name: "words", remainingCalls: -1}})
	if diff := cmp.Diff(makeFixtureDocuments(), ix.getDocuments()); diff != "" {
		t.Errorf("(-expected +got):\n%s", diff)
	}
	for _, query := range []string{poolError, peerError, "no route to builder02"} {
		assertEqual(t, query, ix.search(newTextQuery(query))[0].ID, "pool")
	}
	tracker := &fakeSource{name: "tracker"}
	assertEqual(t, "update", ix.update(tracker), stats{Total: 3})
	assertEqual(t, "cursor", tracker.since.Cursor, "page 2")
}
