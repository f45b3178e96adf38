package retrieval_test

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/culprit/analyzer/redact"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/store"
	"example.com/culprit/retrieval/store/local"
)

type (
	doc   = retrieval.Document
	stats = retrieval.Stats
)

func TestOnlyWhatChangedIsEmbeddedAgain(t *testing.T) {
	embedder, _ := newFakeModels(t)
	a := doc{ID: "a", Title: "Disk", Text: "full\n\nagain"}
	b := doc{ID: "b", Title: "Only a title"}
	ix := openTestIndex(t, local.Memory(), retrieval.Options{Embedder: embedder})
	assertEqual(t, "first", ix.update(newFakeSource(a, b)), stats{Added: 2, Embedded: 2, Total: 2})
	embedder.takeInputs()
	assertEqual(t, "unchanged", ix.update(newFakeSource(a, b)), stats{Total: 2})
	b.State = "closed"
	assertEqual(t, "closed", ix.update(newFakeSource(a, b)), stats{Changed: 1, Total: 2})
	assertEqual(t, "read", len(embedder.takeInputs()), 0)
	a.Comments = []retrieval.Comment{{ID: "left out"}, {ID: "1", Text: "same here"}}
	assertEqual(t, "commented", ix.update(newFakeSource(a)), stats{Changed: 1, Embedded: 1, Total: 2})
	assertEqual(t, "read", fmt.Sprint(embedder.takeInputs()), "[Disk\nsame here]")
	assertEqual(t, "state", ix.search(newTextQuery("only a title"))[0].State, "closed")
}

func TestSourceDeletesOnlyItsOwnDocuments(t *testing.T) {
	ix := buildTestIndex(t, retrieval.Options{}, doc{ID: "a"}, doc{ID: "b"}, doc{ID: "c"})
	other := &fakeSource{
		name: "docs",
		batches: []retrieval.Batch{
			{Documents: []doc{{ID: "guide"}}, Deleted: []string{"a"}, Present: []string{"guide"}},
		},
	}
	tracker := &fakeSource{
		name:    "tracker",
		batches: []retrieval.Batch{{Present: []string{}}, {Deleted: []string{"b", "unknown"}}, {Present: []string{"a"}}},
	}
	assertEqual(t, "stats", ix.update(other, tracker), stats{Added: 1, Deleted: 2, Total: 2})
	assertEqual(t, "left", fmt.Sprint(slices.Sorted(maps.Keys(ix.getDocuments()))), "[a guide]")
	ownDocuments, err := tracker.since.Get(t.Context(), []string{"a", "guide"})
	requireNoError(t, err)
	assertEqual(t, "documents that the source can get", len(ownDocuments), 1)
}

func TestDuplicateIDs(t *testing.T) {
	ix := buildTestIndex(t, retrieval.Options{}, doc{ID: "1", Title: "first"}, doc{ID: "1", Title: "second"})
	assertEqual(t, "title", ix.getDocuments()["1"].Title, "second")
	ix.update(&fakeSource{name: "export", batches: newFakeSource(doc{ID: "1", Title: "third"}).batches})
	ix.assertWarnings("documents of export replaced those of tracker")
}

func TestFailedSourceResumesAndDoesNotStopOthers(t *testing.T) {
	sourceErr := errors.New("502")
	failing := &fakeSource{
		name:    "jira",
		batches: []retrieval.Batch{{Documents: []doc{{ID: "a"}}, Cursor: "page 2"}},
		err:     sourceErr,
	}
	ix := openTestIndex(t, local.Memory(), retrieval.Options{})
	got, err := ix.Update(t.Context(), failing, newFakeSource(doc{ID: "b"}))
	if !errors.Is(err, sourceErr) || !strings.HasPrefix(err.Error(), "jira: ") {
		t.Errorf("got error %v, expected the source's error with its name", err)
	}
	assertEqual(t, "stats", got, stats{Added: 2, Total: 2})
	requireNoError(t, retrieval.Rebuild(t.Context(), ix.store, retrieval.Options{}))
	failing.err = nil
	openTestIndex(t, ix.store, retrieval.Options{}).update(failing)
	assertEqual(t, "cursor", failing.since.Cursor, "page 2")
}

