package ngram

import (
	"cmp"
	"encoding/json"
	"os"
	"testing"

	"example.com/culprit/internal/parallel"
	"example.com/culprit/retrieval/internal/trainrun"
)

// readBenchmarkTexts reads the JSON array that CULPRIT_BENCH_TEXTS names, as the
// transformers' benchmarks do, or else makes some.
func readBenchmarkTexts(b *testing.B) (texts []Text) {
	b.Helper()
	path := os.Getenv("CULPRIT_BENCH_TEXTS")
	if path == "" {
		return makeIssues(2000)
	}
	var bodies []string
	data, err := os.ReadFile(path)
	if err := cmp.Or(err, json.Unmarshal(data, &bodies)); err != nil {
		b.Fatal(err)
	}
	for _, body := range bodies {
		texts = append(texts, Text{Body: body})
	}
	return texts
}

// openBenchmarkModel opens the file that CULPRIT_BENCH_NGRAM names, or else trains on the texts.
func openBenchmarkModel(b *testing.B, texts []Text) *Model {
	b.Helper()
	path := os.Getenv("CULPRIT_BENCH_NGRAM")
	if path == "" {
		return trainModel(b, Data{Documents: texts}, Options{Epochs: 1}, &trainrun.Run{})
	}
	m, err := Open(path)
	if err != nil {
		b.Fatal(err)
	}
	return m
}

func BenchmarkEmbed(b *testing.B) {
	texts := readBenchmarkTexts(b)
	m := openBenchmarkModel(b, texts)
	for b.Loop() {
		parallel.For(len(texts), func(i int) { m.EmbedDocument(texts[i]) })
	}
	b.ReportMetric(float64(b.N*len(texts))/b.Elapsed().Seconds(), "texts/s")
}

func BenchmarkDecode(b *testing.B) {
	encoded := openBenchmarkModel(b, readBenchmarkTexts(b)).encoded
	b.SetBytes(int64(len(encoded)))
	for b.Loop() {
		if _, err := Decode(encoded); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkTrain(b *testing.B) {
	data := Data{Documents: readBenchmarkTexts(b)}
	for b.Loop() {
		trainModel(b, data, Options{}, &trainrun.Run{})
	}
}
