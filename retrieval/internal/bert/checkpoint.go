// Package bert reads a BERT checkpoint in Hugging Face's layout: a directory with
// config.json and model.safetensors. It writes the ONNX graph that runs it, and
// builds the gomlx graph that fine-tunes it.
package bert

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gomlx/compute/dtypes/bfloat16"
	"github.com/gomlx/compute/dtypes/float16"
	"github.com/gomlx/go-huggingface/hub"
	"github.com/gomlx/go-huggingface/models/safetensors"
)

// The files of a checkpoint.
const (
	ConfigFile  = "config.json"
	WeightsFile = "model.safetensors"
)

// Config holds the fields that are read from a checkpoint's config.json.
type Config struct {
	ModelType        string  `json:"model_type"`
	Activation       string  `json:"hidden_act"`
	PositionType     string  `json:"position_embedding_type"`
	IsDecoder        bool    `json:"is_decoder"`
	HiddenSize       int     `json:"hidden_size"`
	IntermediateSize int     `json:"intermediate_size"`
	HeadCount        int     `json:"num_attention_heads"`
	LayerCount       int     `json:"num_hidden_layers"`
	MaxPositions     int     `json:"max_position_embeddings"`
	VocabularySize   int     `json:"vocab_size"`
	SegmentCount     int     `json:"type_vocab_size"`
	Epsilon          float32 `json:"layer_norm_eps"`
}

// ReadConfig reads the configuration in dir, whatever its architecture.
func ReadConfig(dir string) (Config, error) {
	config := Config{Activation: "gelu", PositionType: "absolute", MaxPositions: 512, SegmentCount: 2, Epsilon: 1e-12}
	path := filepath.Join(dir, ConfigFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return config, err
	}
	if err := json.Unmarshal(data, &config); err != nil {
		return config, fmt.Errorf("%s: %w", path, err)
	}
	return config, nil
}

// An UnsupportedError describes how a model differs from the supported BERT architecture.
type UnsupportedError string

func (e UnsupportedError) Error() string { return string(e) }

// Validate returns an [UnsupportedError] if no graph can be written for c.
func (c Config) Validate() error {
	switch {
	case c.ModelType != "bert":
		return UnsupportedError(fmt.Sprintf("model_type is %q, expected \"bert\"", c.ModelType))
	case c.Activation != "gelu":
		return UnsupportedError(fmt.Sprintf("hidden_act is %q, expected \"gelu\"", c.Activation))
	case c.PositionType != "absolute":
		return UnsupportedError(fmt.Sprintf("position_embedding_type is %q, expected \"absolute\"", c.PositionType))
	case c.IsDecoder:
		return UnsupportedError("is_decoder is true, expected an encoder")
	case min(c.HiddenSize, c.IntermediateSize, c.HeadCount, c.LayerCount) < 1,
		min(c.MaxPositions, c.VocabularySize, c.SegmentCount) < 1,
		c.HiddenSize%c.HeadCount != 0:
		return UnsupportedError(fmt.Sprintf("config.json has a missing or invalid size: %+v", c))
	}
	return nil
}

// A matrix holds its values row by row.
type matrix struct {
	rows, columns int
	values        []float32
}

func (m matrix) row(i int) []float32 { return m.values[i*m.columns : (i+1)*m.columns] }

func (m matrix) transposed() matrix {
	return matrix{m.columns, m.rows, transpose(m.values, m.rows, m.columns)}
}

func transpose[T any](values []T, rows, columns int) []T {
	out := make([]T, len(values))
	for r := range rows {
		for c := range columns {
			out[c*rows+r] = values[r*columns+c]
		}
	}
	return out
}

// A linear layer has a row of weights and a bias for each output.
type linear struct {
	weight matrix
	bias   []float32
}

// A layerNorm is the scale and shift of a layer normalization.
type layerNorm struct{ scale, shift []float32 }

type layer struct {
	query, key, value, attentionOutput linear
	attentionNorm                      layerNorm
	intermediate, output               linear
	outputNorm                         layerNorm
}

type weights struct {
	words, positions, segments matrix
	embeddingNorm              layerNorm
	layers                     []layer
	pooler, classifier         linear // of a cross-encoder only
}

// readWeights reads the encoder in dir, and the scoring head if hasHead is set.
func readWeights(dir string, c Config, hasHead bool) (*weights, error) {
	r, err := openTensors(dir)
	if err != nil {
		return nil, err
	}
	defer r.file.Close()
	if hasHead && !r.hasTensor("classifier.weight") {
		return nil, errors.New("checkpoint has no classifier.weight, so it is not a cross-encoder")
	}
	w := r.readEncoder(c)
	if hasHead {
		w.pooler = r.readLinear("pooler.dense", c.HiddenSize, c.HiddenSize)
		w.classifier = r.readLinear("classifier", 1, c.HiddenSize)
	}
	return w, r.err
}