func TestEmbeddingIsDeferredAndResumable(t *testing.T) {
	var docs []doc
	for i := range 300 {
		docs = append(docs, doc{ID: fmt.Sprint(i), Text: fmt.Sprint("note ", i)})
	}
	st := buildTestIndex(t, retrieval.Options{}, docs...).store
	embedder, _ := newFakeModels(t)
	ix := openTestIndex(t, st, retrieval.Options{Embedder: embedder})
	assertEqual(t, "match", ix.search(newTextQuery("note 7"))[0].ID, "7")
	ix.assertWarnings("no dense vectors yet")

	embedder.remainingCalls = 2
	assertEqual(t, "embedded before the model failed", ix.update().Embedded, 256)
	ix.assertWarnings("no dense vectors yet", errModel.Error())
	embedder.remainingCalls = -1
	assertEqual(t, "match when half done", ix.search(newTextQuery("note 99"))[0].ID, "99")
	assertEqual(t, "the rest", ix.update().Embedded, 44)

	// A run without the model keeps the vectors of the others.
	openTestIndex(t, st, retrieval.Options{}).update(newFakeSource(doc{ID: "new", Text: "late"}))
	assertEqual(t, "the new one", openTestIndex(t, st, retrieval.Options{Embedder: embedder}).update().Embedded, 1)
}

func TestAnotherEmbedderNeedsARebuild(t *testing.T) {
	embedder, _ := newFakeModels(t)
	st := buildTestIndex(t, retrieval.Options{Embedder: embedder}, doc{ID: "a", Text: "disk full"}).store
	other := &fakeModel{name: "other", remainingCalls: 1}
	_, err := retrieval.Open(t.Context(), st, retrieval.Options{Embedder: other})
	if !errors.Is(err, retrieval.ErrEmbedderMismatch) || !strings.Contains(err.Error(), "--rebuild") {
		t.Errorf("got error %v, expected ErrEmbedderMismatch with --rebuild", err)
	}
	if err := retrieval.Rebuild(t.Context(), st, retrieval.Options{Embedder: other}); !errors.Is(err, errModel) {
		t.Errorf("rebuild: got error %v, expected the model's error", err)
	}
	assertEqual(t, "after a failed rebuild", openTestIndex(t, st, retrieval.Options{Embedder: embedder}).update(),
		stats{Total: 1})

	other.remainingCalls = -1
	requireNoError(t, retrieval.Rebuild(t.Context(), st, retrieval.Options{Embedder: other}))
	assertEqual(t, "embedded anew", slices.Contains(other.takeInputs(), "disk full"), true)
	ix := openTestIndex(t, st, retrieval.Options{Embedder: other})
	assertEqual(t, "matches", joinIDs(ix.search(newTextQuery("disk"))), "a")
	ix.assertWarnings("may be inaccurate with other")
}

func TestSecretsReachNeitherIndexNorModels(t *testing.T) {
	const secret = "s3cr3tPassw0rdZq"
	textWithSecret := "cannot reach postgres://ci:" + secret + "@db.example.com/shop"
	embedder, reranker := newFakeModels(t)
	original := doc{
		ID:       "a",
		Title:    textWithSecret,
		Text:     textWithSecret,
		URL:      textWithSecret,
		Comments: []retrieval.Comment{{Text: textWithSecret}},
		Pins:     [][]string{{textWithSecret}},
	}
	duplicate := original
	duplicate.ID = "b"
	ix := buildTestIndex(t, retrieval.Options{Embedder: embedder, Reranker: reranker}, original, duplicate)
	assertEqual(t, "matches", ix.findConfidentIDs(retrieval.Query{Title: textWithSecret, Text: textWithSecret}), "a b")
	records, err := ix.store.Get(t.Context(), []string{"a"})
	requireNoError(t, err)
	assertEqual(t, "the reranker ran", len(reranker.inputs) > 0, true)
	for _, seen := range slices.Concat(embedder.inputs, reranker.inputs, []string{string(records[0].Payload)}) {
		if strings.Contains(seen, secret) {
			t.Errorf("got %q, expected the secret to be redacted", seen)
		}
	}
	assertEqual(t, "the caller's document", original.Comments[0].Text, textWithSecret)
}

