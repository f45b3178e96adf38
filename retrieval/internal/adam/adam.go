// Package adam implements the AdamW optimizer for weights in memory, and defines
// the constants that the cross-encoder's graph version shares.
package adam

import "math"

// The decay rates of the moving averages of the gradient and of its square.
const (
	MeanDecay   = 0.9
	SquareDecay = 0.999
)

const epsilon = 1e-8

// ComputeBiasCorrection returns the factor that compensates for moving averages
// that start at zero. The first step is 1.
func ComputeBiasCorrection(step int) float64 {
	return math.Sqrt(1-math.Pow(SquareDecay, float64(step))) / (1 - math.Pow(MeanDecay, float64(step)))
}

// An Optimizer holds the moving averages for one vector of weights.
type Optimizer struct {
	decayTarget  []float32
	weightDecay  float64
	mean, square []float64
	stepCount    int
}

// New returns an optimizer that decays weights towards decayTarget at the rate weightDecay.
func New(decayTarget []float32, weightDecay float64) *Optimizer {
	return &Optimizer{
		decayTarget: decayTarget,
		weightDecay: weightDecay,
		mean:        make([]float64, len(decayTarget)),
		square:      make([]float64, len(decayTarget)),
	}
}

// Update applies one step to weights in place.
func (o *Optimizer) Update(weights, gradient []float32, learningRate float64) {
	o.stepCount++
	correction := ComputeBiasCorrection(o.stepCount)
	for i, g := range gradient {
		o.mean[i] += (1 - MeanDecay) * (float64(g) - o.mean[i])
		o.square[i] += (1 - SquareDecay) * (float64(g*g) - o.square[i])
		direction := correction * o.mean[i] / (math.Sqrt(o.square[i]) + epsilon)
		distance := float64(weights[i] - o.decayTarget[i])
		weights[i] -= float32(learningRate * (direction + o.weightDecay*distance))
	}
}
