package qdrant

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	pb "github.com/qdrant/go-client/qdrant"

	"example.com/culprit/internal/qdranttest"
	"example.com/culprit/retrieval/store"
	"example.com/culprit/retrieval/store/storetest"
)

// newIndexURL returns the URL of a new index on the server in CULPRIT_TEST_QDRANT, or else on a fake server.
func newIndexURL(t *testing.T) string {
	t.Helper()
	server := os.Getenv("CULPRIT_TEST_QDRANT")
	if server == "" {
		server = qdranttest.Start(t, "")
	}
	if !IsURL(server) {
		server = "qdrant://" + server
	}
	indexURL := strings.TrimSuffix(server, "/") + "/test-" + rand.Text()
	s := openStore(t, indexURL, Options{})
	t.Cleanup(func() {
		for _, name := range listCollections(t, s) {
			request := &pb.DeleteCollection{CollectionName: name, Timeout: new(consensusTimeoutSeconds)}
			_, err := s.server.GetCollectionsClient().Delete(context.Background(), request)
			requireNoError(t, err)
		}
	})
	return indexURL
}

func openStore(t *testing.T, indexURL string, options Options) *Store {
	t.Helper()
	if options.APIKey == "" {
		options.APIKey = os.Getenv("QDRANT_API_KEY")
	}
	s, err := Open(t.Context(), indexURL, options)
	requireNoError(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func listCollections(t *testing.T, s *Store) []string {
	t.Helper()
	names, err := s.server.ListCollections(context.Background())
	requireNoError(t, err)
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, s.name) })
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertErrorContains(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, expected one with %q", err, part)
	}
}

func rebuildWithMetadata(ctx context.Context, s *Store, meta string) error {
	return s.Rebuild(ctx, store.Schema{Sparse: []string{"words"}}, func(newStore store.Store) error {
		return newStore.Write(ctx, store.Change{Metadata: []byte(meta)})
	})
}

func assertMetadata(t *testing.T, s *Store, expected string) {
	t.Helper()
	if meta, err := s.Metadata(t.Context()); err != nil || string(meta) != expected {
		t.Errorf("meta is %q, %v; expected %q", meta, err, expected)
	}
}

func TestContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store {
		t.Helper()
		return openStore(t, newIndexURL(t), Options{})
	})
}

func TestShardsAndReplicas(t *testing.T) {
	indexURL := newIndexURL(t)
	for _, step := range []struct {
		options          Options
		shards, replicas uint32
	}{{Options{Replicas: 1}, 1, 1}, {Options{Shards: 4, Replicas: 2}, 4, 2}, {Options{}, 4, 2}} {
		s := openStore(t, indexURL, step.options)
		requireNoError(t, rebuildWithMetadata(t.Context(), s, "{}"))
		info, err := s.server.GetCollectionInfo(t.Context(), s.name)
		requireNoError(t, err)
		params := info.GetConfig().GetParams()
		if params.GetShardNumber() != step.shards || params.GetReplicationFactor() != step.replicas {
			t.Errorf("options %+v: got %v, expected %d shards and %d replicas",
				step.options, params, step.shards, step.replicas)
		}
	}
}

