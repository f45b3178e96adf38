package crossencoder

import (
	"errors"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	ml "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"example.com/culprit/retrieval/internal/adam"
)

// maxNorm is the threshold of gradient clipping.
const maxNorm = 1

// An optimizer is Adam as a graph. It keeps its vectors on the backend, because copying
// them from a GPU and back takes far longer than the rest of a step.
type optimizer struct {
	step program
	// The running means are of the gradient and of its square.
	weights, mean, square *tensors.Tensor
}

// An optimizerState is a copy of the optimizer's vectors.
type optimizerState struct{ Weights, Mean, Square []float32 }

func newOptimizer(backend compute.Backend, size int) (*optimizer, error) {
	step, err := compileGraph(backend, "adam", func(g *ml.Graph) []*ml.Node {
		weights := newVectorParameter(g, "weights", size)
		mean := newVectorParameter(g, "mean", size)
		square := newVectorParameter(g, "square", size)
		gradient := newVectorParameter(g, "gradient", size)
		stepSize := ml.Parameter(g, "step_size", shapes.Make(dtypes.Float32))

		squared := ml.Mul(gradient, gradient)
		norm := ml.Sqrt(ml.ReduceAllSum(squared))
		clip := ml.MinScalar(ml.Div(ml.ConstAs(norm, maxNorm), norm), 1)
		mean = ml.Add(ml.MulScalar(mean, adam.MeanDecay), ml.Mul(gradient, ml.MulScalar(clip, 1-adam.MeanDecay)))
		squareFactor := ml.MulScalar(ml.Mul(clip, clip), 1-adam.SquareDecay)
		square = ml.Add(ml.MulScalar(square, adam.SquareDecay), ml.Mul(squared, squareFactor))
		weights = ml.Sub(weights, ml.Div(ml.Mul(mean, stepSize), ml.AddScalar(ml.Sqrt(square), 1e-9)))
		return []*ml.Node{weights, mean, square, norm}
	})
	return &optimizer{step: step}, err
}

// update applies the given step, counted from 1, and returns the gradient's norm.
func (a *optimizer) update(gradient *tensors.Tensor, rate float64, step int) (float64, error) {
	correctedRate := rate * adam.ComputeBiasCorrection(step)
	stepSize := tensors.FromScalar(float32(correctedRate))
	defer releaseTensors(stepSize)
	out, err := a.step.run(a.weights, a.mean, a.square, gradient, stepSize)
	if err != nil {
		return 0, err
	}
	a.replace(out[0], out[1], out[2])
	defer releaseTensors(out[3])
	norm, err := tensors.CopyFlatData[float32](out[3])
	if err != nil {
		return 0, err
	}
	return float64(norm[0]), nil
}

func (a *optimizer) replace(weights, mean, square *tensors.Tensor) {
	releaseTensors(a.weights, a.mean, a.square)
	a.weights = weights
	a.mean = mean
	a.square = square
}

func (a *optimizer) copyState() (optimizerState, error) {
	weights, err1 := tensors.CopyFlatData[float32](a.weights)
	mean, err2 := tensors.CopyFlatData[float32](a.mean)
	square, err3 := tensors.CopyFlatData[float32](a.square)
	return optimizerState{weights, mean, square}, errors.Join(err1, err2, err3)
}

func (a *optimizer) restore(s optimizerState) {
	size := len(s.Weights)
	a.replace(newTensor(s.Weights, size), newTensor(s.Mean, size), newTensor(s.Square, size))
}

func (a *optimizer) close() {
	a.replace(nil, nil, nil)
	a.step.Finalize()
}
