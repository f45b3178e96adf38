package rank

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"

	"example.com/culprit/analyzer/internal/steps"
	"example.com/culprit/internal/ltr"
)

// featureSetVersion identifies the features and priors that the trees are fitted to. Increment
// it when they change, and keep the old ones for existing models.
const featureSetVersion = 1

// A Model corrects the priors. The zero Model leaves them as they are.
type Model struct {
	Version       int        `json:"version"`
	HeadlineTrees *ltr.Model `json:"headline,omitempty"`
	ContextTrees  *ltr.Model `json:"shown,omitempty"`
}

//go:embed model.json
var defaultModelJSON string

// LoadDefaultModel returns the model that is built in.
var LoadDefaultModel = sync.OnceValue(func() *Model {
	m, err := ReadModel(strings.NewReader(defaultModelJSON))
	if err != nil {
		panic("rank: embedded model.json is invalid and must be retrained: " + err.Error())
	}
	return m
})

// ReadModel reads a model that was stored as JSON.
func ReadModel(r io.Reader) (*Model, error) {
	var m Model
	if err := json.NewDecoder(r).Decode(&m); err != nil {
		return nil, fmt.Errorf("decode log-ranking model: %w", err)
	}
	if m.Version != featureSetVersion {
		return nil, fmt.Errorf("log-ranking model has version %d, expected %d", m.Version, featureSetVersion)
	}
	headline, context := getMonotoneConstraints()
	if err := checkFeatureCount("headline", m.HeadlineTrees, len(headline)); err != nil {
		return nil, err
	}
	if err := checkFeatureCount("context", m.ContextTrees, len(context)); err != nil {
		return nil, err
	}
	return &m, nil
}

// checkFeatureCount accepts nil trees, which leave the prior unchanged.
func checkFeatureCount(name string, trees *ltr.Model, expected int) error {
	if trees != nil && trees.Features() != expected {
		return fmt.Errorf("log-ranking model has %d %s features, expected %d", trees.Features(), name, expected)
	}
	return nil
}

// getMonotoneConstraints returns the constraint of each feature of the headline and context models.
func getMonotoneConstraints() (headline, context []int8) {
	r := &StepFeatures{lines: []lineFeatures{{Line: &steps.Line{}}}}
	line := &r.lines[0]
	headlineRow := buildHeadlineRow(r, 0, 0)
	contextRow := buildContextRow(&neighbor{line: line, headline: line}, 0)
	return headlineRow.constraints, contextRow.constraints
}
