package doctor

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"example.com/culprit/action/internal/console"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/search"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/model/ort"
)

// checkDevice reports whether transformers can run.
func (r *reporter) checkDevice(options search.ModelOptions) bool {
	runtime, err := search.OpenRuntime(&console.Console{Stderr: io.Discard}, options)
	switch {
	case errors.Is(err, ort.ErrNotBuilt):
		const finding = "this build has no ONNX Runtime, so known issues are ranked without the transformers"
		r.warn("device", finding, "build with `make`, or use a release archive or the image")
	case err != nil && options.Device == string(ort.CUDA):
		r.fail("device", err, "use the CUDA build or image on a machine with NVIDIA's driver, or drop --device")
	case err != nil:
		r.fail("device", err, "keep lib/culprit beside bin, or name its directory in CULPRIT_RUNTIME")
	case runtime.NoCUDA != "":
		const remedy = "install NVIDIA's driver and give the container --gpus all, or pass --device cpu"
		r.warn("device", "cpu, since CUDA does not work: "+runtime.NoCUDA, remedy)
	default:
		r.pass("device", "%s", runtime.Device)
	}
	return err == nil
}

// checkModels runs each transformer once, and returns all models for the check of the index.
func (r *reporter) checkModels(ctx context.Context, options search.ModelOptions, index string) *search.Models {
	if options.Embedder == search.NoModel && options.Reranker == search.NoModel {
		r.skip("models", "turned off")
	} else if !r.checkDevice(options) {
		options.Embedder = search.NoModel
		options.Reranker = search.NoModel
	}
	models := search.OpenModels(ctx, &console.Console{Stderr: io.Discard}, options, index)
	for _, warning := range models.Warnings {
		const remedy = "check its name, and that huggingface.co or HF_ENDPOINT can be reached; retrain a corrupt model of your own"
		r.fail("models", errors.New(warning), remedy)
	}
	// Every other command takes a mistyped directory for one that is yet to be trained into.
	if _, err := os.Stat(options.Trained); err != nil && options.Trained != "" && options.Trained != search.NoModel {
		r.warn("models", "the default ones are used: "+err.Error(), "correct --trained, or run `culprit train`")
	}
	if models.Embedder != nil {
		_, err := models.Embedder.Embed(ctx, []string{sampleError})
		r.reportModel(models.Embedder.Name(), err)
	}
	if models.Reranker != nil {
		_, err := models.Reranker.Score(ctx, sampleError, []string{sampleError}, 0)
		r.reportModel(models.Reranker.Name(), err)
	}
	return models
}

func (r *reporter) reportModel(name string, err error) {
	if err != nil {
		r.fail("models", err, "delete the models directory in the cache, and they are converted again")
		return
	}
	r.pass("models", "%s", name)
}

func (r *reporter) checkIndex(ctx context.Context, location string, models *search.Models) {
	const repairRemedy = "run `culprit index --index PATH`, which repairs it"
	if location == "" {
		r.skip("index", "none named with --index, so the newest issues and the docs are searched")
		return
	}
	opened, err := search.OpenStore(ctx, location)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		r.fail("index", err, "create it with `culprit index --index PATH --github OWNER/REPO --docs .`")
		return
	case err != nil && search.IsQdrant(location):
		r.fail("index", err, "check the URL and QDRANT_API_KEY; docs/known-issues.md has both")
		return
	case err != nil:
		r.fail("index", err, repairRemedy)
		return
	}
	defer opened.Close()

	options := models.NewIndexOptions(r.console, nil)
	options.Warn = func(message string) { r.warn("index", message, "update it with `culprit index`") }
	index, err := retrieval.Open(ctx, opened, options)
	if err == nil {
		_, err = index.Search(ctx, retrieval.Query{Text: sampleError}, 1)
	}
	entries, listErr := opened.List(ctx)
	switch err := errors.Join(err, listErr); {
	case err != nil:
		r.fail("index", err, "run `culprit index --rebuild` on it")
	case len(entries) == 0:
		r.warn("index", "index has no documents", "name a source for `culprit index`")
	default:
		r.pass("index", "%d documents, and a search works", len(entries))
	}
}

func (r *reporter) checkHistory(path string) {
	if path == "" {
		return
	}
	switch saved, err := history.Load(path); {
	case err != nil:
		r.fail("history", err, "delete it, and `culprit index --runs` restores it")
	case len(saved.Runs) == 0:
		r.skip("history", "none saved; `culprit index --runs` keeps failures beyond the life of their logs")
	default:
		r.pass("history", "%d runs, the last of %s", len(saved.Runs), saved.Runs[len(saved.Runs)-1].Ended.Format("2 January 2006"))
	}
}
