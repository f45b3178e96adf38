//go:build cgo && ORT

package ort

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/culprit/retrieval/model"
)

func openRuntime(tb testing.TB, device Device) *Runtime {
	tb.Helper()
	runtime, err := Open(device)
	if err != nil {
		tb.Fatalf("%v (run these tests with `make test`)", err)
	}
	return runtime
}

// getModel keeps the default models in the user's cache, and others out of it.
func getModel(tb testing.TB, spec model.Spec) *model.Model {
	tb.Helper()
	store := model.UserStore()
	store.Installed = openRuntime(tb, CPU).Models
	if spec.Source != model.DefaultEmbedder && spec.Source != model.DefaultReranker {
		store.Converted = tb.TempDir()
	}
	m, err := store.Get(tb.Context(), spec)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

func newEmbedder(tb testing.TB, runtime model.Runtime, source string, precision model.Precision) *model.Embedder {
	tb.Helper()
	embedder := model.NewEmbedder(getModel(tb, model.Spec{
		Source:    source,
		Role:      model.Embedding,
		Precision: precision,
	}), runtime)
	tb.Cleanup(func() { embedder.Close() })
	return embedder
}

func newReranker(tb testing.TB, runtime model.Runtime, source string, precision model.Precision) *model.Reranker {
	tb.Helper()
	reranker := model.NewReranker(getModel(tb, model.Spec{
		Source:    source,
		Role:      model.Reranking,
		Precision: precision,
	}), runtime)
	tb.Cleanup(func() { reranker.Close() })
	return reranker
}

func embedTexts(tb testing.TB, embedder *model.Embedder, texts ...string) [][]float32 {
	tb.Helper()
	vectors, err := embedder.Embed(tb.Context(), texts)
	if err != nil {
		tb.Fatal(err)
	}
	return vectors
}

func scorePassages(tb testing.TB, reranker *model.Reranker, query string, passages ...string) []float32 {
	tb.Helper()
	scores, err := reranker.Score(tb.Context(), query, passages, 0)
	if err != nil {
		tb.Fatal(err)
	}
	return scores
}

// computeMaxDifference returns the largest absolute difference between elements of a and b.
func computeMaxDifference(a, b []float32) (largest float64) {
	if len(a) != len(b) {
		return math.Inf(1)
	}
	for i := range a {
		largest = max(largest, math.Abs(float64(a[i]-b[i])))
	}
	return largest
}

// checkAgreement compares with what `bench/models.py record` took from
// sentence-transformers.
func checkAgreement(
	t *testing.T, runtime model.Runtime, precision model.Precision, scoreTolerance, vectorTolerance float64,
) {
	t.Helper()
	var cases []struct {
		Query, Passage string
		QueryTimes     int `json:"query_times"`
		PassageTimes   int `json:"passage_times"`
		Score          float32
		Vector         []float32
	}
	data, err := os.ReadFile("testdata/reference.json")
	if err := cmp.Or(err, json.Unmarshal(data, &cases)); err != nil || len(cases) == 0 {
		t.Fatal("no reference values:", err)
	}
	var passages []string
	for _, c := range cases {
		passages = append(passages, strings.Repeat(c.Passage, max(c.PassageTimes, 1)))
	}
	vectors := embedTexts(t, newEmbedder(t, runtime, model.DefaultEmbedder, precision), passages...)
	reranker := newReranker(t, runtime, model.DefaultReranker, precision)
	for i, c := range cases {
		// The second passage gives a batch something to pad.
		got := scorePassages(t, reranker, strings.Repeat(c.Query, max(c.QueryTimes, 1)), passages[i], passages[0])[:1]
		if computeMaxDifference(got, []float32{c.Score}) > scoreTolerance {
			t.Errorf("%q scores %v, expected %v", c.Passage, got[0], c.Score)
		}
		if difference := computeMaxDifference(vectors[i], c.Vector); difference > vectorTolerance {
			t.Errorf("vector of %q: got a difference of %g, expected at most %g", c.Passage, difference, vectorTolerance)
		}
	}
}

func TestFP32AgreesWithSentenceTransformers(t *testing.T) {
	checkAgreement(t, openRuntime(t, CPU), model.FP32, 0.001, 0.0001)
}

func TestInt8StaysCloseToSentenceTransformers(t *testing.T) {
	checkAgreement(t, openRuntime(t, CPU), model.Int8, 0.5, 0.06)
}

// A batchingRuntime pads batches on the CPU as the runtime does on CUDA.
type batchingRuntime struct{ model.Runtime }

func (b batchingRuntime) Graph(path string) (model.Graph, error) {
	g, err := b.Runtime.Graph(path)
	if err == nil {
		g.(*graph).batchSize = cudaBatchSize
	}
	return g, err
}

func TestPaddedBatchesAgreeWithSentenceTransformers(t *testing.T) {
	checkAgreement(t, batchingRuntime{openRuntime(t, CPU)}, model.FP32, 0.001, 0.0001)
}

func TestCUDAAgreesWithSentenceTransformers(t *testing.T) {
	runtime, err := Open(CUDA)
	if err != nil && os.Getenv("CULPRIT_TEST_CUDA") == "" {
		t.Skipf("run make test-cuda on a GPU: %v", err)
	}
	if err != nil {
		t.Fatal(err)
	}
	checkAgreement(t, runtime, model.FP32, 0.001, 0.0001)
}

func TestTheAnswerOutranksPassagesOnTheSameTopic(t *testing.T) {
	for _, precision := range []model.Precision{model.Int8, model.FP32} {
		scores := scorePassages(t, newReranker(t, openRuntime(t, CPU), model.DefaultReranker, precision),
			"How do solar panels generate electricity?",
			"Batteries store the electricity from solar panels for use at night.",
			"With net metering, a home earns grid credits for the solar electricity that it does not use.",
			"The efficiency of solar panels has risen from 15% to about 22% in the last decade.",
			"Photovoltaic cells absorb sunlight, which frees electrons in silicon and creates an electric current.",
		)
		if slices.Max(scores[:3]) >= scores[3] {
			t.Errorf("%s: got scores %v, expected the last to be the highest", precision, scores)
		}
	}
}
