package rank

import (
	"math"
	"math/rand/v2"
	"slices"

	"example.com/culprit/internal/ltr"
	"example.com/culprit/retrieval/internal/adam"
	"example.com/culprit/retrieval/internal/vec"
)

// A Network scores rows with a linear term plus one hidden layer. It learns smooth
// combinations of weak features from few labels, which trees can only approximate in
// steps.
type Network struct {
	// Mean and Scale standardize each feature. A missing value is replaced by the mean.
	Mean  []float32 `json:"mean"`
	Scale []float32 `json:"scale"`
	// Weights has a row for each hidden unit and one for the linear term, each
	// ending in its bias, and then the hidden units' weights in the score.
	Weights []float32 `json:"weights"`
}

const hiddenUnits = 32

func countWeights(features int) int { return (hiddenUnits+1)*(features+1) + hiddenUnits }

// standardize returns the standardized row, followed by a 1 for the biases.
func (n *Network) standardize(row []float32) []float32 {
	const clipLimit = 6
	x := make([]float32, len(row)+1)
	for i, value := range row {
		if !isMissing(value) {
			x[i] = min(clipLimit, max(-clipLimit, (value-n.Mean[i])*n.Scale[i]))
		}
	}
	x[len(row)] = 1
	return x
}

// splitLayers splits weights, or their gradients, into the hidden and linear rows and the output weights.
func splitLayers(weights []float32) (rows, output []float32) {
	return weights[:len(weights)-hiddenUnits], weights[len(weights)-hiddenUnits:]
}

func (n *Network) forward(x []float32) (score float64, hidden [hiddenUnits]float32) {
	rows, output := splitLayers(n.Weights)
	sum := computeDot(x, rows[hiddenUnits*len(x):])
	for unit := range hidden {
		hidden[unit] = float32(math.Tanh(float64(computeDot(x, rows[unit*len(x):]))))
		sum += output[unit] * hidden[unit]
	}
	return float64(sum), hidden
}

// Score returns a row's score; higher ranks first.
func (n *Network) Score(row []float32) float64 {
	score, _ := n.forward(n.standardize(row))
	return score
}

// addGradient adds the gradient of a group's softmax cross-entropy, and returns the loss.
func (n *Network) addGradient(gradient []float32, g ltr.Group) float64 {
	inputs := make([][]float32, len(g.Rows))
	hidden := make([][hiddenUnits]float32, len(g.Rows))
	scores := make([]float64, len(g.Rows))
	var total, labels, loss float64
	for i, row := range g.Rows {
		inputs[i] = n.standardize(row)
		scores[i], hidden[i] = n.forward(inputs[i])
		if g.Base != nil {
			scores[i] += g.Base[i]
		}
		total += math.Exp(scores[i])
		labels += float64(g.Labels[i])
	}
	_, output := splitLayers(n.Weights)
	rowGradients, outputGradients := splitLayers(gradient)
	for i, x := range inputs {
		target := float64(g.Labels[i]) / labels
		loss += g.Weight * target * (math.Log(total) - scores[i])
		scoreGradient := float32(g.Weight * (math.Exp(scores[i])/total - target))
		// Most candidates have a negligible gradient, and would dominate the run time.
		if max(scoreGradient, -scoreGradient) < 1e-4 {
			continue
		}
		vec.AddScaled(rowGradients[hiddenUnits*len(x):], scoreGradient, x)
		vec.AddScaled(outputGradients, scoreGradient, hidden[i][:])
		for unit, h := range hidden[i] {
			vec.AddScaled(rowGradients[unit*len(x):], scoreGradient*output[unit]*(1-h*h), x)
		}
	}
	return loss
}

// TrainParams are the hyperparameters of [FitNetwork].
type TrainParams struct {
	Steps        int
	LearningRate float64
	Seed         uint64
}

// DefaultTrainParams train a network from scratch.
var DefaultTrainParams = TrainParams{Steps: 1000, LearningRate: 0.003, Seed: 1}

// FitNetwork minimizes the softmax cross-entropy of groups with AdamW. Each
// group needs a weight and a relevant row. If initial is not nil, the weights
// start at its weights and decay towards them.
func FitNetwork(groups []ltr.Group, params TrainParams, initial *Network) *Network {
	const (
		batchSize   = 24
		weightDecay = 0.5
	)
	random := rand.New(rand.NewPCG(params.Seed, 1))
	n := newNetwork(groups, random)
	decayTarget := make([]float32, len(n.Weights))
	if initial != nil {
		n = &Network{Mean: initial.Mean, Scale: initial.Scale, Weights: slices.Clone(initial.Weights)}
		decayTarget = initial.Weights
	}
	optimizer := adam.New(decayTarget, weightDecay)
	gradient := make([]float32, len(n.Weights))
	for step := range params.Steps {
		clear(gradient)
		for range batchSize {
			n.addGradient(gradient, groups[random.IntN(len(groups))])
		}
		learningRate := params.LearningRate * float64(params.Steps-step) / float64(params.Steps)
		optimizer.Update(n.Weights, gradient, learningRate)
	}
	return n
}

func newNetwork(groups []ltr.Group, random *rand.Rand) *Network {
	features := len(groups[0].Rows[0])
	counts := make([]float64, features)
	sums := make([]float64, features)
	squares := make([]float64, features)
	for _, g := range groups {
		for _, row := range g.Rows {
			for i, x := range row {
				if !isMissing(x) {
					counts[i]++
					sums[i] += float64(x)
					squares[i] += float64(x * x)
				}
			}
		}
	}
	n := &Network{
		Mean:    make([]float32, features),
		Scale:   make([]float32, features),
		Weights: make([]float32, countWeights(features)),
	}
	for i, count := range counts {
		// A constant feature keeps a scale of 0, and has no effect.
		if mean := sums[i] / count; squares[i]/count-mean*mean > 1e-6 {
			n.Mean[i] = float32(mean)
			n.Scale[i] = float32(1 / math.Sqrt(squares[i]/count-mean*mean))
		}
	}
	for i := range n.Weights {
		n.Weights[i] = 0.2 * (random.Float32() - 0.5)
	}
	clear(n.Weights[hiddenUnits*(features+1) : (hiddenUnits+1)*(features+1)])
	return n
}

func (n *Network) hasInputSize(features int) bool {
	return n != nil && len(n.Mean) == features && len(n.Scale) == features && len(n.Weights) == countWeights(features)
}
