//go:build cgo && ORT

package ort

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"

	"example.com/culprit/internal/berttest"
	"example.com/culprit/retrieval/internal/bert"
	"example.com/culprit/retrieval/model"
)

func TestUserSuppliedGraphRunsUnconverted(t *testing.T) {
	runtime := openRuntime(t, CPU)
	files := berttest.NewCrossEncoder(1)
	checkpoint := files.Save(t)
	expected := scorePassages(t, newReranker(t, runtime, checkpoint, model.FP32), "disk full", "no space", "left")

	delete(files, bert.WeightsFile)
	files[bert.ConfigFile] = []byte(`{"model_type": "something-new"}`)
	exported := files.Save(t)
	if err := bert.Convert(checkpoint, exported, bert.Options{Score: true}); err != nil {
		t.Fatal(err)
	}
	for _, source := range []string{exported, filepath.Join(exported, bert.GraphFile)} {
		got := scorePassages(t, newReranker(t, runtime, source, model.Int8), "disk full", "no space", "left")
		if computeMaxDifference(got, expected) != 0 {
			t.Errorf("%s scores %v, expected %v", source, got, expected)
		}
	}
	if _, err := newEmbedder(t, runtime, exported, model.Int8).Embed(t.Context(), []string{"a"}); err == nil {
		t.Error("cross-encoder as embedder: got no error, expected one")
	}
}

// exportWith returns a directory whose ONNX graph is the tiny cross-encoder's, after change.
func exportWith(t *testing.T, change func(g *protos.GraphProto)) string {
	t.Helper()
	dir := berttest.NewCrossEncoder(1).Save(t)
	path := filepath.Join(dir, bert.GraphFile)
	converted := bert.Convert(dir, dir, bert.Options{Score: true})
	data, read := os.ReadFile(path)
	var m protos.ModelProto
	if err := errors.Join(converted, read, proto.Unmarshal(data, &m)); err != nil {
		t.Fatal(err)
	}
	change(m.Graph)
	data, err := proto.Marshal(&m)
	if err := errors.Join(err, os.WriteFile(path, data, 0o600)); err != nil {
		t.Fatal(err)
	}
	return dir
}

// addReshapedOutput describes the logits in another shape.
func addReshapedOutput(g *protos.GraphProto, shape ...int64) *protos.ValueInfoProto {
	g.Initializer = append(g.Initializer, &protos.TensorProto{
		Name:      "shape",
		DataType:  int32(protos.TensorProto_INT64),
		Dims:      []int64{int64(len(shape))},
		Int64Data: shape,
	})
	g.Node = append(g.Node, &protos.NodeProto{
		OpType: "Reshape",
		Input:  []string{"logits", "shape"},
		Output: []string{"reshaped"},
	})
	return &protos.ValueInfoProto{Name: "reshaped"}
}

func TestOutputsOfOtherShapesGiveTheSameScores(t *testing.T) {
	scoresWith := func(change func(g *protos.GraphProto)) []float32 {
		return scorePassages(t, newReranker(t, batchingRuntime{openRuntime(t, CPU)}, exportWith(t, change), model.FP32),
			"disk full", "no space left", "left")
	}
	expected := scoresWith(func(*protos.GraphProto) {})
	for name, change := range map[string]func(g *protos.GraphProto){
		"[batch]":       func(g *protos.GraphProto) { g.Output[0] = addReshapedOutput(g, -1) },
		"[batch, 1, 1]": func(g *protos.GraphProto) { g.Output[0] = addReshapedOutput(g, -1, 1, 1) },
		"a second of rank 4": func(g *protos.GraphProto) {
			g.Output = append(g.Output, addReshapedOutput(g, -1, 1, 1, 1))
		},
	} {
		if got := scoresWith(change); computeMaxDifference(got, expected) != 0 {
			t.Errorf("%s: got %v, expected %v", name, got, expected)
		}
	}
}

func TestUnsupportedGraphIsRejected(t *testing.T) {
	for expected, change := range map[string]func(g *protos.GraphProto){
		`graph input "position_ids" is not supported`: func(g *protos.GraphProto) {
			g.Input = append(g.Input, &protos.ValueInfoProto{Name: "position_ids", Type: g.Input[0].Type})
		},
		`graph output "reshaped" has 4 dimensions`: func(g *protos.GraphProto) {
			g.Output[0] = addReshapedOutput(g, -1, 1, 1, 1)
		},
	} {
		_, err := newReranker(t, openRuntime(t, CPU), exportWith(t, change), model.FP32).Score(t.Context(), "a",
			[]string{"b"}, 0)
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %s", err, expected)
		}
	}
}

// hugot would be left in the model's directory.
func TestInvalidGraphKeepsTheWorkingDirectory(t *testing.T) {
	files := berttest.NewCrossEncoder(1)
	files[bert.GraphFile] = []byte("not a graph")
	before, _ := os.Getwd()
	_, err := newReranker(t, openRuntime(t, CPU), files.Save(t), model.Int8).Score(t.Context(), "a", []string{"b"}, 0)
	if after, _ := os.Getwd(); err == nil || after != before {
		t.Errorf("got error %v in %s, expected an error in %s", err, after, before)
	}
}

func TestTheProbeRunsWithoutTelemetry(t *testing.T) {
	t.Setenv("ORT_DISABLE_TELEMETRY", "")
	if err := openRuntime(t, CPU).Runtime.(backend).probe(); err != nil {
		t.Error(err)
	}
	if os.Getenv("ORT_DISABLE_TELEMETRY") != "1" {
		t.Error("got telemetry enabled, expected ORT_DISABLE_TELEMETRY=1")
	}
}

func TestAutoFallsBackWhereCUDADoesNotWork(t *testing.T) {
	if _, err := Open(CUDA); err == nil {
		t.Skip("CUDA works here")
	}
	library := openRuntime(t, CPU).Runtime.(backend).library
	dir := t.TempDir()
	// The library stays loaded, so it must not be from a temporary directory.
	err := errors.Join(
		backend{library: library}.probe(),
		os.Symlink(library, filepath.Join(dir, getLibraryName())),
		os.WriteFile(filepath.Join(dir, cudaLibrary), nil, 0o644),
	)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("CULPRIT_RUNTIME", dir)
	runtime := openRuntime(t, Auto)
	if runtime.Device != CPU || runtime.NoCUDA == "" {
		t.Errorf("got %+v, expected the CPU with a reason in NoCUDA", runtime)
	}
	embedTexts(t, newEmbedder(t, runtime, berttest.NewCrossEncoder(1).Save(t), model.Int8), "still works")
	if _, err := Open(CUDA); err == nil || !strings.Contains(err.Error(), "CUDA does not work here") {
		t.Errorf("got error %v, expected one that says that CUDA does not work", err)
	}
}
