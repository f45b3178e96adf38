package bert

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// A CrossEncoder is a checkpoint in memory, to be fine-tuned.
type CrossEncoder struct {
	Config Config

	dir     string
	weights *weights
	tensors []tensor
}

// ReadCrossEncoder reads the checkpoint in dir. A plain encoder gets a scoring head that
// is initialized from random.
func ReadCrossEncoder(dir string, c Config, random *rand.Rand) (*CrossEncoder, error) {
	r, err := openTensors(dir)
	if err != nil {
		return nil, err
	}
	defer r.file.Close()
	m := &CrossEncoder{Config: c, dir: dir, weights: r.readEncoder(c)}
	readOrInitialize := func(name string, outputs int) linear {
		stored, ok := r.file.Header.Tensors[r.resolveName(name+".weight")]
		if ok && len(stored.Shape) == 2 && stored.Shape[0] == outputs {
			return r.readLinear(name, outputs, c.HiddenSize)
		}
		l := linear{matrix{outputs, c.HiddenSize, make([]float32, outputs*c.HiddenSize)}, make([]float32, outputs)}
		for i := range l.weight.values {
			l.weight.values[i] = float32(random.NormFloat64() / math.Sqrt(float64(c.HiddenSize)) / 2)
		}
		weight := tensor{name + ".weight", []int{outputs, c.HiddenSize}, l.weight.values}
		bias := tensor{name + ".bias", []int{outputs}, l.bias}
		r.tensorsRead = append(r.tensorsRead, weight, bias)
		return l
	}
	m.weights.pooler = readOrInitialize("pooler.dense", c.HiddenSize)
	m.weights.classifier = readOrInitialize("classifier", 1)
	m.tensors = r.tensorsRead
	return m, r.err
}

// CountLayerWeights returns the approximate number of weights in a layer.
func (c Config) CountLayerWeights() int {
	return c.HiddenSize * (4*c.HiddenSize + 2*c.IntermediateSize)
}

// CountWeights returns the approximate number of weights in the model.
func (c Config) CountWeights() int {
	return c.HiddenSize*(c.VocabularySize+c.MaxPositions+c.HiddenSize) + c.LayerCount*c.CountLayerWeights()
}

// WriteFrozenGraph writes into dir the graph that gives each token's state after the
// first layers.
func (m *CrossEncoder) WriteFrozenGraph(dir string, layers int, quantized bool) error {
	e := &encoder{config: m.Config, int8: quantized}
	e.addStatesOutput(e.embed(m.weights), m.weights.layers[:layers])
	return e.save(dir)
}

// Save writes the configuration and weights into dir, as transformers'
// BertForSequenceClassification with one label would.
func (m *CrossEncoder) Save(dir string) error {
	data, err := os.ReadFile(filepath.Join(m.dir, ConfigFile))
	if err != nil {
		return err
	}
	var config map[string]any
	if err := json.Unmarshal(data, &config); err != nil {
		return err
	}
	for _, obsoleteKey := range []string{"num_labels", "problem_type", "torch_dtype", "_name_or_path"} {
		delete(config, obsoleteKey)
	}
	config["architectures"] = []string{"BertForSequenceClassification"}
	config["dtype"] = "float32"
	config["id2label"] = map[string]string{"0": "LABEL_0"}
	config["label2id"] = map[string]int{"LABEL_0": 0}
	// Without this, sentence-transformers gives the sigmoid of each score.
	config["sentence_transformers"] = map[string]string{"activation_fn": "torch.nn.modules.linear.Identity"}
	if data, err = json.MarshalIndent(config, "", "  "); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, ConfigFile), data, 0o644); err != nil {
		return err
	}
	return m.saveWeights(filepath.Join(dir, WeightsFile))
}

// saveWeights writes safetensors: the length of a JSON header, the header, and the values.
func (m *CrossEncoder) saveWeights(path string) error {
	header := map[string]any{"__metadata__": map[string]string{"format": "pt"}}
	offset := 0
	for _, t := range m.tensors {
		name := strings.NewReplacer(".gamma", ".weight", ".beta", ".bias").Replace(t.name)
		if !strings.HasPrefix(name, "classifier.") {
			name = "bert." + name
		}
		header[name] = map[string]any{
			"dtype":        "F32",
			"shape":        t.shape,
			"data_offsets": []int{offset, offset + 4*len(t.values)},
		}
		offset += 4 * len(t.values)
	}
	encodedHeader, err := json.Marshal(header)
	if err != nil {
		return err
	}
	// Readers map the values into memory, so they must be aligned to 8 bytes.
	padding := strings.Repeat(" ", -len(encodedHeader)&7)
	encodedHeader = append(encodedHeader, padding...)

	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file) // it keeps its first error for Flush
	_, _ = w.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(encodedHeader))), encodedHeader...))
	for _, t := range m.tensors {
		_ = binary.Write(w, binary.LittleEndian, t.values)
	}
	return errors.Join(w.Flush(), file.Sync(), file.Close())
}
