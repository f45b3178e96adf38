package retrieval_test

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/eval"
	"example.com/culprit/retrieval/internal/terms"
	"example.com/culprit/retrieval/source/jsonl"
	"example.com/culprit/retrieval/store"
	"example.com/culprit/retrieval/store/local"
)

// readBEIRDataset returns the documents and queries of the directory in CULPRIT_BENCH_BEIR.
func readBEIRDataset(b *testing.B) ([]retrieval.Document, []eval.Case) {
	b.Helper()
	dir := os.Getenv("CULPRIT_BENCH_BEIR")
	if dir == "" {
		b.Skip("CULPRIT_BENCH_BEIR is not set")
	}
	var docs []retrieval.Document
	for d, err := range jsonl.ReadRows(filepath.Join(dir, "corpus.jsonl")) {
		requireNoError(b, err)
		docs = append(docs, d)
	}
	cases, err := eval.ReadQueries(filepath.Join(dir, "queries.jsonl"))
	requireNoError(b, err)
	return docs, cases
}

// BenchmarkWords times BM25 over words alone on one core, the work that bm25s does.
func BenchmarkWords(b *testing.B) {
	docs, cases := readBEIRDataset(b)
	tokenize := func(title, text string) terms.Content {
		return terms.Content{Title: terms.Tokenize(title), Body: terms.Tokenize(text)}
	}
	st := local.Memory()
	index := func(newStore store.Store) error {
		records := make([]store.Record, len(docs))
		for i, d := range docs {
			records[i].ID = d.ID
			records[i].Sparse = map[string][]store.Term{
				terms.Words: tokenize(d.Title, d.Text).ComputeDocumentVector(terms.Words),
			}
		}
		return newStore.Write(b.Context(), store.Change{Upsert: records})
	}
	b.Run("index", func(b *testing.B) {
		for b.Loop() {
			requireNoError(b, st.Rebuild(b.Context(), store.Schema{Sparse: []string{terms.Words}}, index))
		}
	})
	b.Run("query", func(b *testing.B) {
		for b.Loop() {
			for _, c := range cases {
				q := store.Query{
					Field: terms.Words,
					Terms: tokenize(c.Query.Title, c.Query.Text).ComputeQueryVector(terms.Words),
					Limit: 10,
				}
				_, err := st.Search(b.Context(), []store.Query{q})
				requireNoError(b, err)
			}
		}
	})
}

// BenchmarkIndex times all the work that needs no transformer.
func BenchmarkIndex(b *testing.B) {
	docs, cases := readBEIRDataset(b)
	var ix *retrieval.Index
	b.Run("update", func(b *testing.B) {
		for b.Loop() {
			var err error
			ix, err = retrieval.Open(b.Context(), local.Memory(), retrieval.Options{})
			requireNoError(b, err)
			_, err = ix.Update(b.Context(), newFakeSource(docs...))
			requireNoError(b, err)
		}
	})
	b.Run("search", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			_, err := ix.Search(b.Context(), cases[i%len(cases)].Query, 10)
			requireNoError(b, err)
		}
	})
}
