package modeldir_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/culprit/internal/trackertest"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/internal/modeldir"
	"example.com/culprit/retrieval/internal/rank"
	"example.com/culprit/retrieval/store/local"
)

// fixture must not be regenerated: every release must open it, and rank with it. Its
// ranker was adapted to the first 80 topics of trackertest.
const fixture = "testdata/trained-1"

const (
	manifestName = "culprit-trained.json"
	modelSuffix  = ".culprit-model"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func doNothing() error { return nil }

// copyFixture returns a copy of the fixture, and its models.
func copyFixture(t *testing.T) (string, modeldir.Models) {
	t.Helper()
	dir := t.TempDir()
	requireNoError(t, os.CopyFS(dir, os.DirFS(fixture)))
	m, err := modeldir.Load(dir)
	requireNoError(t, err)
	return dir, m
}

func createRerankerDirectory(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "fine-tuned")
	requireNoError(t, errors.Join(os.Mkdir(dir, 0o777), os.WriteFile(filepath.Join(dir, "weights"), nil, 0o666)))
	return dir
}

func globFiles(t *testing.T, dir, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	requireNoError(t, err)
	return paths
}

// assertPrefersOldestReport searches for topics that the models were not trained on.
func assertPrefersOldestReport(t *testing.T, m modeldir.Models) {
	t.Helper()
	topics := trackertest.GenerateTopics(85)
	docs := trackertest.ListDocuments(topics[:80])
	for _, topic := range topics[80:] {
		docs = append(docs, topic.Reports[:]...)
	}
	ix, err := retrieval.Open(t.Context(), local.Memory(), retrieval.Options{Trained: modeldir.Wrap(m)})
	requireNoError(t, err)
	_, err = ix.Update(t.Context(), docs)
	requireNoError(t, err)
	for i, topic := range topics[80:] {
		duplicate := topic.Duplicate
		stages, matches, err := ix.Internals().SearchStages(t.Context(), retrieval.Query{
			Title:  duplicate.Title,
			Text:   duplicate.Text,
			Before: duplicate.Created,
		})
		requireNoError(t, err)
		stageIndex := slices.IndexFunc(stages, func(s rank.Stage) bool { return s.Name == rank.NGrams })
		if stageIndex < 0 || !strings.HasSuffix(stages[stageIndex].IDs[0], fmt.Sprint(80+i)) ||
			matches[0].ID != duplicate.DuplicateOf {
			t.Errorf("%s: got match %s from stages %v, expected %s",
				duplicate.ID, matches[0].ID, stages, duplicate.DuplicateOf)
		}
	}
}

func TestModelsOfFormat1(t *testing.T) {
	_, m := copyFixture(t)
	assertPrefersOldestReport(t, m)
	if diff := cmp.Diff(modeldir.TrainedLabels{NGramsLabels: []string{"duplicate0"}}, m.TrainedLabels); diff != "" {
		t.Errorf("(-expected +got):\n%s", diff)
	}
}

// Like the fixture, this directory must not be regenerated.
func TestARankerOfFormat2(t *testing.T) {
	_, m := copyFixture(t)
	later, err := modeldir.Load("testdata/ranker-2")
	requireNoError(t, err)
	if later.Ranker.Residual == nil {
		t.Fatal("got no residual model, expected one")
	}
	m.Ranker = later.Ranker
	assertPrefersOldestReport(t, m)
}

func TestRoundTrip(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	if m, err := modeldir.Load(dir); err != nil || !cmp.Equal(m, modeldir.Models{}) {
		t.Fatalf("empty directory: got %+v and error %v, expected no models", m, err)
	}
	_, m := copyFixture(t)
	m.Reranker = createRerankerDirectory(t)
	m.RerankerLabels = []string{"a", "b"}
	// The second time, the reranker is the directory's own.
	for range 2 {
		requireNoError(t, modeldir.Install(dir, m, doNothing))
		got, err := modeldir.Load(dir)
		requireNoError(t, err)
		if !cmp.Equal(got.TrainedLabels, m.TrainedLabels) || got.NGrams.Name() != m.NGrams.Name() ||
			len(globFiles(t, dir, "reranker-*/weights")) != 1 {
			t.Fatalf("got labels %+v, expected %+v with the same model files", got.TrainedLabels, m.TrainedLabels)
		}
		m = got
	}
	assertPrefersOldestReport(t, m)
}

