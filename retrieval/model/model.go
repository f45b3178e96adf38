// Package model finds transformer models, converts them to ONNX once, and runs
// them as a [retrieval.Embedder] or [retrieval.Reranker] on a [Runtime].
package model

// The default models.
const (
	DefaultEmbedder = "sentence-transformers/all-MiniLM-L6-v2"
	DefaultReranker = "cross-encoder/ms-marco-MiniLM-L6-v2"
)

// A Role is the task that a model is converted for.
type Role string

// The roles.
const (
	Embedding Role = "embedder"
	Reranking Role = "reranker"
)

// A Precision is the arithmetic of a converted model.
type Precision string

// The precisions.
const (
	Int8 Precision = "int8"
	FP32 Precision = "fp32"
)

// A Spec identifies a model and its conversion.
type Spec struct {
	// Source is a directory, an .onnx file, or a Hugging Face name with an
	// optional "@revision".
	Source    string
	Role      Role
	Precision Precision
}

// A Runtime loads tokenizers and ONNX graphs.
type Runtime interface {
	// Tokenizer takes the contents of a tokenizer.json.
	Tokenizer(definition []byte) (Tokenizer, error)
	Graph(path string) (Graph, error)
}

// A Tokenizer is safe for concurrent use.
type Tokenizer interface {
	// Encode adds no special tokens, and reads the name of one as plain text.
	// The text is valid UTF-8 without NUL.
	Encode(text string) (Tokens, error)
	Close() error
}

// Tokens has the IDs of a text's tokens, and the byte offset of each.
type Tokens struct {
	IDs    []uint32
	Starts []int
}

// A Graph is safe for concurrent use.
type Graph interface {
	// BatchSize returns the maximum number of inputs of Run.
	BatchSize() int
	// Run returns, for each input, one row of results or a row for each token.
	Run(inputs []Input) ([][][]float32, error)
	Close() error
}

// An Input is one text, or one pair, as a graph reads it.
type Input struct {
	IDs []uint32
	// Segments is 1 for each token of a pair's second text, and otherwise 0.
	Segments []uint32
}
