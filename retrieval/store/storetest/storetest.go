// Package storetest tests that a store satisfies the contract of [store.Store].
package storetest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/culprit/retrieval/store"
)

// Run runs the contract tests. Each calls open for an empty store, which open must close when the test ends.
func Run(t *testing.T, open func(*testing.T) store.Store) {
	t.Helper()
	for name, test := range map[string]func(testStore){
		"round trip":            testRoundTrip,
		"sparse scores":         testSparseScores,
		"dense scores":          testDenseScores,
		"dates before limit":    testDateFiltersApplyBeforeLimit,
		"replace and delete":    testReplaceAndDelete,
		"rebuild":               testRebuild,
		"failed rebuild":        testFailedRebuild,
		"many writes and reads": testRandomChanges,
	} {
		t.Run(name, func(t *testing.T) {
			s := testStore{t, open(t)}
			s.assertEqual("meta of an empty store", s.getMetadata(), "")
			s.requireNoError(s.store.Rebuild(t.Context(), newSchema(), func(newStore store.Store) error {
				return newStore.Write(t.Context(), store.Change{Metadata: []byte(`{"first":true}`)})
			}))
			test(s)
		})
	}
}

func newSchema() store.Schema {
	return store.Schema{Sparse: []string{"words", "phrases"}, Dense: map[string]int{"meaning": 5}}
}

type testStore struct {
	*testing.T
	store store.Store
}

func (s testStore) requireNoError(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s testStore) assertEqual(description string, got, expected any) {
	s.Helper()
	if diff := cmp.Diff(expected, got, cmpopts.EquateEmpty(), cmpopts.EquateApprox(0, 0.01)); diff != "" {
		s.Errorf("%s (-expected +got):\n%s", description, diff)
	}
}

func (s testStore) upsert(records ...store.Record) {
	s.Helper()
	s.requireNoError(s.store.Write(s.Context(), store.Change{Upsert: records}))
}

func (s testStore) getMetadata() string {
	s.Helper()
	meta, err := s.store.Metadata(s.Context())
	s.requireNoError(err)
	return string(meta)
}

func (s testStore) getRecords(ids ...string) []store.Record {
	s.Helper()
	records, err := s.store.Get(s.Context(), ids)
	s.requireNoError(err)
	slices.SortFunc(records, func(a, b store.Record) int { return strings.Compare(a.ID, b.ID) })
	return records
}

// listIDs returns the sorted IDs, and checks their count.
func (s testStore) listIDs() []string {
	s.Helper()
	entries, err := s.store.List(s.Context())
	s.requireNoError(err)
	count, err := s.store.Count(s.Context())
	s.requireNoError(err)
	s.assertEqual("count", count, len(entries))
	var ids []string
	for _, e := range entries {
		ids = append(ids, e.ID)
	}
	return slices.Sorted(slices.Values(ids))
}

func (s testStore) search(queries ...store.Query) [][]store.Hit {
	s.Helper()
	hits, err := s.store.Search(s.Context(), queries)
	s.requireNoError(err)
	return hits
}

func (s testStore) searchIDs(q store.Query) []string {
	s.Helper()
	var ids []string
	for _, hit := range s.search(q)[0] {
		ids = append(ids, hit.ID)
	}
	return ids
}

func newRecord(id string, words ...store.Term) store.Record {
	r := store.Record{ID: id, Source: "test", Stamp: "1", Payload: []byte(`{}`)}
	if len(words) > 0 {
		r.Sparse = map[string][]store.Term{"words": words}
	}
	return r
}

func withVectors(r store.Record, vectors ...[]float32) store.Record {
	r.Dense = map[string][][]float32{"meaning": vectors}
	return r
}

func newTerm(id uint32, weight float32) store.Term { return store.Term{ID: id, Weight: weight} }

func newSparseQuery(terms ...store.Term) store.Query {
	return store.Query{Field: "words", Terms: terms, Limit: 1000}
}

func newDenseQuery(vector ...float32) store.Query {
	return store.Query{Field: "meaning", Vector: vector, Limit: 1000}
}

