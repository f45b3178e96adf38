//go:build cgo && ORT

package ort

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/knights-analytics/hugot/backends"
	"github.com/knights-analytics/hugot/options"
	"github.com/knights-analytics/hugot/util/fileutil"

	"example.com/culprit/retrieval/internal/bert"
	"example.com/culprit/retrieval/model"
)

// A backend uses hugot's low-level API. Its pipelines accept only text, truncate it
// without regard to pairs, and do not expose logits.
type backend struct {
	library string
	cuda    bool
}

func disableTelemetry() error { return os.Setenv("ORT_DISABLE_TELEMETRY", "1") }

// newOptions loads ONNX Runtime if necessary. The caller must destroy BackendOptions.
func (b backend) newOptions() (*options.Options, error) {
	// hugot disables telemetry only after the library has loaded and reported that event.
	if err := disableTelemetry(); err != nil {
		return nil, err
	}
	opts := options.Defaults()
	opts.Backend = options.BackendORT
	opts.ORTOptions = &options.OrtOptions{
		LibraryPath:       &b.library,
		IntraOpNumThreads: new(1), // the caller runs a text on each core
		InterOpNumThreads: new(1),
		MemPattern:        new(false), // it keeps a plan for every length of text
	}
	if b.cuda {
		// TF32, the default, keeps only 10 bits of each factor.
		opts.ORTOptions.CudaOptions = map[string]string{"use_tf32": "0"}
	}
	return opts, backends.InitializeORT(opts)
}

// probe runs a graph, because CUDA's libraries also load where no GPU can be used.
func (b backend) probe() error {
	dir, err := os.MkdirTemp("", "culprit-probe")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := bert.WriteProbe(dir); err != nil {
		return err
	}
	graph, err := b.Graph(filepath.Join(dir, bert.GraphFile))
	if err != nil {
		return err
	}
	defer graph.Close()
	_, err = graph.Run([]model.Input{{IDs: []uint32{1, 2}}})
	return err
}

func (b backend) Graph(path string) (model.Graph, error) {
	opts, err := b.newOptions()
	if err != nil {
		return nil, err
	}
	defer opts.BackendOptions.Destroy() //nolint:errcheck // freeing options cannot fail

	// Given a path, hugot changes the process's working directory while it loads. Given
	// the bytes it does not, but the location of the external weights must then be
	// configured.
	graphBytes, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	session := opts.BackendOptions.(interface{ AddConfigEntry(key, value string) error })
	const weightsDirectoryKey = "session.model_external_initializers_file_folder_path"
	if err := session.AddConfigEntry(weightsDirectoryKey, filepath.Dir(path)); err != nil {
		return nil, err
	}
	m := &backends.Model{Path: filepath.Dir(path), OnnxReader: io.NopCloser(bytes.NewReader(graphBytes))}
	ctx := fileutil.WithFileSystem(context.Background(), nil)
	if err := backends.CreateModelBackend(ctx, m, opts); err != nil {
		return nil, err
	}

	g, err := newGraph(backends.BasePipeline{SessionContext: ctx, Model: m, Backend: m.Backend}, b.cuda)
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return g, nil
}
