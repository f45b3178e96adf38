package qdrant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	"example.com/culprit/retrieval/store"
	"example.com/culprit/retrieval/store/storetest"
)

const tunedRecords = 500

func fillVectors(t *testing.T, s *Store, dimensions int) {
	t.Helper()
	change := store.Change{Metadata: []byte(`{}`)}
	for i, vector := range storetest.GenerateVectors(tunedRecords, dimensions) {
		change.Upsert = append(change.Upsert, store.Record{
			ID:    fmt.Sprint(i),
			Dense: map[string][][]float32{"large": {vector}},
		})
	}
	change.Upsert[0].Dense["small"] = [][]float32{{1}}
	schema := store.Schema{Dense: map[string]int{"large": dimensions, "small": 1}}
	requireNoError(t, s.Rebuild(t.Context(), schema, func(newStore store.Store) error {
		return newStore.Write(t.Context(), change)
	}))
}

func newTunableStore(t *testing.T) (indexURL string, s *Store) {
	t.Helper()
	indexURL = newIndexURL(t)
	s = openStore(t, indexURL, Options{})
	s.minTunedPoints = tunedRecords
	fillVectors(t, s, 16)
	return indexURL, s
}

// readStoredSetting returns the large field's setting. It checks that the collection uses
// it, and that no other collection remains.
func readStoredSetting(t *testing.T, indexURL string) setting {
	t.Helper()
	s := openStore(t, indexURL, Options{})
	stored, err := s.getSetting(t.Context(), "large")
	requireNoError(t, err)
	info, err := s.server.GetCollectionInfo(t.Context(), s.name)
	requireNoError(t, err)
	params := info.GetConfig().GetParams().GetVectorsConfig().GetParamsMap().GetMap()["large"]
	diff := cmp.Diff(stored.Quantization.toConfig(), params.GetQuantizationConfig(), protocmp.Transform())
	if diff != "" {
		t.Errorf("(-expected +got):\n%s", diff)
	}
	entries, err := s.List(t.Context())
	requireNoError(t, err)
	if names := listCollections(t, s); len(names) != 1 || len(entries) != tunedRecords {
		t.Errorf("got %d records and collections %v, expected %d and one collection", len(entries), names, tunedRecords)
	}
	return stored
}

func TestTuningReachesRecallAndPersistsAcrossRebuild(t *testing.T) {
	indexURL, s := newTunableStore(t)
	var trials []store.Trial
	chosen, err := s.Tune(t.Context(), "large", 0.98, func(trial store.Trial) { trials = append(trials, trial) })
	requireNoError(t, err)
	// One bit for each of 16 dimensions is too little without oversampling.
	if len(trials) < 3 || trials[1].Recall >= 0.98 || chosen.Recall < 0.98 ||
		!cmp.Equal(*chosen, trials[len(trials)-1]) {
		t.Fatalf("got %v from trials %v, expected the last of at least 3, with recall 0.98", chosen, trials)
	}
	stored := readStoredSetting(t, indexURL)
	if stored.Quantization == unquantized {
		t.Fatalf("got setting %+v, expected a quantized one", stored)
	}
	// A search for one hit has the same recall as one for a hundred.
	var queries []store.Query
	for _, vector := range storetest.GenerateVectors(tunedRecords+20, 16)[tunedRecords:] {
		queries = append(queries, store.Query{Field: "large", Vector: vector, Limit: 1},
			store.Query{Field: "large", Vector: vector, Limit: 100})
	}
	hits, err := openStore(t, indexURL, Options{}).Search(t.Context(), queries)
	requireNoError(t, err)
	for pair := range slices.Chunk(hits, 2) {
		if pair[0][0] != pair[1][0] {
			t.Errorf("got top hit %v with limit 1, expected %v as with limit 100", pair[0][0], pair[1][0])
		}
	}
	fillVectors(t, s, 16)
	if got := readStoredSetting(t, indexURL); got != stored {
		t.Errorf("setting %+v: got %+v after a rebuild, expected no change", stored, got)
	}
	fillVectors(t, s, 8)
	if got := readStoredSetting(t, indexURL); got != (setting{}) {
		t.Errorf("other dimensions: got setting %+v, expected the zero value", got)
	}
}

func TestSmallFieldOrInterruptedTuneChangesNothing(t *testing.T) {
	indexURL, s := newTunableStore(t)
	if chosen, err := s.Tune(t.Context(), "small", 0.98, nil); chosen != nil || err != nil {
		t.Errorf("got %v and error %v, expected no tuning", chosen, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	trials := 0
	_, err := s.Tune(ctx, "large", 0.98, func(store.Trial) {
		trials++
		if trials == 2 {
			cancel()
		}
	})
	if got := readStoredSetting(t, indexURL); !errors.Is(err, context.Canceled) || got != (setting{}) {
		t.Errorf("got error %v and setting %+v, expected a cancellation and the zero value", err, got)
	}
}
