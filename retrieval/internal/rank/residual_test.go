package rank

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"example.com/culprit/internal/ltr"
)

func TestCandidateSetFeatures(t *testing.T) {
	now := time.Now()
	candidate := func(id, original, title string, days int, vectors ...[]float32) Candidate {
		return Candidate{
			ID: id, Original: original, RawTitle: title, Content: newContent(title, ""),
			Created: now.AddDate(0, 0, -days),
			Vectors: map[string][][]float32{Dense: vectors},
		}
	}
	// The last dimension is common to all vectors.
	p := &Pool{
		Query: newContent("net/http: leak", "in cgo"), RawTitle: "net/http: leak", QueryTime: now,
		Vectors: map[string][]float32{Dense: {1, 0, 9}}, TitleVector: []float32{0, 1, 9},
		Candidates: []Candidate{
			candidate("old", "old", "net/http: stall", 9, []float32{1, 0, 9}),
			candidate("new", "old", "net: stall", 1, []float32{1, 0, 9}),
			candidate("far", "far", "cmd/cgo: stall", 5, []float32{-2, 0, 9}),
			candidate("bare", "bare", "stall", 5),
		},
	}
	table := p.ComputeFeatures(nil)
	p.AddCandidateSetFeatures(table)
	for name, expected := range map[string]string{
		"area.shared": "[1.00 0.50 0.00 NaN]", "area.named": "[1.00 1.00 0.50 NaN]",
		"duplicates":    "[0.69 0.69 0.00 0.00]",
		"dense.centred": "[1.00 1.00 -1.00 NaN]", "dense.title": "[0.00 0.00 0.00 NaN]",
		"dense.crowd": "[0.20 0.20 0.00 NaN]", "dense.repeats": "[1.00 0.00 0.00 NaN]",
	} {
		if got := fmt.Sprintf("%.2f", table.Columns[name]); got != expected {
			t.Errorf("%s is %s, expected %s", name, got, expected)
		}
	}
}

func TestResidualFeaturesExist(t *testing.T) {
	table := (&Model{Residual: &ResidualModel{}}).ComputeFeatures(makeFullPool())
	table = Ranking{{Row: 1}}.withScores(table)
	for _, feature := range residualFeatures {
		if table.Columns[feature] == nil {
			t.Errorf("got no column for feature %s, expected one", feature)
		}
	}
}

// makeComponentExamples returns lists of similar candidates, of which one shares the
// query's component. That one is relevant with probability relevantRate, and otherwise
// none is.
func makeComponentExamples(random *rand.Rand, n int, relevantRate float64) []Example {
	var result []Example
	for q := range n {
		ids := strings.Fields("0 1 2 3")
		same := random.IntN(4)
		e := Example{
			Query:     fmt.Sprint(q),
			Table:     newTable(4),
			IDs:       ids,
			Originals: ids,
			Labels:    make([]float32, 4),
			Weight:    1,
		}
		e.Table.addColumn("route.words", func(int) float32 { return random.Float32() })
		e.Table.addColumn("area.shared", func(int) float32 { return 0 })[same] = 1
		if random.Float64() < relevantRate {
			e.Labels[same] = 1
		}
		result = append(result, e)
	}
	return result
}

func TestAdaptedResidualModelSurvivesSerialization(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	adapted, err := Adapt(makeComponentExamples(random, 200, 1), ltr.LambdaMART, "", 1)
	var stored bytes.Buffer
	if err == nil {
		err = adapted.WriteAdapted(&stored)
	}
	if err != nil {
		t.Fatal(err)
	}
	m, err := ReadModel(&stored)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range makeComponentExamples(random, 20, 1) {
		if e.Labels[m.Rank(e.Table)[0].Row] != 1 {
			t.Errorf("query %s: got a top match from another component, expected the query's", e.Query)
		}
	}
}

func TestAdaptedModelHasNoMoreFalsePositives(t *testing.T) {
	defaultModel, err := LoadDefault()
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	// No feature distinguishes relevant top matches from irrelevant ones.
	m, err := Adapt(makeComponentExamples(random, 1000, 0.9), ltr.LambdaMART, "", 1)
	if err != nil {
		t.Fatal(err)
	}
	var likelyCount, confidentCount, baselineCount int
	for _, e := range makeComponentExamples(random, 200, 0) {
		falsePositives := e.rankWith(m).getFalsePositiveProbability(m)
		if falsePositives >= ConfidenceThreshold {
			likelyCount++
		}
		if m.IsConfident(falsePositives) {
			confidentCount++
		}
		if defaultModel.IsConfident(e.rankWith(defaultModel).getFalsePositiveProbability(defaultModel)) {
			baselineCount++
		}
	}
	if likelyCount < 50 || confidentCount > baselineCount+10 {
		t.Errorf("of 200 irrelevant top matches, got %d likely and %d confident, expected at least 50 and at "+
			"most 10 more than %d", likelyCount, confidentCount, baselineCount)
	}
}

func TestRankedExampleMergesDuplicates(t *testing.T) {
	defaultModel, err := LoadDefault()
	if err != nil {
		t.Fatal(err)
	}
	e := makeComponentExamples(rand.New(rand.NewPCG(1, 2)), 1, 1)[0]
	e.Originals = strings.Fields("0 0 0 3")
	if r := e.rankWith(defaultModel).ranking; len(r) != 2 {
		t.Errorf("got ranking %v, expected 2 candidates", r)
	}
}