func TestIndexFromAnotherVersion(t *testing.T) {
	embedder, _ := newFakeModels(t)
	opts := retrieval.Options{Embedder: embedder}
	st := buildTestIndex(t, opts, doc{ID: "a", Text: "disk full"}).store
	meta, err := st.Metadata(t.Context())
	requireNoError(t, err)
	// Simulate terms from another release, which this one cannot search.
	records, err := st.Get(t.Context(), []string{"a"})
	requireNoError(t, err)
	requireNoError(t, st.Write(t.Context(), store.Change{
		Upsert:   records,
		Metadata: []byte(strings.Replace(string(meta), `"terms":`, `"terms":99`, 1)),
	}))

	reader := openTestIndex(t, st, retrieval.Options{})
	assertEqual(t, "matches before an update", joinIDs(reader.search(newTextQuery("disk"))), "a")
	reader.assertWarnings("another release")
	assertEqual(t, "update", openTestIndex(t, st, opts).update(), stats{Total: 1})
	reader = openTestIndex(t, st, retrieval.Options{})
	assertEqual(t, "matches after it", joinIDs(reader.search(newTextQuery("disk"))), "a")
	reader.assertWarnings()

	requireNoError(t, st.Write(t.Context(), store.Change{Metadata: []byte(`{"format":99}`)}))
	if _, err := retrieval.Open(t.Context(), st, opts); err == nil || !strings.Contains(err.Error(), "newer culprit") {
		t.Errorf("got error %v, expected one about a newer culprit", err)
	}
}

func TestNamesThatAreNotUTF8(t *testing.T) {
	const id = "caf\xe9.md"
	listing := func(text string) *fakeSource {
		return &fakeSource{
			name:    "docs:\xe9",
			batches: []retrieval.Batch{{Documents: []doc{{ID: id, Text: text}}, Present: []string{id}}},
		}
	}
	embedder, _ := newFakeModels(t)
	ix := openTestIndex(t, local.Memory(), retrieval.Options{Embedder: embedder})
	assertEqual(t, "first", ix.update(listing("disk full")), stats{Added: 1, Embedded: 1, Total: 1})
	assertEqual(t, "unchanged", ix.update(listing("disk full")), stats{Total: 1})
	assertEqual(t, "edited", ix.update(listing("no memory")), stats{Changed: 1, Embedded: 1, Total: 1})
	assertEqual(t, "matches", joinIDs(ix.search(newTextQuery("no memory"))), "caf%E9.md")
	ix.assertWarnings()

	// Two words of Windows-1251.
	ix = openTestIndex(t, local.Memory(), retrieval.Options{})
	assertEqual(t, "alike",
		ix.update(newFakeSource(doc{ID: "\xe4\xee\xec.md", Text: "home"}, doc{ID: "\xea\xee\xe4.md", Text: "code"})),
		stats{Added: 2, Total: 2})
}

func TestARebuildRecordsItsRedactions(t *testing.T) {
	st := buildTestIndex(t, retrieval.Options{}, doc{ID: "a", Text: "vault7 is full"}).store
	rebuilds := 0
	opts := retrieval.Options{Redactor: redact.New(regexp.MustCompile(`vault\d`)), Progress: func(stage string, _, _ int) {
		if stage == "rebuilding" {
			rebuilds++
		}
	}}
	requireNoError(t, retrieval.Rebuild(t.Context(), st, opts))
	ix := openTestIndex(t, st, opts)
	ix.update()
	assertEqual(t, "rebuilds", rebuilds, 1)
	requireNoError(t, ix.ForEachDocument(t.Context(), func(d doc) {
		assertEqual(t, "text", d.Text, redact.Mask+" is full")
	}))
}

