package retrieval_test

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/internal/rank"
	"example.com/culprit/retrieval/internal/terms"
	"example.com/culprit/retrieval/store"
	"example.com/culprit/retrieval/store/local"
)

// A fakeSource yields its batches, and then its error.
type fakeSource struct {
	name    string
	batches []retrieval.Batch
	err     error
	// since is the argument of the last call to Changes.
	since retrieval.SourceState
}

func (s *fakeSource) Name() string { return s.name }

func (s *fakeSource) Changes(_ context.Context, since retrieval.SourceState) iter.Seq2[retrieval.Batch, error] {
	s.since = since
	return func(yield func(retrieval.Batch, error) bool) {
		for _, batch := range s.batches {
			if !yield(batch, nil) {
				return
			}
		}
		if s.err != nil {
			yield(retrieval.Batch{}, s.err)
		}
	}
}

func newFakeSource(docs ...retrieval.Document) *fakeSource {
	return &fakeSource{name: "tracker", batches: []retrieval.Batch{{Documents: docs}}}
}

var errModel = errors.New("model failed")

// A fakeModel is a bag-of-words embedder and reranker that records its inputs.
type fakeModel struct {
	name string
	// remainingCalls is the number of calls that succeed. If negative, all do.
	remainingCalls int
	mu             sync.Mutex
	inputs         []string
}

func newFakeModels(t *testing.T) (embedder, reranker *fakeModel) {
	t.Helper()
	ranker, err := rank.LoadDefault()
	requireNoError(t, err)
	return &fakeModel{name: ranker.Embedder, remainingCalls: -1}, &fakeModel{name: ranker.Reranker, remainingCalls: -1}
}

func (m *fakeModel) Name() string { return m.name }

func (m *fakeModel) Chunks(_, text string, limit int) []string {
	chunks := slices.DeleteFunc(strings.Split(text, "\n\n"), func(s string) bool { return s == "" })
	return chunks[:min(limit, len(chunks))]
}

func (m *fakeModel) Embed(_ context.Context, texts []string) ([][]float32, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.remainingCalls == 0 {
		return nil, errModel
	}
	m.remainingCalls--
	m.inputs = append(m.inputs, texts...)
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = make([]float32, 64)
		for _, word := range terms.Tokenize(text).Words() {
			vectors[i][word%64] = 1
		}
		length := float32(math.Sqrt(float64(max(1, computeDot(vectors[i], vectors[i])))))
		for d := range vectors[i] {
			vectors[i][d] /= length
		}
	}
	return vectors, nil
}

func (m *fakeModel) Score(ctx context.Context, query string, passages []string, _ int) ([]float32, error) {
	vectors, err := m.Embed(ctx, append([]string{query}, passages...))
	if err != nil {
		return nil, err
	}
	var logits []float32
	for _, vector := range vectors[1:] {
		logits = append(logits, 20*computeDot(vectors[0], vector)-10)
	}
	return logits, nil
}

// takeInputs returns the model's inputs since the last call.
func (m *fakeModel) takeInputs() []string {
	read := m.inputs
	m.inputs = nil
	return read
}

func computeDot(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func requireNoError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// A testIndex is an index that records its warnings.
type testIndex struct {
	*retrieval.Index
	t        *testing.T
	store    store.Store
	warnings []string
}

func openTestIndex(t *testing.T, st store.Store, opts retrieval.Options) *testIndex {
	t.Helper()
	ix := &testIndex{t: t, store: st}
	opts.Warn = func(message string) { ix.warnings = append(ix.warnings, message) }
	var err error
	ix.Index, err = retrieval.Open(t.Context(), st, opts)
	requireNoError(t, err)
	return ix
}

func buildTestIndex(t *testing.T, opts retrieval.Options, docs ...retrieval.Document) *testIndex {
	t.Helper()
	ix := openTestIndex(t, local.Memory(), opts)
	ix.update(newFakeSource(docs...))
	return ix
}

func (ix *testIndex) update(sources ...retrieval.Source) retrieval.Stats {
	ix.t.Helper()
	stats, err := ix.Update(ix.t.Context(), sources...)
	requireNoError(ix.t, err)
	return stats
}

func (ix *testIndex) search(q retrieval.Query) []retrieval.Match {
	ix.t.Helper()
	matches, err := ix.Search(ix.t.Context(), q, 10)
	requireNoError(ix.t, err)
	return matches
}

// findConfidentIDs returns the IDs of the confident matches for a query.
func (ix *testIndex) findConfidentIDs(q retrieval.Query) string {
	ix.t.Helper()
	return joinIDs(slices.DeleteFunc(ix.search(q), func(m retrieval.Match) bool { return !m.Confident }))
}

func joinIDs(matches []retrieval.Match) string {
	var ids []string
	for _, m := range matches {
		ids = append(ids, m.ID)
	}
	return strings.Join(ids, " ")
}

// getDocuments returns all documents by ID.
func (ix *testIndex) getDocuments() map[string]retrieval.Document {
	ix.t.Helper()
	docs := map[string]retrieval.Document{}
	requireNoError(ix.t, ix.ForEachDocument(ix.t.Context(), func(d retrieval.Document) { docs[d.ID] = d }))
	return docs
}

func (ix *testIndex) assertWarnings(parts ...string) {
	ix.t.Helper()
	if !slices.EqualFunc(ix.warnings, parts, strings.Contains) {
		ix.t.Errorf("warnings %q, expected %q", ix.warnings, parts)
	}
}

func assertEqual[T comparable](t *testing.T, description string, got, expected T) {
	t.Helper()
	if got != expected {
		t.Errorf("%s: got %+v, expected %+v", description, got, expected)
	}
}

func newTextQuery(s string) retrieval.Query { return retrieval.Query{Text: s} }
