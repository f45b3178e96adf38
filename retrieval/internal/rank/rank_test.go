package rank

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/culprit/analyzer"
	"example.com/culprit/internal/ltr"
	"example.com/culprit/retrieval/internal/terms"
	"example.com/culprit/retrieval/store"
)

const trace = `ERROR: test_refund (tests.test_money.MoneyTest.test_refund)
----------------------------------------------------------------------
Traceback (most recent call last):
  File "shop/money.py", line 41, in refund_total
    return rates[currency]
KeyError: 'unknown currency_code'
`

func newContent(title, body string) terms.Content {
	return terms.Content{
		Title:  terms.Tokenize(title),
		Body:   terms.Tokenize(body),
		Traces: terms.ExtractTraces(analyzer.Extract(body)),
	}
}

func makeFullPool() *Pool {
	now := time.Now()
	return &Pool{
		Query: newContent("refund fails", trace), Headline: terms.Tokenize("KeyError: 'unknown currency_code'"),
		Tests:   terms.Tokenize("test_refund"),
		Vectors: map[string][]float32{Dense: {1, 0, 0}, NGrams: {0, 1}}, QueryTime: now, DocumentCount: 2,
		Hits: map[string][]store.Hit{terms.Words: {{ID: "same", Score: 8}, {ID: "other", Score: 2}}},
		Candidates: []Candidate{
			{ID: "other", Content: newContent("Add a currency", "Please support yen")},
			{
				ID:      "same",
				Content: newContent("refund fails", trace),
				Vectors: map[string][][]float32{Dense: {{0, 1, 0}, {0.6, 0, 0.8}}},
				Created: now.Add(-time.Hour),
				State:   "open",
			},
		},
	}
}

func TestFeatures(t *testing.T) {
	table := makeFullPool().ComputeFeatures(nil)
	for name, expected := range map[string]string{
		"route.words": "[0.25 1.00]", "route.words.lead": "[-0.75 0.75]", "route.words.rank": "[0.50 1.00]",
		"dense": "[NaN 0.60]", "age": "[NaN 0.69]", "open": "[NaN 1.00]",
		"pairs.cover": "[0.00 1.00]", "headline.pairs.cover": "[0.00 1.00]", "title.words.both": "[0.00 1.00]",
		"trace.fingerprint": "[NaN 1.00]", "trace.frames": "[NaN 1.00]", "trace.tests": "[NaN 1.00]",
	} {
		if got := fmt.Sprintf("%.2f", table.Columns[name]); got != expected {
			t.Errorf("%s is %s, expected %s", name, got, expected)
		}
	}
}

func TestDefaultModelFeaturesExist(t *testing.T) {
	m, err := LoadDefault()
	if err != nil {
		t.Fatal(err)
	}
	if m.Terms != terms.Version {
		t.Error("got a model for another terms.Version, expected the current one; fit it again")
	}
	table := makeFullPool().ComputeFeatures(m.Background)
	r := m.Rank(table)
	for name, stage := range map[string]struct {
		spec  featureSpec
		trees Trees
		table Table
	}{
		"ranker":     {rankerFeatures, m.Ranker, table},
		"refiner":    {refinerFeatures, m.Refiner, r.withLogits(table, []float32{1, 2})},
		"calibrator": {calibratorFeatures, m.Calibrator, r.buildTopFeatures(table)},
	} {
		if !slices.Equal(stage.trees.Features, stage.spec.listNames()) {
			t.Errorf("%s: got other features, expected those of its featureSpec; fit it again", name)
		}
		for _, feature := range stage.trees.Features {
			if stage.table.Columns[feature] == nil {
				t.Errorf("%s: got no column for feature %s, expected one", name, feature)
			}
		}
	}
}

// makeExamples returns lists whose relevant row has the best words score, except in a
// third, where only the cross-encoder distinguishes it from the first.
func makeExamples(random *rand.Rand, n int) []Example {
	var result []Example
	for q := range n {
		order := random.Perm(6)
		e := Example{
			Query:  fmt.Sprint(q),
			Table:  newTable(6),
			IDs:    strings.Fields("0 1 2 3 4 5"),
			Labels: make([]float32, 6),
			Weight: 1,
		}
		e.Originals = e.IDs
		e.Table.addColumn("route.words", func(row int) float32 { return 1 / float32(1+order[row]) })
		relevant := slices.Index(order, q%3/2)
		e.Labels[relevant] = 1
		e.ComputeLogits = func(ids []string) (logits []float32, _ error) {
			for _, id := range ids {
				logits = append(logits, map[bool]float32{true: 5, false: -5}[id == fmt.Sprint(relevant)])
			}
			return logits, nil
		}
		result = append(result, e)
	}
	return result
}

func TestFit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	trained, err := Fit(makeExamples(random, 300), ltr.LambdaMART, nil)
	var stored bytes.Buffer
	if err == nil {
		err = trained.Write(&stored)
	}
	if err != nil {
		t.Fatal(err)
	}
	m, err := ReadModel(&stored)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range makeExamples(random, 6) {
		r := m.Rank(e.Table)
		if p := m.ComputeProbabilities(e.Table, r)[0]; math.Abs(p-2.0/3) > 0.1 {
			t.Errorf("got probability %.2f, expected about 2/3", p)
		}
		var ids []string
		for _, row := range r.SelectForReranking().Rows() {
			ids = append(ids, e.IDs[row])
		}
		logits, _ := e.ComputeLogits(ids)
		if e.Labels[m.Refine(e.Table, r, logits)[0].Row] != 1 {
			t.Errorf("query %s: got an irrelevant top row after reranking, expected the relevant one", e.Query)
		}
	}
}

func TestEachLossLearnsTheOrder(t *testing.T) {
	trainingSet := makeExamples(rand.New(rand.NewPCG(1, 2)), 300)
	for _, loss := range []ltr.Loss{ltr.Logistic, ltr.RankNet, ltr.LambdaMART} {
		trees, err := FitRanker(trainingSet, loss)
		if err != nil {
			t.Fatal(err)
		}
		scores := trees.score(trainingSet[0].Table)
		if trainingSet[0].Labels[slices.Index(scores, slices.Max(scores))] != 1 {
			t.Errorf("loss %d: got scores %v, expected the highest at the 1 in %v", loss, scores, trainingSet[0].Labels)
		}
	}
}

func TestNetworkGradient(t *testing.T) {
	g := ltr.Group{Rows: [][]float32{{1, 0.2}, {0.5, missingValue}, {0, 0.9}}, Labels: []float32{0, 1, 1}, Weight: 2}
	n := newNetwork([]ltr.Group{g}, rand.New(rand.NewPCG(1, 2)))
	gradient := make([]float32, len(n.Weights))
	unused := make([]float32, len(n.Weights))
	n.addGradient(gradient, g)
	for i, weight := range n.Weights {
		const step = 0.01
		n.Weights[i] = weight + step
		above := n.addGradient(unused, g)
		n.Weights[i] = weight - step
		below := n.addGradient(unused, g)
		n.Weights[i] = weight
		if expected := (above - below) / (2 * step); math.Abs(float64(gradient[i])-expected) > 1e-3 {
			t.Errorf("weight %d: gradient %v, expected %v", i, gradient[i], expected)
		}
	}
}

func TestChecksumMismatchIsRejected(t *testing.T) {
	corrupt := slices.Clone(defaultModelData)
	corrupt[len(corrupt)-6] ^= 1
	if _, err := ReadModel(bytes.NewReader(corrupt)); err == nil {
		t.Error("got no error, expected a checksum mismatch")
	}
}