func TestIndexesInOneProcessUseTheirOwnRedactor(t *testing.T) {
	embedder, _ := newFakeModels(t)
	document := doc{ID: "a", Text: "vault7 is full"}
	redactor := redact.New(regexp.MustCompile(`vault\d`))
	masked := buildTestIndex(t, retrieval.Options{Redactor: redactor, Embedder: embedder}, document)
	plain := buildTestIndex(t, retrieval.Options{}, document)
	assertEqual(t, "text with the pattern", masked.getDocuments()["a"].Text, redact.Mask+" is full")
	assertEqual(t, "text without the pattern", plain.getDocuments()["a"].Text, document.Text)
	embedder.takeInputs()
	masked.search(newTextQuery("vault8 is full"))
	assertEqual(t, "embedded query", fmt.Sprint(embedder.takeInputs()), "["+redact.Mask+" is full]")
}

func TestEmptySourceDeletesOnlyItsOwnDocuments(t *testing.T) {
	ix := buildTestIndex(t, retrieval.Options{}, doc{ID: "a"}, doc{ID: "b"})
	ix.update(retrieval.Documents{{ID: "other"}})
	empty := &fakeSource{name: "tracker", batches: []retrieval.Batch{{Empty: true}}}
	assertEqual(t, "stats", ix.update(empty), stats{Deleted: 2, Total: 1})
	ix.assertWarnings("source tracker is empty; deleted its 2 documents")
}

func TestDocumentsAddedWithoutThePatternsAreRedactedLater(t *testing.T) {
	withPatterns := retrieval.Options{Redactor: redact.New(regexp.MustCompile(`vault\d`))}
	st := buildTestIndex(t, withPatterns, doc{ID: "a", Text: "disk full"}).store
	openTestIndex(t, st, retrieval.Options{}).update(newFakeSource(doc{ID: "b", Text: "vault7 is full"}))
	ix := openTestIndex(t, st, withPatterns)
	ix.update()
	assertEqual(t, "text", ix.getDocuments()["b"].Text, redact.Mask+" is full")
}

func TestIndexFromOlderRedactionRulesIsRedactedAgain(t *testing.T) {
	const secret = "s3cr3tPassw0rdZq"
	embedder, _ := newFakeModels(t)
	opts := retrieval.Options{Embedder: embedder}
	st := buildTestIndex(t, opts, doc{
		ID:    "leak",
		Title: "Cannot reach URL",
		Text:  "See URL",
	}, doc{ID: "clean", Text: "disk full"}).store

	// Store the secret as a release would whose rules did not find it.
	meta, err := st.Metadata(t.Context())
	requireNoError(t, err)
	meta = regexp.MustCompile(`,"redaction_rules":\d+`).ReplaceAll(meta, nil)
	records, err := st.Get(t.Context(), []string{"leak"})
	requireNoError(t, err)
	url := "postgres://ci:" + secret + "@db.example.com/shop"
	records[0].Payload = []byte(strings.ReplaceAll(string(records[0].Payload), "URL", url))
	records[0].Payload = regexp.MustCompile(`"chunks":\["\w+"`).ReplaceAll(records[0].Payload, []byte(`"chunks":["0"`))
	requireNoError(t, st.Write(t.Context(), store.Change{Upsert: records, Metadata: meta}))

	ix := openTestIndex(t, st, opts)
	match := ix.search(newTextQuery("Cannot reach URL"))[0]
	assertEqual(t, "match before the update", match.ID, "leak")
	assertEqual(t, "secret in the match", strings.Contains(match.Title+match.Passage, secret), false)

	embedder.takeInputs()
	assertEqual(t, "first update", ix.update(), stats{Embedded: 1, Total: 2})
	assertEqual(t, "secret in the index", strings.Contains(fmt.Sprint(ix.getDocuments()), secret), false)
	assertEqual(t, "embedded texts", len(embedder.takeInputs()), 1)

	opts.Progress = func(task string, _, _ int) { t.Errorf("second update: got task %q, expected none", task) }
	assertEqual(t, "second update", openTestIndex(t, st, opts).update(), stats{Total: 2})
}
