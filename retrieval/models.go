package retrieval

import "context"

// An Embedder converts texts to vectors. It is safe for concurrent use.
type Embedder interface {
	// Name identifies the weights. Vectors are comparable only if their embedders have the same name.
	Name() string
	// Embed returns a unit vector for each text, and uses every core.
	Embed(ctx context.Context, texts []string) ([][]float32, error)
	// Chunks splits text into at most limit chunks, preferably at line ends. Each fits the
	// model's token limit when it follows title and a line break.
	Chunks(title, text string, limit int) []string
}

// A Reranker scores pairs of a query and a passage. It is safe for concurrent use.
type Reranker interface {
	// Name identifies the weights.
	Name() string
	// Score returns a logit for each passage, and uses every core. A pair is truncated to
	// maxTokens, or to the model's limit if maxTokens is 0.
	Score(ctx context.Context, query string, passages []string, maxTokens int) ([]float32, error)
}
