// Package berttest generates a BERT checkpoint of a few kilobytes, for tests.
package berttest

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

const (
	hiddenSize       = 16
	intermediateSize = 32
	maxPositions     = 64
)

// Files maps names to contents.
type Files map[string][]byte

// NewCrossEncoder returns a checkpoint with random weights, whose tokens are the letters.
// It can also be used as an embedder.
func NewCrossEncoder(seed uint64) Files { return buildCheckpoint(seed, true) }

// NewEncoder returns a checkpoint like [NewCrossEncoder] without the pooler and classifier.
func NewEncoder(seed uint64) Files { return buildCheckpoint(seed, false) }

func buildCheckpoint(seed uint64, hasHead bool) Files {
	vocabulary := map[string]int{"[UNK]": 0, "[CLS]": 1, "[SEP]": 2}
	var added []object
	for token, id := range vocabulary {
		added = append(added, object{
			"id": id, "content": token, "special": true,
			"single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
		})
	}
	for letter := 'a'; letter <= 'z'; letter++ {
		vocabulary[string(letter)] = len(vocabulary)
		vocabulary["##"+string(letter)] = len(vocabulary)
	}
	return Files{
		"config.json": marshal(object{
			"model_type": "bert", "hidden_size": hiddenSize, "intermediate_size": intermediateSize,
			"num_attention_heads": 2,
			"num_hidden_layers":   2, "max_position_embeddings": maxPositions, "vocab_size": len(vocabulary),
		}),
		"tokenizer.json": marshal(object{
			"added_tokens":  added,
			"pre_tokenizer": object{"type": "BertPreTokenizer"},
			"model": object{
				"type": "WordPiece", "vocab": vocabulary, "unk_token": "[UNK]",
				"continuing_subword_prefix": "##", "max_input_chars_per_word": 100,
			},
		}),
		"model.safetensors": encodeWeights(seed, len(vocabulary), hasHead),
	}
}

func encodeWeights(seed uint64, vocabulary int, hasHead bool) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	header := object{}
	data := []byte{}
	addTensor := func(name string, mean float64, rows int, columns ...int) {
		values := make([]float32, rows*append(columns, 1)[0])
		for i := range values {
			values[i] = float32(mean + random.NormFloat64()/4)
		}
		start := len(data)
		data, _ = binary.Append(data, binary.LittleEndian, values)
		header[name] = object{
			"dtype":        "F32",
			"shape":        append([]int{rows}, columns...),
			"data_offsets": []int{start, len(data)},
		}
	}
	addLinear := func(name string, outputs, inputs int) {
		addTensor(name+".weight", 0, outputs, inputs)
		addTensor(name+".bias", 0, outputs)
	}
	addLayerNorm := func(name string) {
		addTensor(name+".LayerNorm.weight", 1, hiddenSize)
		addTensor(name+".LayerNorm.bias", 0, hiddenSize)
	}
	addTensor("bert.embeddings.word_embeddings.weight", 0, vocabulary, hiddenSize)
	addTensor("bert.embeddings.position_embeddings.weight", 0, maxPositions, hiddenSize)
	addTensor("bert.embeddings.token_type_embeddings.weight", 0, 2, hiddenSize)
	addLayerNorm("bert.embeddings")
	for i := range 2 {
		layer := fmt.Sprintf("bert.encoder.layer.%d.", i)
		for _, name := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			addLinear(layer+"attention."+name, hiddenSize, hiddenSize)
		}
		addLayerNorm(layer + "attention.output")
		addLinear(layer+"intermediate.dense", intermediateSize, hiddenSize)
		addLinear(layer+"output.dense", hiddenSize, intermediateSize)
		addLayerNorm(layer + "output")
	}
	if hasHead {
		addLinear("bert.pooler.dense", hiddenSize, hiddenSize)
		addLinear("classifier", 1, hiddenSize)
	}

	encodedHeader := marshal(header)
	return append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(encodedHeader))), encodedHeader...), data...)
}

type object = map[string]any

func marshal(o object) []byte {
	data, _ := json.Marshal(o)
	return data
}

// Save writes the files into a new temporary directory, and returns that.
func (f Files) Save(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	for name, content := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}
