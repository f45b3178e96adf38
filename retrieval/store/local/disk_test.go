package local_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/culprit/retrieval/store"
	"example.com/culprit/retrieval/store/local"
)

const generationSize = 50

// writeNextGeneration writes a change whose metadata is the next generation number. It
// replaces a fixed set of records, and adds one.
func writeNextGeneration(ctx context.Context, s store.Store) error {
	meta, _ := s.Metadata(ctx)
	if meta == nil {
		return s.Rebuild(ctx, store.Schema{Sparse: []string{"words"}}, func(newState store.Store) error {
			return newState.Write(ctx, makeGeneration(1))
		})
	}
	last, _ := strconv.Atoi(string(meta))
	return s.Write(ctx, makeGeneration(last+1))
}

func makeGeneration(n int) store.Change {
	change := store.Change{Metadata: fmt.Append(nil, n)}
	add := func(id string, term int) {
		change.Upsert = append(change.Upsert, store.Record{
			ID:      id,
			Payload: make([]byte, 2000),
			Sparse:  map[string][]store.Term{"words": {{ID: uint32(term), Weight: 1}}},
		})
	}
	for i := range generationSize {
		add(fmt.Sprint("replaced ", i), n)
	}
	add(fmt.Sprint("added ", n), 0)
	return change
}

// readCompleteGeneration opens a store, checks that it has exactly one generation, and returns its number.
func readCompleteGeneration(t *testing.T, path string) int {
	t.Helper()
	s, err := local.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	meta, _ := s.Metadata(t.Context())
	n, _ := strconv.Atoi(string(meta))
	count, _ := s.Count(t.Context())
	hits, err := s.Search(t.Context(), []store.Query{
		{Field: "words", Terms: []store.Term{{ID: uint32(n), Weight: 1}}, Limit: 100},
	})
	if err != nil || count != generationSize+n || len(hits[0]) != generationSize {
		t.Fatalf("generation %d: got %d records, hits %v and error %v, expected %d records and %d hits",
			n, count, hits, err, generationSize+n, generationSize)
	}
	return n
}

func createStore(t *testing.T, generations int) string {
	t.Helper()
	path := t.TempDir()
	s := editStore(t, path)
	for range generations {
		if err := writeNextGeneration(t.Context(), s); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	return path
}

func listSegments(path string) []string {
	files, _ := filepath.Glob(filepath.Join(path, "*.culprit-segment"))
	return files
}

// TestMain turns the test binary into an endless writer if WRITE_FOREVER is set, for a test to kill.
func TestMain(m *testing.M) {
	path := os.Getenv("WRITE_FOREVER")
	if path == "" {
		os.Exit(m.Run())
	}
	s, err := local.Edit(context.Background(), path, func() {})
	for err == nil {
		err = writeNextGeneration(context.Background(), s)
	}
	panic(err)
}

func TestWritesAreAtomicWhenWritersAreKilled(t *testing.T) {
	path := createStore(t, 1)
	for range 8 {
		writer := exec.CommandContext(t.Context(), os.Args[0])
		writer.Env = append(os.Environ(), "WRITE_FOREVER="+path)
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		deadline := time.Now().Add(time.Minute)
		for start := readCompleteGeneration(t, path); readCompleteGeneration(t, path) < start+5; {
			if time.Now().After(deadline) {
				t.Fatal("got fewer than 5 writes in a minute, expected more")
			}
		}
		_ = writer.Process.Kill()
		_ = writer.Wait()
	}
	readCompleteGeneration(t, path)
	unlisted := filepath.Join(path, "stray.culprit-segment")
	notes := filepath.Join(path, "notes.txt")
	if err := errors.Join(os.WriteFile(unlisted, nil, 0o600), os.WriteFile(notes, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	editStore(t, path)
	if _, err := os.Stat(unlisted); err == nil {
		t.Error("got an unlisted segment after Edit, expected it to be deleted")
	}
	if _, err := os.Stat(notes); err != nil {
		t.Error("got notes.txt deleted by Edit, expected it to remain")
	}
}

func TestWritersAreSerialized(t *testing.T) {
	path := t.TempDir()
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			s, err := local.Edit(t.Context(), path, func() {})
			if err == nil {
				err = errors.Join(writeNextGeneration(t.Context(), s), writeNextGeneration(t.Context(), s), s.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if n := readCompleteGeneration(t, path); n != 8 {
		t.Errorf("got %d writes, expected 8", n)
	}
}

func TestWaitingForAWriterCanBeCancelled(t *testing.T) {
	path := t.TempDir()
	editStore(t, path)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := local.Edit(ctx, path, cancel); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v, expected a cancellation", err)
	}
}

func TestSegmentCountIsBounded(t *testing.T) {
	if n := len(listSegments(createStore(t, 200))); n > 8 {
		t.Errorf("got %d segments after 200 writes, expected at most 8", n)
	}
}

func TestCorruptionIsReported(t *testing.T) {
	rewrite := func(change func([]byte) []byte) func(string) error {
		return func(file string) error {
			data, err := os.ReadFile(file)
			return errors.Join(err, os.WriteFile(file, change(data), 0o600))
		}
	}
	corruptions := map[string]func(string) error{
		"emptied":   rewrite(func([]byte) []byte { return nil }),
		"truncated": rewrite(func(b []byte) []byte { return b[:len(b)/2] }),
		"bit flip":  rewrite(func(b []byte) []byte { b[len(b)/2] ^= 1; return b }),
	}
	check := func(name string, file func(path string) string, corrupt func(string) error) {
		path := createStore(t, 2)
		if err := corrupt(file(path)); err != nil {
			t.Fatal(err)
		}
		before := len(listSegments(path))
		_, readErr := local.Open(path)
		writer := editStore(t, path)
		_, metaErr := writer.Metadata(t.Context())
		for _, err := range []error{readErr, metaErr, writer.Write(t.Context(), store.Change{Metadata: []byte("3")})} {
			if !errors.Is(err, store.ErrCorrupt) || !strings.Contains(err.Error(), "culprit index --index "+path) ||
				errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s: got error %v, expected ErrCorrupt with the repair command", name, err)
			}
		}
		if len(listSegments(path)) != before {
			t.Errorf("%s: got a different number of segments, expected %d", name, before)
		}
	}
	segment := func(path string) string { return listSegments(path)[0] }
	for name, corrupt := range corruptions {
		check("manifest "+name, func(path string) string { return filepath.Join(path, "culprit-index.json") }, corrupt)
		check("segment "+name, segment, corrupt)
	}
	check("segment removed", segment, os.Remove)
	check("manifest removed", func(path string) string { return filepath.Join(path, "culprit-index.json") }, os.Remove)
}

func TestOpenNeitherCreatesNorWrites(t *testing.T) {
	if _, err := local.Open(filepath.Join(t.TempDir(), "none")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing store: got error %v, expected fs.ErrNotExist", err)
	}
	path := createStore(t, 1)
	s, err := local.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if writeNextGeneration(t.Context(), s) == nil || readCompleteGeneration(t, path) != 1 {
		t.Error("got a write from a read-only store, expected an error")
	}
}

func TestMetaSurvivesReopening(t *testing.T) {
	const meta = `{"cursor":"a<b>&` + "\u2028" + `é \" \\"}`
	path := createStore(t, 1)
	if err := editStore(t, path).Write(t.Context(), store.Change{Metadata: []byte(meta)}); err != nil {
		t.Fatal(err)
	}
	s, err := local.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if got, _ := s.Metadata(t.Context()); string(got) != meta {
		t.Errorf("got metadata %s, expected %s", got, meta)
	}
}