func TestInstallRemovesOnlyModelFiles(t *testing.T) {
	dir, m := copyFixture(t)
	for _, name := range []string{
		"curves.svg", "ranker-notes.txt", "ranker-killed" + modelSuffix, ".ngrams-half" + modelSuffix + "8231",
	} {
		requireNoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o666))
	}
	requireNoError(t, modeldir.Install(dir, modeldir.Models{NGrams: m.NGrams}, doNothing))
	installedNGrams := filepath.Base(globFiles(t, dir, "ngrams-*")[0])
	var expected []string
	for _, name := range []string{manifestName, "curves.svg", installedNGrams, "ranker-notes.txt"} {
		expected = append(expected, filepath.Join(dir, name))
	}
	if diff := cmp.Diff(expected, globFiles(t, dir, "*")); diff != "" {
		t.Errorf("(-expected +got):\n%s", diff)
	}
	// The remaining model is the one that the manifest lists.
	_, err := modeldir.Load(dir)
	requireNoError(t, err)
}

func TestAFailedInstallChangesNothing(t *testing.T) {
	dir, m := copyFixture(t)
	before := globFiles(t, dir, "*")
	diskFull := errors.New("no space left")
	m.Reranker = createRerankerDirectory(t)
	err := modeldir.Install(dir, m, func() error { return diskFull })
	if !errors.Is(err, diskFull) || len(globFiles(t, m.Reranker, "weights")) != 1 {
		t.Errorf("got error %v, expected the callback's error and the reranker restored", err)
	}
	m.Reranker += "-absent"
	err = modeldir.Install(dir, m, func() error {
		t.Error("got a callback, expected none with a missing model")
		return nil
	})
	if err == nil {
		t.Error("missing reranker: got no error, expected one")
	}
	if diff := cmp.Diff(before, globFiles(t, dir, "*")); diff != "" {
		t.Errorf("(-expected +got):\n%s", diff)
	}
	_, err = modeldir.Load(dir)
	requireNoError(t, err)
}

func TestLoadingDuringInstalls(t *testing.T) {
	dir, m := copyFixture(t)
	var installing sync.WaitGroup
	defer installing.Wait()
	installing.Go(func() {
		for range 10 {
			if err := modeldir.Install(dir, m, doNothing); err != nil {
				t.Error(err)
			}
		}
	})
	for range 20 {
		_, err := modeldir.Load(dir)
		requireNoError(t, err)
	}
}

func TestCorruptFilesAreReported(t *testing.T) {
	truncate := func(path string) error { return os.Truncate(path, 100) }
	overwriteWith := func(content string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(content), 0o666) }
	}
	for _, c := range []struct {
		file     string
		corrupt  func(path string) error
		expected string
	}{
		{"ranker-*", truncate, "read the ranker"},
		{"ngrams-*", truncate, "corrupt"},
		{"ngrams-*", os.Remove, "no such file"},
		{manifestName, overwriteWith(""), manifestName},
		{manifestName, overwriteWith("{}"), "has format 0"},
		{manifestName, overwriteWith(`{"format": 1, "reranker": "gone"}`), "no such file"},
		{
			manifestName, overwriteWith(`{"format": 2, "ranker": ["of", "another", "shape"]}`),
			"format is 2, expected at most 1",
		},
	} {
		dir, _ := copyFixture(t)
		requireNoError(t, c.corrupt(globFiles(t, dir, c.file)[0]))
		m, err := modeldir.Load(dir)
		if err == nil || !strings.Contains(err.Error(), c.expected) || !cmp.Equal(m, modeldir.Models{}) {
			t.Errorf("%s: got %v, expected %q and no model", c.file, err, c.expected)
		}
	}
}