func (r *tensorReader) readEncoder(c Config) *weights {
	w := &weights{
		words:         r.readMatrix("embeddings.word_embeddings.weight", c.VocabularySize, c.HiddenSize),
		positions:     r.readMatrix("embeddings.position_embeddings.weight", c.MaxPositions, c.HiddenSize),
		segments:      r.readMatrix("embeddings.token_type_embeddings.weight", c.SegmentCount, c.HiddenSize),
		embeddingNorm: r.readLayerNorm("embeddings.LayerNorm", c.HiddenSize),
	}
	for i := 0; i < c.LayerCount && r.err == nil; i++ {
		prefix := fmt.Sprintf("encoder.layer.%d.", i)
		w.layers = append(w.layers, layer{
			query:           r.readLinear(prefix+"attention.self.query", c.HiddenSize, c.HiddenSize),
			key:             r.readLinear(prefix+"attention.self.key", c.HiddenSize, c.HiddenSize),
			value:           r.readLinear(prefix+"attention.self.value", c.HiddenSize, c.HiddenSize),
			attentionOutput: r.readLinear(prefix+"attention.output.dense", c.HiddenSize, c.HiddenSize),
			attentionNorm:   r.readLayerNorm(prefix+"attention.output.LayerNorm", c.HiddenSize),
			intermediate:    r.readLinear(prefix+"intermediate.dense", c.IntermediateSize, c.HiddenSize),
			output:          r.readLinear(prefix+"output.dense", c.HiddenSize, c.IntermediateSize),
			outputNorm:      r.readLayerNorm(prefix+"output.LayerNorm", c.HiddenSize),
		})
	}
	return w
}

// A tensorReader records its first error, and reads nothing after it.
type tensorReader struct {
	file *safetensors.TensorReader
	err  error
	// tensorsRead shares its values with the weights that were returned.
	tensorsRead []tensor
}

type tensor struct {
	name   string
	shape  []int
	values []float32
}

func openTensors(dir string) (*tensorReader, error) {
	file, err := safetensors.NewEmpty(hub.NewLocal(dir)).NewTensorReader(WeightsFile)
	return &tensorReader{file: file}, err
}

func (r *tensorReader) hasTensor(name string) bool {
	_, ok := r.file.Header.Tensors[r.resolveName(name)]
	return ok
}

// resolveName adds the "bert." prefix that a checkpoint with a head gives its encoder's tensors.
func (r *tensorReader) resolveName(name string) string {
	if _, ok := r.file.Header.Tensors["bert."+name]; ok {
		return "bert." + name
	}
	return name
}

func (r *tensorReader) readLinear(name string, outputs, inputs int) linear {
	return linear{r.readMatrix(name+".weight", outputs, inputs), r.readFloats(name+".bias", outputs)}
}

func (r *tensorReader) readLayerNorm(name string, size int) layerNorm {
	if r.hasTensor(name + ".gamma") { // TensorFlow's names, which Google's own checkpoints keep
		return layerNorm{r.readFloats(name+".gamma", size), r.readFloats(name+".beta", size)}
	}
	return layerNorm{r.readFloats(name+".weight", size), r.readFloats(name+".bias", size)}
}

func (r *tensorReader) readMatrix(name string, rows, columns int) matrix {
	return matrix{rows, columns, r.readFloats(name, rows, columns)}
}

func (r *tensorReader) readFloats(name string, shape ...int) (values []float32) {
	if r.err == nil {
		values, r.err = r.readTensor(r.resolveName(name), shape)
		r.tensorsRead = append(r.tensorsRead, tensor{name, shape, values})
	}
	return values
}

func (r *tensorReader) readTensor(name string, shape []int) (values []float32, err error) {
	if stored, ok := r.file.Header.Tensors[name]; ok && !slices.Equal(stored.Shape, shape) {
		return nil, fmt.Errorf("tensor %s has shape %v, expected %v", name, stored.Shape, shape)
	}
	tensor, err := r.file.ReadTensor(nil, name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", WeightsFile, err)
	}
	err = tensor.ConstFlatData(func(flat any) {
		switch flat := flat.(type) {
		case []float32:
			values = slices.Clone(flat)
		case []float16.Float16:
			values = toFloat32(flat)
		case []bfloat16.BFloat16:
			values = toFloat32(flat)
		}
	})
	if err == nil && values == nil {
		err = fmt.Errorf("tensor %s has type %s, expected 16- or 32-bit floats", name, tensor.DType())
	}
	return values, err
}

func toFloat32[T interface{ Float32() float32 }](halves []T) []float32 {
	values := make([]float32, len(halves))
	for i, half := range halves {
		values[i] = half.Float32()
	}
	return values
}
