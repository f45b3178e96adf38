//go:build cgo && ORT

package ort

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knights-analytics/hugot/backends"
	"github.com/knights-analytics/hugot/options"
	"github.com/knights-analytics/hugot/pipelines"
	"github.com/knights-analytics/hugot/util/fileutil"

	"example.com/culprit/retrieval/model"
)

const benchQuery = "why did the build time out"

// readBenchmarkTexts reads the JSON array that CULPRIT_BENCH_TEXTS names, or else makes
// texts of 14 to 224 tokens.
func readBenchmarkTexts(b *testing.B) (texts []string) {
	b.Helper()
	if path := os.Getenv("CULPRIT_BENCH_TEXTS"); path != "" {
		data, err := os.ReadFile(path)
		if err := cmp.Or(err, json.Unmarshal(data, &texts)); err != nil {
			b.Fatal(err)
		}
		return texts
	}
	for i := range 128 {
		texts = append(texts, strings.Repeat("The request to the package mirror gave up after thirty seconds "+
			"of silence. ", 1+i%16))
	}
	return texts
}

func reportRate(b *testing.B, perLoop int, unit string) {
	b.Helper()
	b.ReportMetric(float64(b.N*perLoop)/b.Elapsed().Seconds(), unit+"/s")
}

func BenchmarkEmbed(b *testing.B) {
	texts := readBenchmarkTexts(b)
	embedder := newEmbedder(b, openRuntime(b, CPU), model.DefaultEmbedder, model.Int8)
	embedTexts(b, embedder, "load")
	for b.Loop() {
		embedTexts(b, embedder, texts...)
	}
	reportRate(b, len(texts), "texts")
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		reranker := newReranker(b, openRuntime(b, CPU), model.DefaultReranker, model.Int8)
		scorePassages(b, reranker, "a", "b")
		reranker.Close()
	}
}

func BenchmarkRerank(b *testing.B) {
	for _, precision := range []model.Precision{model.Int8, model.FP32} {
		b.Run(string(precision), func(b *testing.B) {
			texts := readBenchmarkTexts(b)
			reranker := newReranker(b, openRuntime(b, CPU), model.DefaultReranker, precision)
			scorePassages(b, reranker, "load", "load")
			for b.Loop() {
				scorePassages(b, reranker, benchQuery, texts...)
			}
			reportRate(b, len(texts), "pairs")
		})
	}
	b.Run("fp32-hugot-pipeline", benchmarkHugotPipeline)
}

// benchmarkHugotPipeline runs the same graph in hugot's own pipeline, with its
// default of all cores on one pair. That cannot run the int8 graph: without an
// attention_mask it passes only the first token.
func benchmarkHugotPipeline(b *testing.B) {
	texts := readBenchmarkTexts(b)
	dir := b.TempDir()
	store := model.UserStore()
	store.Converted = dir
	_, err := store.Get(b.Context(), model.Spec{
		Source:    model.DefaultReranker,
		Role:      model.Reranking,
		Precision: model.FP32,
	})
	if err != nil {
		b.Fatal(err)
	}
	directories, _ := filepath.Glob(filepath.Join(dir, "reranker*"))
	ctx := fileutil.WithFileSystem(b.Context(), nil)
	runtime := openRuntime(b, CPU).Runtime.(backend)
	opts := &options.Options{Backend: options.BackendORT, ORTOptions: &options.OrtOptions{LibraryPath: &runtime.library}}
	if err := cmp.Or(runtime.probe(), backends.InitializeORT(opts)); err != nil {
		b.Fatal(err)
	}
	loaded, err := backends.LoadModel(ctx, directories[0], "", opts, false)
	if err != nil {
		b.Fatal(err)
	}
	defer loaded.Close()
	pipeline, err := pipelines.NewCrossEncoderPipeline(ctx, backends.PipelineConfig[*pipelines.CrossEncoderPipeline]{},
		loaded)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := pipeline.RunPipeline(ctx, benchQuery, texts); err != nil {
			b.Fatal(err)
		}
	}
	reportRate(b, len(texts), "pairs")
}
