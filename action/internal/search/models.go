// Package search opens indexes and models, and finds known issues for the pipeline.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/culprit/action/internal/console"
	"example.com/culprit/analyzer/redact"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/model"
	"example.com/culprit/retrieval/model/ort"
)

// NoModel is the name that disables a model.
const NoModel = "none"

// ModelOptions select models. The zero value selects the trained ones, or else the defaults.
type ModelOptions struct {
	Embedder string
	Reranker string
	// Trained is the directory of trained models. It defaults to one in a local index.
	Trained   string
	Precision string
	Device    string
}

// GetTrainedDirectory returns "" if there is nowhere to keep trained models.
func (o ModelOptions) GetTrainedDirectory(index string) string {
	if o.Trained == NoModel {
		return ""
	}
	return ResolveIndexFile(o.Trained, index, retrieval.TrainedModelsDirectory)
}

// Models are those that could be loaded. Embedder and Reranker may be nil.
type Models struct {
	Trained  retrieval.TrainedModels
	Embedder retrieval.Embedder
	Reranker retrieval.Reranker
	// Warnings name the cause for each model that was requested and is missing.
	Warnings []string

	closers []io.Closer
}

// OpenModels loads the models for an index. A model that cannot be loaded becomes a warning.
func OpenModels(ctx context.Context, con *console.Console, options ModelOptions, index string) *Models {
	var trained retrieval.TrainedModels
	var err error
	if directory := options.GetTrainedDirectory(index); directory != "" {
		trained, err = retrieval.LoadTrainedModels(directory)
	}
	models := OpenModelsWith(ctx, con, options, trained)
	if err != nil {
		models.addWarning(con, "using the default models: %v", err)
	}
	return models
}

// OpenModelsWith is OpenModels for trained models that are already loaded.
func OpenModelsWith(ctx context.Context, con *console.Console, options ModelOptions, trained retrieval.TrainedModels) *Models {
	options.Reranker = cmp.Or(options.Reranker, trained.RerankerDirectory())
	models, errs := loadTransformers(ctx, con, options)
	models.Trained = trained
	for _, err := range errs {
		if len(models.closers) == 0 {
			models.addWarning(con, "ranking without transformer scores: %v", err)
		} else {
			models.addWarning(con, "ranking without the %v", err)
		}
	}
	return models
}

// OpenReranker loads only the cross-encoder, and fails if it cannot.
func OpenReranker(ctx context.Context, con *console.Console, options ModelOptions) (*Models, error) {
	options.Embedder = NoModel
	models, errs := loadTransformers(ctx, con, options)
	if len(errs) > 0 {
		models.Close()
		return nil, errors.Join(errs...)
	}
	return models, nil
}

func loadTransformers(ctx context.Context, con *console.Console, options ModelOptions) (*Models, []error) {
	models := &Models{}
	if options.Embedder == NoModel && options.Reranker == NoModel {
		return models, nil
	}
	runtime, err := OpenRuntime(con, options)
	if err != nil {
		return models, []error{err}
	}
	modelStore := NewModelStore(con)
	modelStore.Installed = runtime.Models
	var errs []error
	var descriptions []string
	for _, spec := range options.ListSpecs(runtime.Device) {
		prepared, err := modelStore.Get(ctx, spec)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		if spec.Role == model.Embedding {
			embedder := model.NewEmbedder(prepared, runtime)
			models.Embedder = embedder
			models.closers = append(models.closers, embedder)
		} else {
			reranker := model.NewReranker(prepared, runtime)
			models.Reranker = reranker
			models.closers = append(models.closers, reranker)
		}
		descriptions = append(descriptions, fmt.Sprintf("%s (%s)", spec.Source, prepared.Format()))
	}
	if len(descriptions) > 0 {
		con.Warnf("running on %s: %s", runtime.Device, strings.Join(descriptions, ", "))
	}
	return models, errs
}

// OpenRuntime loads ONNX Runtime for the requested device.
func OpenRuntime(con *console.Console, options ModelOptions) (*ort.Runtime, error) {
	device := cmp.Or(ort.Device(options.Device), ort.Auto)
	if device == ort.Auto && options.Precision == string(model.Int8) {
		device = ort.CPU // ONNX Runtime has no CUDA kernels for the int8 graph.
	}
	runtime, err := ort.Open(device)
	if err == nil && runtime.NoCUDA != "" {
		con.Warnf("not using CUDA: %s", runtime.NoCUDA)
	}
	return runtime, err
}

// GetPrecision resolves "auto" for a device.
func (o ModelOptions) GetPrecision(device ort.Device) model.Precision {
	if o.Precision == string(model.FP32) || device == ort.CUDA {
		return model.FP32
	}
	return model.Int8
}

// ListSpecs returns the transformers that the options request.
func (o ModelOptions) ListSpecs(device ort.Device) []model.Spec {
	precision := o.GetPrecision(device)
	specs := []model.Spec{
		{Source: cmp.Or(o.Embedder, model.DefaultEmbedder), Role: model.Embedding, Precision: precision},
		{Source: cmp.Or(o.Reranker, model.DefaultReranker), Role: model.Reranking, Precision: precision},
	}
	return slices.DeleteFunc(specs, func(spec model.Spec) bool { return spec.Source == NoModel })
}

// NewModelStore returns the user's cache of models, which reports downloads to con.
func NewModelStore(con *console.Console) model.Store {
	modelStore := model.UserStore()
	modelStore.OnDownload = con.Warn
	return modelStore
}

// NewIndexOptions connects an index to the models and the console.
func (m *Models) NewIndexOptions(con *console.Console, redactor *redact.Redactor) retrieval.Options {
	return retrieval.Options{
		Embedder: m.Embedder,
		Reranker: m.Reranker,
		Trained:  m.Trained,
		Redactor: redactor,
		Warn:     con.Warn,
		Progress: con.NewProgress(),
	}
}

func (m *Models) addWarning(con *console.Console, format string, args ...any) {
	m.Warnings = append(m.Warnings, fmt.Sprintf(format, args...))
	con.Warnf(format, args...)
}

// Close frees the transformers.
func (m *Models) Close() {
	for _, closer := range m.closers {
		closer.Close()
	}
}
