package local_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/culprit/retrieval/store"
	"example.com/culprit/retrieval/store/local"
	"example.com/culprit/retrieval/store/storetest"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Field "large" is quantized from 400 vectors, and "small" stays exact.
var testSchema = store.Schema{Sparse: []string{"words"}, Dense: map[string]int{"large": 65, "small": 4}}

func makeDate(n int) time.Time { return time.Unix(int64(n)*24*60*60, 0).UTC() }

// makeRecords returns n records. Record i is from day i+1, and has up to three vectors.
func makeRecords(n int) []store.Record {
	records := make([]store.Record, n)
	vectors := storetest.GenerateVectors(3*n, 65)
	for i := range records {
		records[i] = store.Record{
			ID: fmt.Sprintf("%04d", i), Created: makeDate(i + 1), Payload: []byte(`{}`),
			Sparse: map[string][]store.Term{"words": {{ID: uint32(i), Weight: 1}, {ID: 1 << 31, Weight: 0.2}}},
			Dense:  map[string][][]float32{"large": vectors[3*i:][:1+i%3]},
		}
		if i < 5 {
			records[i].Dense["small"] = [][]float32{{0, 0.6, 0, 0.8}}
		}
	}
	return records
}

func editWithLowThreshold(t *testing.T, path string) *local.Store {
	t.Helper()
	s := editStore(t, path)
	s.SetMinQuantizedVectors(400)
	return s
}

// rebuildStore replaces a store's content, in writes of a hundred records.
func rebuildStore(t *testing.T, s store.Store, records []store.Record) {
	t.Helper()
	requireNoError(t, s.Rebuild(t.Context(), testSchema, func(newState store.Store) error {
		writeRecords(t, newState, records)
		return nil
	}))
}

func writeRecords(t *testing.T, s store.Store, records []store.Record) {
	t.Helper()
	for batch := range slices.Chunk(records, 100) {
		requireNoError(t, s.Write(t.Context(), store.Change{Upsert: batch}))
	}
}

func getRecords(t *testing.T, s store.Store, templates []store.Record) []store.Record {
	t.Helper()
	var ids []string
	for _, r := range templates {
		ids = append(ids, r.ID)
	}
	records, err := s.Get(t.Context(), ids)
	requireNoError(t, err)
	return records
}

// A savedQuantizer is the manifest's entry for a quantized field.
type savedQuantizer struct {
	Codebook string
	Probes   int
	Coarse   bool
}

func readQuantizers(t *testing.T, path string) map[string]savedQuantizer {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path, "culprit-index.json"))
	requireNoError(t, err)
	var file struct {
		Manifest struct{ Quantized map[string]savedQuantizer }
	}
	requireNoError(t, json.Unmarshal(data, &file))
	return file.Manifest.Quantized
}

// assertAgreesWithExact compares a store's searches with those of an exact one that has the same records.
func assertAgreesWithExact(t *testing.T, s store.Store, records []store.Record) {
	t.Helper()
	exact := local.Memory()
	rebuildStore(t, exact, records)
	n := len(records)
	for _, q := range []store.Query{
		{},
		{Before: makeDate(n / 2)},
		{Since: makeDate(n / 2), Before: makeDate(n/2 + 60)},
		{Since: makeDate(n - 7)},
		{Limit: 9999},
	} {
		var queries []store.Query
		for _, vector := range storetest.GenerateVectors(4020, 65)[4000:] {
			q.Field = "large"
			q.Vector = vector
			q.Limit = max(q.Limit, 30)
			queries = append(queries, q)
		}
		got, err := s.Search(t.Context(), queries)
		requireNoError(t, err)
		expected, _ := exact.Search(t.Context(), queries)
		expectedCount, missed := 0, 0
		for i := range expected {
			if len(got[i]) != len(expected[i]) {
				t.Fatalf("from %v to %v: %d hits, expected %d", q.Since, q.Before, len(got[i]), len(expected[i]))
			}
			for _, hit := range expected[i][:min(10, len(expected[i]))] {
				expectedCount++
				if !slices.ContainsFunc(got[i], func(h store.Hit) bool {
					return h.ID == hit.ID &&
						max(h.Score-hit.Score, hit.Score-h.Score) < 0.05
				}) {
					missed++
				}
			}
		}
		if missed > expectedCount/20 {
			t.Errorf("from %v to %v: got %d misses of %d, expected at most 5%%",
				q.Since, q.Before, missed, expectedCount)
		}
	}
}

func TestFieldIsQuantizedAsItGrows(t *testing.T) {
	path := t.TempDir()
	records := makeRecords(1200)
	s := editWithLowThreshold(t, path)
	rebuildStore(t, s, records[:100])
	var codebooks []string
	for batch := range slices.Chunk(records[100:], 50) {
		writeRecords(t, s, batch)
		codebooks = append(codebooks, readQuantizers(t, path)["large"].Codebook)
	}
	// There is none at first, and then one for each doubling.
	if distinct := slices.Compact(codebooks); distinct[0] != "" || len(distinct) != 4 {
		t.Errorf("got %d codebooks, expected 3", len(distinct)-1)
	}
	if got := readQuantizers(t, path); len(got) != 1 || !got["large"].Coarse {
		t.Errorf("got %d quantized fields, expected only the large one, in int4", len(got))
	}
	assertAgreesWithExact(t, s, records)

	records[700].Dense = records[3].Dense
	records[701].Dense = nil
	requireNoError(t, s.Write(t.Context(), store.Change{Upsert: records[700:702], Delete: []string{"0000", "0001"}}))
	assertAgreesWithExact(t, s, records[2:])
	reader, err := local.Open(path)
	requireNoError(t, err)
	defer reader.Close()
	assertAgreesWithExact(t, reader, records[2:])
}

