package ltr

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

var nan = float32(math.NaN())

// computeTrueScore depends on the product of two features, and on whether a third is missing.
func computeTrueScore(row []float32) float64 {
	m := float64(row[0] * row[1])
	if math.IsNaN(float64(row[2])) {
		m += 0.5
	}
	return m
}

func makeGroups(seed uint64, n int) []Group {
	random := rand.New(rand.NewPCG(seed, 0))
	groups := make([]Group, n)
	for i := range groups {
		g := Group{Labels: make([]float32, 10)}
		for range g.Labels {
			row := []float32{random.Float32(), random.Float32(), random.Float32(), random.Float32()}
			if random.IntN(5) == 0 {
				row[2] = nan
			}
			g.Rows = append(g.Rows, row)
		}
		g.Labels[findBestRow(g.Rows, computeTrueScore)] = 1
		groups[i] = g
	}
	return groups
}

func findBestRow(rows [][]float32, score func([]float32) float64) (best int) {
	for i, row := range rows {
		if score(row) > score(rows[best]) {
			best = i
		}
	}
	return best
}

func mustTrain(tb testing.TB, groups []Group, params Params) *Model {
	tb.Helper()
	m, err := Train(groups, params)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

func TestEveryLossLearnsToRank(t *testing.T) {
	for _, loss := range []Loss{LambdaMART, RankNet, Logistic, Softmax} {
		m := mustTrain(t, makeGroups(1, 400), Params{
			Loss:         loss,
			Trees:        60,
			Leaves:       8,
			L2:           1,
			RowShare:     0.8,
			FeatureShare: 0.75,
		})
		correctCount := 0
		for _, g := range makeGroups(2, 200) {
			correctCount += int(g.Labels[findBestRow(g.Rows, m.Score)])
		}
		if correctCount < 160 {
			t.Errorf("loss %d: got the best row first in %d of 200 test groups, expected at least 160",
				loss, correctCount)
		}
	}
}

func TestMonotoneFeaturesOnlyMoveOneWay(t *testing.T) {
	// The second constraint is against the data.
	m := mustTrain(t, makeGroups(1, 200), Params{Trees: 30, MinRows: 2, Monotone: []int8{1, -1}})
	for _, g := range makeGroups(2, 100) {
		for _, row := range g.Rows {
			for feature, direction := range []float64{1, -1} {
				raised := slices.Clone(row)
				raised[feature] += 0.1
				if direction*(m.Score(raised)-m.Score(row)) < 0 {
					t.Fatalf("increasing feature %d of %v: got a change against its monotone constraint, expected none",
						feature, row)
				}
			}
		}
	}
}

func TestLogisticFitsWeightedOddsOverABase(t *testing.T) {
	rows := [][]float32{{1}}
	groups := []Group{
		{Rows: rows, Labels: []float32{1}, Weight: 3, Base: []float64{-2}},
		{Rows: rows, Labels: []float32{0}, Base: []float64{-2}},
	}
	if p := Sigmoid(mustTrain(t, groups, Params{Loss: Logistic}).Score(rows[0]) - 2); math.Abs(p-0.75) > 0.001 {
		t.Errorf("probability %v, expected 0.75", p)
	}
}

func TestTrainingIsReproducibleAndSurvivesJSON(t *testing.T) {
	groups := makeGroups(1, 50)
	stored := func(seed uint64) (*Model, []byte) {
		m := mustTrain(t, groups, Params{Trees: 10, RowShare: 0.5, FeatureShare: 0.5, Seed: seed})
		data, err := json.Marshal(m)
		if err != nil {
			t.Fatal(err)
		}
		return m, data
	}
	m, first := stored(1)
	_, repeated := stored(1)
	if _, other := stored(2); !bytes.Equal(first, repeated) || bytes.Equal(first, other) {
		t.Error("got models that do not depend on the seed alone, expected equal ones exactly for equal seeds")
	}
	var decoded Model
	if err := json.Unmarshal(first, &decoded); err != nil {
		t.Fatal(err)
	}
	for _, row := range groups[0].Rows {
		if decoded.Score(row) != m.Score(row) {
			t.Errorf("row %v: got score %v after decoding, expected %v", row, decoded.Score(row), m.Score(row))
		}
	}
}

func TestTrainRejectsRaggedGroups(t *testing.T) {
	for name, groups := range map[string][]Group{
		"no rows":       {{}},
		"missing label": {{Rows: [][]float32{{1}}}},
		"short row":     {{Rows: [][]float32{{1, 2}, {1}}, Labels: []float32{0, 1}}},
	} {
		if _, err := Train(groups, Params{}); err == nil {
			t.Errorf("%s: got no error, expected one", name)
		}
	}
}

func readFormat1Fixture(tb testing.TB) []byte {
	tb.Helper()
	data, err := os.ReadFile("testdata/v1.ltr")
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestOpensFormat1(t *testing.T) {
	var m Model
	if err := m.UnmarshalBinary(readFormat1Fixture(t)); err != nil {
		t.Fatal(err)
	}
	got := []float64{m.Score([]float32{0, 1}), m.Score([]float32{0, 3}), m.Score([]float32{0, nan})}
	if expected := []float64{-0.75, 2.25, -0.75}; !slices.Equal(got, expected) {
		t.Errorf("scores %v, expected %v", got, expected)
	}
}

func FuzzCorruptModelsAreRejectedOrSafe(f *testing.F) {
	data := readFormat1Fixture(f)
	for i := range data {
		corrupt := slices.Clone(data)
		corrupt[i] ^= 2
		f.Add(corrupt)
		f.Add(data[:i])
	}
	f.Fuzz(func(_ *testing.T, data []byte) {
		var m Model
		if m.UnmarshalBinary(data) == nil && m.Features() < 1000 {
			m.Score(make([]float32, m.Features()))
		}
	})
}

func BenchmarkTrain(b *testing.B) {
	groups := makeGroups(1, 5000)
	for b.Loop() {
		mustTrain(b, groups, Params{})
	}
}

func BenchmarkScore(b *testing.B) {
	groups := makeGroups(1, 500)
	m := mustTrain(b, groups, Params{})
	for i := 0; b.Loop(); i++ {
		m.Score(groups[i%500].Rows[i%7])
	}
}
