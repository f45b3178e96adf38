package crossencoder

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestASampleIsOnePassageAndUpToNineWorseOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 500 {
		n := 2 + random.IntN(30)
		l := &List{Passages: make([]string, n)}
		for range n {
			l.Grades = append(l.Grades, float32(random.IntN(4)))
		}
		if !l.IsGraded() {
			continue
		}
		sampled := drawSample(l, random).passages
		notWorse := func(grade float32) bool { return grade >= l.Grades[sampled[0]] }
		worse := len(slices.DeleteFunc(slices.Clone(l.Grades), notWorse))
		distinct := len(slices.Compact(slices.Sorted(slices.Values(sampled))))
		if worse == 0 || len(sampled) != 1+min(worse, 9) || distinct != len(sampled) ||
			slices.ContainsFunc(sampled[1:], func(i int) bool { return notWorse(l.Grades[i]) }) {
			t.Fatalf("got sample %v of grades %v, expected one passage and up to 9 distinct ones with lower grades",
				sampled, l.Grades)
		}
	}
}

func TestSubsampledGradientsAreUnbiased(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	scoreGradients := []float64{-0.9, 0.5, 0.2, 0.1, 0.06, 0.04, 0}
	means := make([]float64, len(scoreGradients))
	const rounds = 20000
	for range rounds {
		sum, selected := 0.0, 0
		for i, scoreGradient := range subsampleGradients(scoreGradients, 2, random) {
			if scoreGradient != 0 {
				sum += scoreGradient
				selected++
				means[i] += scoreGradient / rounds
			}
		}
		if math.Abs(sum) > 1e-9 || selected > 3 {
			t.Fatalf("got %d gradients with sum %g, expected at most 3 with sum 0", selected, sum)
		}
	}
	if !slices.EqualFunc(means, scoreGradients, func(a, b float64) bool { return math.Abs(a-b) < 0.005 }) {
		t.Errorf("got means %.3f, expected %.3f", means, scoreGradients)
	}
}

func TestShortenedRunMeetsDeadlineAndDecaysTheRate(t *testing.T) {
	now := time.Unix(0, 0)
	p := stepScheduler{plannedSteps: 1000, deadline: now.Add(5 * time.Minute)}
	done, rate := 0, 0.0
	for total := p.estimateTotalSteps(0, now); done < total; total = p.estimateTotalSteps(done, now) {
		took := time.Second
		if done < 50 { // the cache is filling
			took *= 3
		}
		rate = computeRateFactor(done, total)
		now = now.Add(took)
		done++
		p.recordDuration(took)
	}
	if now.After(p.deadline) || done < 198 || rate > 0.01 {
		t.Errorf("got %d steps with %v to spare and a rate factor of %.3f, expected at least 198 by the "+
			"deadline and at most 0.01", done, p.deadline.Sub(now), rate)
	}
}

func TestComputeMetrics(t *testing.T) {
	got := computeMetrics([]float64{1, 3, 2, 2}, []float32{1, 0, 2, 0})
	expected := Metrics{NDCG: (2/math.Log2(4) + 1/math.Log2(5)) / (2 + 1/math.Log2(3)), MRR: 1.0 / 3}
	if math.Abs(got.NDCG-expected.NDCG) > 1e-9 || got.MRR != expected.MRR {
		t.Errorf("got %+v, expected %+v", got, expected)
	}
}