func tuneField(t *testing.T, s *local.Store, field string) (chosen *store.Trial, trials []store.Trial) {
	t.Helper()
	chosen, err := s.Tune(t.Context(), field, 0.9, func(trial store.Trial) { trials = append(trials, trial) })
	requireNoError(t, err)
	return chosen, trials
}

func TestCopiesAddNoErrorAndKeepTheTuning(t *testing.T) {
	path := t.TempDir()
	records := makeRecords(600)
	s := editWithLowThreshold(t, path)
	rebuildStore(t, s, records)
	untuned := readQuantizers(t, path)
	chosen, trials := tuneField(t, s, "large")
	first := getRecords(t, s, records)
	tuned := readQuantizers(t, path)
	if chosen.Recall < 0.9 || len(trials) < 2 || cmp.Equal(tuned, untuned) {
		t.Fatalf("got %v from trials %v, expected a new setting with recall 0.9", chosen, trials)
	}
	for name, copyAll := range map[string]func([]store.Record){
		"update":  func(all []store.Record) { writeRecords(t, s, all) },
		"rebuild": func(all []store.Record) { rebuildStore(t, s, all) },
		"tune": func([]store.Record) {
			if _, secondTrials := tuneField(t, s, "large"); !cmp.Equal(secondTrials, trials) {
				t.Errorf("after trials %v: got %v, expected the same trials", trials, secondTrials)
			}
		},
	} {
		requireNoError(t, s.Close())
		s = editWithLowThreshold(t, path)
		all := getRecords(t, s, records)
		slices.Reverse(all)
		copyAll(all)
		for i, r := range getRecords(t, s, records) {
			if !slices.EqualFunc(r.Dense["large"], first[i].Dense["large"], slices.Equal) {
				t.Fatalf("%s: got different vectors for record %s, expected identical ones", name, r.ID)
			}
		}
		if !cmp.Equal(readQuantizers(t, path), tuned) {
			t.Errorf("%s: got a different setting, expected the tuned one", name)
		}
	}
}

func TestVectorsOfAnotherLengthKeepOnlyTheRecall(t *testing.T) {
	path := t.TempDir()
	s := editWithLowThreshold(t, path)
	rebuildStore(t, s, makeRecords(250))
	tuneField(t, s, "large")
	requireNoError(t, s.Rebuild(t.Context(), store.Schema{Dense: map[string]int{"large": 8}},
		func(store.Store) error { return nil }))
	data, err := os.ReadFile(filepath.Join(path, "culprit-index.json"))
	if err != nil || !strings.Contains(string(data), `"large":{"recall":0.9,"clusters":0,"bytes":0,`) {
		t.Errorf("got manifest %s and error %v, expected a tuning with only the recall", data, err)
	}
}

func TestTuneLeavesASmallFieldExact(t *testing.T) {
	path := t.TempDir()
	records := makeRecords(300)
	s := editWithLowThreshold(t, path)
	rebuildStore(t, s, records)
	if chosen, trials := tuneField(t, s, "small"); chosen != nil || trials != nil || len(readQuantizers(t, path)) != 1 {
		t.Errorf("got %v from trials %v, expected no tuning", chosen, trials)
	}
	change := store.Change{}
	for _, r := range records[50:] {
		change.Delete = append(change.Delete, r.ID)
	}
	requireNoError(t, s.Write(t.Context(), change))
	if chosen, _ := tuneField(t, s, "large"); chosen != nil || len(readQuantizers(t, path)) != 0 {
		t.Errorf("field below the threshold: got %v, expected no tuning", chosen)
	}
	assertAgreesWithExact(t, s, records[:50])
}

func TestAnInterruptedTuneChangesNothing(t *testing.T) {
	path := t.TempDir()
	s := editWithLowThreshold(t, path)
	rebuildStore(t, s, makeRecords(300))
	files := listSegments(path)
	before := readQuantizers(t, path)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := s.Tune(ctx, "large", 0.9, func(store.Trial) { cancel() })
	if !errors.Is(err, context.Canceled) || !slices.Equal(listSegments(path), files) ||
		!cmp.Equal(readQuantizers(t, path), before) {
		t.Errorf("got error %v and segments %v, expected a cancellation and %v", err, listSegments(path), files)
	}
}

func TestVectorsWithAnOutlierDimensionUseInt8(t *testing.T) {
	path := t.TempDir()
	records := makeRecords(300)
	for _, r := range records {
		for _, vector := range r.Dense["large"] {
			for d := range vector {
				vector[d] *= 0.3
			}
			vector[0] = 0.95
		}
	}
	rebuildStore(t, editWithLowThreshold(t, path), records)
	if q := readQuantizers(t, path)["large"]; q.Codebook == "" || q.Coarse {
		t.Errorf("got int4=%t, expected a codebook with int8", q.Coarse)
	}
}

// The fixture holds makeRecords(250), tuned. It must not be regenerated: every release must open it.
func TestQuantizedIndexOfLayout1(t *testing.T) {
	path := t.TempDir()
	records := makeRecords(260)
	requireNoError(t, os.CopyFS(path, os.DirFS("testdata/quantized-1")))
	s := editWithLowThreshold(t, path)
	assertAgreesWithExact(t, s, records[:250])
	writeRecords(t, s, records[250:])
	assertAgreesWithExact(t, s, records)
	hits, err := s.Search(t.Context(), []store.Query{
		{Field: "words", Terms: []store.Term{{ID: 7, Weight: 1}, {ID: 1 << 31, Weight: 1}}, Limit: 999},
	})
	if err != nil || len(hits[0]) != 260 || hits[0][0].ID != "0007" {
		t.Errorf("got hits %v and error %v, expected 260 with 0007 first", hits, err)
	}
}