func TestRebuildDeletesUnusedCollections(t *testing.T) {
	s := openStore(t, newIndexURL(t), Options{})
	ctx, interrupt := context.WithCancel(t.Context())
	named := func(age time.Duration) string {
		return s.name + nameInfix + time.Now().Add(-age).UTC().Format(nameTimeLayout) + "-ABCDEF"
	}
	abandoned := named(48 * time.Hour)
	inProgress := named(time.Hour)
	unrelated := s.name + "-backup"
	for _, name := range []string{abandoned, inProgress, unrelated} {
		requireNoError(t, s.createCollection(ctx, name, store.Schema{}, Options{}, settings{}))
	}
	requireNoError(t, rebuildWithMetadata(ctx, s, "first"))
	requireNoError(t, rebuildWithMetadata(ctx, s, "second"))
	err := s.Rebuild(ctx, store.Schema{}, func(newStore store.Store) error {
		interrupt()
		return newStore.Write(ctx, store.Change{Metadata: []byte("third")})
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v, expected a cancellation", err)
	}
	assertMetadata(t, s, "second")
	if diff := cmp.Diff([]string{inProgress, s.getCollection(), unrelated}, listCollections(t, s)); diff != "" {
		t.Errorf("(-expected +got):\n%s", diff)
	}
}

func TestWriteFailsAfterAConcurrentRebuild(t *testing.T) {
	indexURL := newIndexURL(t)
	first := openStore(t, indexURL, Options{})
	requireNoError(t, rebuildWithMetadata(t.Context(), first, "old"))
	second := openStore(t, indexURL, Options{})
	err := second.Rebuild(t.Context(), store.Schema{}, func(store.Store) error {
		return rebuildWithMetadata(t.Context(), first, "new")
	})
	assertErrorContains(t, err, "another writer")
	assertErrorContains(t, second.Write(t.Context(), store.Change{Metadata: []byte("stale")}), "another writer")
	assertErrorContains(t, rebuildWithMetadata(t.Context(), second, "stale"), "another writer")
	assertMetadata(t, second, "new")
	if names := listCollections(t, first); len(names) != 1 {
		t.Errorf("got collections %q, expected 1", names)
	}
}

func TestForeignCollectionsAreNotModified(t *testing.T) {
	for _, suffix := range []string{"", "-behind-an-alias"} {
		indexURL := newIndexURL(t)
		s := openStore(t, indexURL, Options{})
		requireNoError(t, s.createCollection(t.Context(), s.name+suffix, store.Schema{}, Options{}, settings{}))
		if suffix != "" {
			requireNoError(t, s.server.CreateAlias(t.Context(), s.name, s.name+suffix))
		}
		assertErrorContains(t, rebuildWithMetadata(t.Context(), openStore(t, indexURL, Options{}), "mine"),
			"not a culprit index")
		if diff := cmp.Diff([]string{s.name + suffix}, listCollections(t, s)); diff != "" {
			t.Errorf("(-expected +got):\n%s", diff)
		}
	}
}

func TestRebuildReplacesMissingMetadataAndCorruptTuning(t *testing.T) {
	s := openStore(t, newIndexURL(t), Options{})
	requireNoError(t, rebuildWithMetadata(t.Context(), s, "old"))
	requireNoError(t, s.upsert(t.Context(), s.getCollection(), newVectorlessPoint(newMetadataPointID(), "other", nil),
		newVectorlessPoint(newSettingsPointID(), settingsField, []byte("{"))))
	_, metaErr := s.Metadata(t.Context())
	_, settingsErr := s.readSettings(t.Context())
	for _, err := range []error{metaErr, settingsErr} {
		if !errors.Is(err, store.ErrCorrupt) {
			t.Errorf("got error %v, expected %v", err, store.ErrCorrupt)
		}
	}
	requireNoError(t, rebuildWithMetadata(t.Context(), s, "new"))
	assertMetadata(t, s, "new")
	_, err := s.readSettings(t.Context())
	requireNoError(t, err)
}

// These points are written out in format 1, and must stay readable.
func TestFirstLayoutOpens(t *testing.T) {
	s := openStore(t, newIndexURL(t), Options{})
	requireNoError(t, s.createCollection(t.Context(), s.name, store.Schema{Dense: map[string]int{"dense": 2}},
		Options{}, settings{}))
	_, err := s.server.Upsert(t.Context(),
		&pb.UpsertPoints{CollectionName: s.name, Wait: new(true), Points: []*pb.PointStruct{
			{
				Id:      pb.NewIDNum(0),
				Vectors: pb.NewVectorsMap(nil),
				Payload: pb.NewValueMap(map[string]any{"culprit": `{"format":1}`}),
			},
			{
				Id:      pb.NewID("c492337a-d372-89d7-b1ad-670d332aa879"),
				Vectors: pb.NewVectorsMap(map[string]*pb.Vector{"dense": pb.NewVectorMulti([][]float32{{0, 1}})}),
				Payload: pb.NewValueMap(map[string]any{
					"id":      "o/r#1",
					"source":  "github:o/r",
					"stamp":   "s",
					"created": 86400,
					"record":  "{}",
				}),
			},
		}})
	requireNoError(t, err)
	assertMetadata(t, s, `{"format":1}`)
	got, err := s.Get(t.Context(), []string{"o/r#1"})
	requireNoError(t, err)
	expected := []store.Record{{
		ID: "o/r#1", Source: "github:o/r", Stamp: "s",
		Created: time.Unix(86400, 0), Payload: []byte("{}"), Dense: map[string][][]float32{"dense": {{0, 1}}},
	}}
	if diff := cmp.Diff(expected, got); diff != "" {
		t.Errorf("(-expected +got):\n%s", diff)
	}
}
