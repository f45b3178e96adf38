package bert

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"example.com/culprit/internal/berttest"
)

func TestQuantizeIsWithinHalfAStep(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := matrix{3, 5, rapid.SliceOfN(rapid.Float32Range(-100, 100), 15, 15).Draw(t, "values")}
		values, scales := quantize(m, maxInt8Weight)
		for i, v := range values {
			scale := scales[i/m.columns]
			if difference := math.Abs(float64(float32(v)*scale - m.values[i])); !(difference <= 0.501*float64(scale)) {
				t.Fatalf("value %g: got %d steps of %g, expected at most half a step of error", m.values[i], v, scale)
			}
		}
	})
}

// The graph may be written on a CPU with VNNI and run on one without.
func TestInt8ProductsCannotSaturate(t *testing.T) {
	dir := t.TempDir()
	if err := Convert(berttest.NewCrossEncoder(1).Save(t), dir, Options{Score: true, Int8: true}); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(filepath.Join(dir, GraphFile))
	if err != nil {
		t.Fatal(err)
	}
	var model protos.ModelProto
	if err := proto.Unmarshal(data, &model); err != nil {
		t.Fatal(err)
	}
	largest := 0
	for _, tensor := range model.Graph.Initializer {
		if slices.ContainsFunc(model.Graph.Node, func(n *protos.NodeProto) bool {
			return n.OpType == "DynamicQuantizeMatMul" && n.Input[1] == tensor.Name
		}) {
			for _, b := range tensor.RawData {
				largest = max(largest, int(int8(b)), -int(int8(b)))
			}
		}
	}
	if largest == 0 || 2*math.MaxUint8*largest > math.MaxInt16 {
		t.Errorf("got a largest weight of %d, expected 1 to 64", largest)
	}
}

func TestConvertReportsInvalidCheckpoints(t *testing.T) {
	replace := func(old, with string) func([]byte) []byte {
		return func(b []byte) []byte { return bytes.Replace(b, []byte(old), []byte(with), 1) }
	}
	for _, c := range []struct {
		file     string
		corrupt  func([]byte) []byte
		expected string
	}{
		{ConfigFile, replace(`"bert"`, `"mpnet"`), `model_type is "mpnet"`},
		{ConfigFile, replace(`{`, `{"hidden_act":"relu",`), `hidden_act is "relu"`},
		{ConfigFile, replace(`{`, `{"position_embedding_type":"alibi",`), `position_embedding_type is "alibi"`},
		{ConfigFile, replace(`heads":2`, `heads":0`), "invalid size"},
		{
			ConfigFile, replace(`layers":2`, `layers":2000000000`),
			"encoder.layer.2.attention.self.query.weight not found",
		},
		{ConfigFile, replace(`"hidden_size":16`, `"hidden_size":8`), "has shape [55 16], expected [55 8]"},
		{WeightsFile, replace("classifier.weight", "xlassifier.weight"), "not a cross-encoder"},
		{WeightsFile, replace(`"F32"`, `"I32"`), "expected 16- or 32-bit floats"},
		{WeightsFile, func(b []byte) []byte { return b[:len(b)-100] }, "out of range"},
		{WeightsFile, func([]byte) []byte { return nil }, WeightsFile},
		{
			WeightsFile, func([]byte) []byte { return []byte("version https://git-lfs.github.com/spec/v1\n") },
			WeightsFile,
		},
	} {
		files := berttest.NewCrossEncoder(1)
		files[c.file] = c.corrupt(files[c.file])
		err := Convert(files.Save(t), t.TempDir(), Options{Score: true})
		if err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("got %v, expected %q", err, c.expected)
		}
	}
}
