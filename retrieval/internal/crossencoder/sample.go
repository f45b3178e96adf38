package crossencoder

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// sampleSize is the maximum number of passages in a sample.
	sampleSize = 10
	// samplesPerStep is the number of samples per weight update.
	samplesPerStep = 4
)

// A sample is some of a list's passages. If the list is graded, the first is
// better than all the others.
type sample struct {
	list     *List
	passages []int
}

func (s sample) getTexts() []string {
	texts := make([]string, len(s.passages))
	for i, p := range s.passages {
		texts[i] = s.list.Passages[p]
	}
	return texts
}

// drawSample samples a positive, weighted by its squared grade above the minimum, and
// negatives among the passages with lower grades.
func drawSample(l *List, random *rand.Rand) sample {
	order := random.Perm(len(l.Passages))
	if !l.IsGraded() {
		return sample{l, order[:min(len(order), sampleSize)]}
	}
	minGrade := slices.Min(l.Grades)
	positive, total := 0, 0.0
	for i, grade := range l.Grades {
		weight := float64(grade-minGrade) * float64(grade-minGrade)
		total += weight
		if weight > 0 && random.Float64()*total <= weight {
			positive = i
		}
	}
	s := sample{l, []int{positive}}
	for _, i := range order {
		if l.Grades[i] < l.Grades[positive] && len(s.passages) < sampleSize {
			s.passages = append(s.passages, i)
		}
	}
	return s
}

// A batchSampler derives each step's samples from the seed alone, so that a resumed run is deterministic.
type batchSampler struct {
	seed uint64
	// weightedLists has each list once for every ten passages in it.
	weightedLists []*List

	epoch int
	order []int
}

// The streams of random numbers that one seed gives.
const (
	headStream = iota << 32
	epochStream
	stepStream
)

func newBatchSampler(lists []*List, seed uint64) *batchSampler {
	d := &batchSampler{seed: seed, epoch: -1}
	for _, l := range lists {
		for range max(1, (len(l.Passages)+sampleSize/2)/sampleSize) {
			d.weightedLists = append(d.weightedLists, l)
		}
	}
	return d
}

func (d *batchSampler) countSteps(epochs float64) int {
	return int(math.Ceil(epochs * float64(len(d.weightedLists)) / samplesPerStep))
}

// sampleBatch returns the samples of a step, and the generator for its other random numbers.
func (d *batchSampler) sampleBatch(step int) ([]sample, *rand.Rand) {
	random := rand.New(rand.NewPCG(d.seed, stepStream+uint64(step)))
	samples := make([]sample, samplesPerStep)
	for i := range samples {
		sampleIndex := step*samplesPerStep + i
		if epoch := sampleIndex / len(d.weightedLists); epoch != d.epoch {
			d.epoch = epoch
			d.order = rand.New(rand.NewPCG(d.seed, epochStream+uint64(epoch))).Perm(len(d.weightedLists))
		}
		samples[i] = drawSample(d.weightedLists[d.order[sampleIndex%len(d.weightedLists)]], random)
	}
	return samples, random
}

// subsampleGradients returns a sparse, unbiased estimate of scoreGradients. A pair's
// backward pass costs three times its forward pass, and most negatives have a gradient
// near zero. For each sign, it samples draws entries in proportion to their magnitude, and
// divides that sign's sum among them.
func subsampleGradients(scoreGradients []float64, drawCount int, random *rand.Rand) []float64 {
	subsampled := make([]float64, len(scoreGradients))
	for _, sign := range []float64{-1, 1} {
		total := 0.0
		for _, scoreGradient := range scoreGradients {
			total += max(sign*scoreGradient, 0)
		}
		portion := total / float64(drawCount)
		next := portion * random.Float64()
		cumulative := 0.0
		for i, scoreGradient := range scoreGradients {
			for cumulative += max(sign*scoreGradient, 0); next < cumulative && portion > 0; next += portion {
				subsampled[i] += sign * portion
			}
		}
	}
	return subsampled
}