func testRoundTrip(s testStore) {
	full := withVectors(newRecord("docs/naïve guide.md#日本", newTerm(1, 1)), []float32{0.6, 0, -0.8, 0, 0},
		[]float32{0, 1, 0, 0, 0})
	full.Created = time.Date(1969, 7, 20, 20, 17, 40, 0, time.UTC)
	full.Payload = []byte(`{"text":"` + strings.Repeat("é", 3<<20) + `"}`)
	minimal := newRecord("007")
	s.upsert(full, minimal)
	full.Sparse = nil
	got := s.getRecords("007", "7", full.ID)
	if len(got) == 2 && string(got[1].Payload) == string(full.Payload) {
		got[1].Payload = nil
		full.Payload = nil // too long to compare byte by byte
	}
	s.assertEqual("records", got, []store.Record{minimal, full})
	s.assertEqual("no records", s.getRecords(), []store.Record{})
	entries, err := s.store.List(s.Context())
	s.requireNoError(err)
	slices.SortFunc(entries, func(a, b store.Entry) int { return strings.Compare(a.ID, b.ID) })
	s.assertEqual("entries", entries, []store.Entry{minimal.Entry, full.Entry})
	s.assertEqual("meta after a write without it", s.getMetadata(), `{"first":true}`)
	s.requireNoError(s.store.Write(s.Context(), store.Change{Metadata: []byte(`{"n":12345678901234567890}`)}))
	s.assertEqual("meta", s.getMetadata(), `{"n":12345678901234567890}`)
}

func testSparseScores(s testStore) {
	const common, rare = 7, 1<<32 - 1
	other := newRecord("other route")
	other.Sparse = map[string][]store.Term{"phrases": {newTerm(rare, 1)}}
	s.upsert(newRecord("both", newTerm(rare, 0.2), newTerm(common, 1)), newRecord("common", newTerm(common, 0.4)), other)
	s.upsert(newRecord("neither", newTerm(3, 1)))
	s.assertEqual("hits", s.search(newSparseQuery(newTerm(rare, 1), newTerm(common, 2)), newSparseQuery(),
		newSparseQuery(newTerm(99, 1))), [][]store.Hit{{
		{ID: "both", Score: 2*store.IDF(2, 3) + 0.2*store.IDF(1, 3)},
		{ID: "common", Score: 0.8 * store.IDF(2, 3)},
	}, nil, nil})
}

func testDenseScores(s testStore) {
	s.upsert(
		withVectors(newRecord("second chunk"), []float32{0, 1, 0, 0, 0}, []float32{0.6, 0, 0, 0, 0.8}),
		withVectors(newRecord("opposite"), []float32{0, 0, 0, 0, -1}),
		newRecord("no vectors", newTerm(1, 1)),
	)
	s.assertEqual("hits", s.search(newDenseQuery(0, 0, 0, 0, 1))[0], []store.Hit{
		{ID: "second chunk", Score: 0.8}, {ID: "opposite", Score: -1},
	})
}

func testDateFiltersApplyBeforeLimit(s testStore) {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	newDatedRecord := func(id string, created time.Time, score float32) store.Record {
		r := withVectors(newRecord(id, newTerm(1, score)), []float32{score, 0, 0, 0, 0})
		r.Created = created
		return r
	}
	s.upsert(newDatedRecord("later", now.Add(time.Hour), 1), newDatedRecord("same second", now, 0.8),
		newDatedRecord("earlier", now.Add(-time.Second), 0.6),
		newDatedRecord("undated", time.Time{}, 0.4), newDatedRecord("worst", now.Add(-time.Hour), 0.2))
	for _, q := range []store.Query{newSparseQuery(newTerm(1, 1)), newDenseQuery(1, 0, 0, 0, 0)} {
		q.Limit = 2
		s.assertEqual(q.Field, s.searchIDs(q), []string{"later", "same second"})
		q.Before = now
		s.assertEqual(q.Field+" by date", s.searchIDs(q), []string{"earlier", "undated"})
		q.Since = now.Add(-time.Hour)
		s.assertEqual(q.Field+" between dates", s.searchIDs(q), []string{"earlier", "worst"})
	}
}

