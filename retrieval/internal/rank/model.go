package rank

import (
	"bytes"
	"cmp"
	"compress/gzip"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"

	"example.com/culprit/internal/ltr"
)

// modelFormat is the version of the stored model and of its features. Format 2 added
// Residual and TunedThreshold.
const modelFormat = 2

// A Model ranks candidates and estimates their probabilities.
type Model struct {
	Format int `json:"format"`
	// Terms, Embedder and Reranker identify the model's training configuration.
	Terms      int                   `json:"terms"`
	Embedder   string                `json:"embedder"`
	Reranker   string                `json:"reranker"`
	Background BackgroundFrequencies `json:"background,omitempty"`
	// Ranker and Network both score every candidate, on the ranker's features.
	Ranker  Trees    `json:"ranker"`
	Network *Network `json:"network"`
	// Residual is nil unless the model was adapted to one project.
	Residual *ResidualModel `json:"habits,omitempty"`
	// Refiner corrects the scores of the candidates that the cross-encoder scored.
	Refiner Trees `json:"refiner"`
	// Calibrator gives the log odds that the top match is relevant.
	Calibrator Trees `json:"calibrator"`
	// TunedThreshold is the probability that an adapted model must exceed to be confident.
	TunedThreshold float64 `json:"doubtful_to,omitempty"`
}

// Trees are a fitted model with the names of the features that it reads.
type Trees struct {
	Features []string   `json:"features"`
	Model    *ltr.Model `json:"model"`
}

func (t Trees) score(table Table) []float64 {
	scores := make([]float64, table.RowCount)
	for i, row := range table.Select(t.Features) {
		scores[i] = t.Model.Score(row)
	}
	return scores
}

//go:embed default.json.gz
var defaultModelData []byte

// LoadDefault returns the built-in model, which the program fitranker writes.
var LoadDefault = sync.OnceValues(func() (*Model, error) { return ReadModel(bytes.NewReader(defaultModelData)) })

// ReadModel reads what [Model.Write] wrote.
func ReadModel(r io.Reader) (*Model, error) {
	var m Model
	var text []byte
	unzipped, err := gzip.NewReader(r)
	if err == nil {
		text, err = io.ReadAll(unzipped) // gzip verifies its checksum only at the end
	}
	if err == nil {
		err = json.Unmarshal(text, &m)
	}
	if err != nil {
		return nil, fmt.Errorf("read the ranker: %w", err)
	}
	if m.Format > modelFormat {
		return nil, fmt.Errorf("ranker format is %d, expected at most %d; a newer culprit wrote it, so upgrade",
			m.Format, modelFormat)
	}
	for _, t := range []Trees{m.Ranker, m.Refiner, m.Calibrator} {
		if t.Model == nil || t.Model.Features() != len(t.Features) {
			return nil, fmt.Errorf("ranker is corrupt: no trees for %d features", len(t.Features))
		}
	}
	isResidualValid := m.Residual == nil || m.Residual.Network.hasInputSize(len(m.Residual.Features))
	if !m.Network.hasInputSize(len(m.Ranker.Features)) || !isResidualValid {
		return nil, fmt.Errorf("ranker is corrupt: network size does not match its %d features", len(m.Ranker.Features))
	}
	return &m, nil
}

// Write stores the model as gzipped JSON.
func (m *Model) Write(w io.Writer) error {
	zipped := gzip.NewWriter(w)
	return cmp.Or(json.NewEncoder(zipped).Encode(m), zipped.Close())
}

// WriteAdapted writes an adapted model without the background frequencies. Those depend on
// one release's terms, whereas features are looked up by name.
func (m *Model) WriteAdapted(w io.Writer) error {
	adapted := *m
	adapted.Background = nil
	return adapted.Write(w)
}

// OpenAdapted reads a file that [Model.WriteAdapted] wrote.
func OpenAdapted(path string) (*Model, error) {
	stored, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, err := ReadModel(bytes.NewReader(stored))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	defaultModel, err := LoadDefault()
	if err == nil {
		m.Background = defaultModel.Background
	}
	return m, err
}