func testReplaceAndDelete(s testStore) {
	vector := []float32{1, 0, 0, 0, 0}
	s.upsert(withVectors(newRecord("a", newTerm(1, 1)), vector), withVectors(newRecord("b", newTerm(1, 1)), vector),
		newRecord("c", newTerm(1, 1)))
	s.requireNoError(s.store.Write(s.Context(), store.Change{
		Upsert: []store.Record{newRecord("a", newTerm(2, 1))},
		Delete: []string{"b", "never there"},
	}))
	s.assertEqual("records", s.listIDs(), []string{"a", "c"})
	s.assertEqual("old term", s.searchIDs(newSparseQuery(newTerm(1, 1))), []string{"c"})
	s.assertEqual("new term", s.searchIDs(newSparseQuery(newTerm(2, 1))), []string{"a"})
	s.assertEqual("old vectors", s.searchIDs(newDenseQuery(vector...)), []string{})
	s.assertEqual("replaced record", s.getRecords("a", "b"), []store.Record{newRecord("a")})
}

func testRebuild(s testStore) {
	s.upsert(newRecord("old", newTerm(1, 1)))
	otherSchema := store.Schema{Sparse: []string{"words"}, Dense: map[string]int{"meaning": 2}}
	s.requireNoError(s.store.Rebuild(s.Context(), otherSchema, func(newStore store.Store) error {
		change := store.Change{
			Upsert:   []store.Record{withVectors(newRecord("new"), []float32{0, 1})},
			Metadata: []byte(`{"second":true}`),
		}
		s.requireNoError(newStore.Write(s.Context(), change))
		s.assertEqual("records of the new store", testStore{s.T, newStore}.listIDs(), []string{"new"})
		s.assertEqual("records during a rebuild", s.listIDs(), []string{"old"})
		s.assertEqual("meta during a rebuild", s.getMetadata(), `{"first":true}`)
		return nil
	}))
	s.upsert(newRecord("newer"))
	s.assertEqual("records", s.listIDs(), []string{"new", "newer"})
	s.assertEqual("meta", s.getMetadata(), `{"second":true}`)
	s.assertEqual("hits", s.searchIDs(newDenseQuery(0, 1)), []string{"new"})
}

func testFailedRebuild(s testStore) {
	s.upsert(newRecord("old", newTerm(1, 1)))
	failure := errors.New("out of disk")
	err := s.store.Rebuild(s.Context(), newSchema(), func(newStore store.Store) error {
		s.requireNoError(newStore.Write(s.Context(), store.Change{
			Upsert:   []store.Record{newRecord("new")},
			Metadata: []byte(`{}`),
		}))
		return failure
	})
	if !errors.Is(err, failure) {
		s.Errorf("Rebuild returned %v, expected %v", err, failure)
	}
	s.assertEqual("records", s.listIDs(), []string{"old"})
	s.assertEqual("meta", s.getMetadata(), `{"first":true}`)
}

// testRandomChanges compares the store with a map, over random changes.
func testRandomChanges(s testStore) {
	const ids, terms = 1500, 5
	random := rand.New(rand.NewPCG(1, 2))
	termByID := map[string]uint32{}
	for range 25 {
		var change store.Change
		for _, n := range random.Perm(ids)[:1+random.IntN(ids)>>random.IntN(8)] {
			id := fmt.Sprint(n)
			if random.IntN(4) == 0 {
				change.Delete = append(change.Delete, id)
				delete(termByID, id)
				continue
			}
			termByID[id] = random.Uint32N(terms) << 29
			change.Upsert = append(change.Upsert, newRecord(id, newTerm(termByID[id], 1)))
		}
		s.requireNoError(s.store.Write(s.Context(), change))
	}
	all := s.listIDs()
	s.assertEqual("number of records", len(all), len(termByID))
	s.assertEqual("number fetched", len(s.getRecords(all...)), len(termByID))
	for t := range uint32(terms) {
		expected := slices.DeleteFunc(slices.Clone(all), func(id string) bool { return termByID[id] != t<<29 })
		s.assertEqual("records with a term",
			slices.Sorted(slices.Values(s.searchIDs(newSparseQuery(newTerm(t<<29, 1))))), expected)
	}
}
