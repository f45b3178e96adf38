package crossencoder

import (
	"context"
	"errors"
	"slices"

	"github.com/gomlx/compute"
	ml "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"golang.org/x/sync/errgroup"

	"example.com/culprit/retrieval/internal/bert"
)

// A network runs the trained layers, forward and backward. To the optimizer
// their weights are one vector, and so is a gradient.
type network struct {
	hidden               int
	workers, batchTokens int

	forward, backward, split, add program
	// weights are the model's own, in the order of that vector, whose length is size.
	weights []bert.Weight
	size    int
	// activeWeights are the weights in use.
	activeWeights []*tensors.Tensor
}

func newNetwork(backend compute.Backend, m *bert.CrossEncoder, j *job) (*network, error) {
	n := &network{hidden: m.Config.HiddenSize, workers: j.workers, batchTokens: j.batchTokens}
	frozen := m.Config.LayerCount - j.Layers
	var errs [4]error
	n.forward, errs[0] = compileGraph(backend, bert.TrainableGraphName, func(g *ml.Graph) []*ml.Node {
		upper := m.BuildTrainableLayers(g, frozen)
		n.weights = upper.Weights
		for _, w := range n.weights {
			n.size += len(w.Values)
		}
		return []*ml.Node{upper.Scores}
	})
	n.backward, errs[1] = compileGraph(backend, bert.TrainableGraphName, func(g *ml.Graph) []*ml.Node {
		return []*ml.Node{buildGradient(m.BuildTrainableLayers(g, frozen))}
	})
	n.split, errs[2] = compileGraph(backend, "split", func(g *ml.Graph) (parts []*ml.Node) {
		allWeights := newVectorParameter(g, "weights", n.size)
		start := 0
		for _, w := range n.weights {
			end := start + len(w.Values)
			parts = append(parts, ml.ReshapeWithShape(ml.Slice(allWeights, ml.AxisRange(start, end)), w.Shape()))
			start = end
		}
		return parts
	})
	n.add, errs[3] = compileGraph(backend, "add", func(g *ml.Graph) []*ml.Node {
		return []*ml.Node{ml.Add(newVectorParameter(g, "sum", n.size), newVectorParameter(g, "more", n.size))}
	})
	return n, errors.Join(errs[:]...)
}

// buildGradient adds a last parameter with the loss's derivative for each score, and
// returns the gradient of the weights.
func buildGradient(upper *bert.TrainableLayers) *ml.Node {
	scoreGradients := ml.Parameter(upper.Scores.Graph(), "score_gradients", upper.Scores.Shape())
	sum := ml.Reshape(ml.DotGeneral(upper.Scores, []int{0}, nil, scoreGradients, []int{0}, nil))
	var weights, flat []*ml.Node
	for _, w := range upper.Weights {
		weights = append(weights, w.Node)
	}
	for i, gradient := range ml.Gradient(sum, weights...) {
		flat = append(flat, ml.Reshape(gradient, weights[i].Shape().Size()))
	}
	return ml.Concatenate(flat, 0)
}

func (n *network) close() {
	releaseTensors(n.activeWeights...)
	for _, p := range []program{n.forward, n.backward, n.split, n.add} {
		p.Finalize()
	}
}

// readModel returns the model's own weights as one vector.
func (n *network) readModel() []float32 {
	vector := make([]float32, 0, n.size)
	for _, w := range n.weights {
		vector = append(vector, w.Values...)
	}
	return vector
}

func (n *network) writeModel(vector []float32) {
	for _, w := range n.weights {
		vector = vector[copy(w.Values, vector):]
	}
}

// setWeights sets the weights of subsequent runs.
func (n *network) setWeights(vector *tensors.Tensor) (err error) {
	releaseTensors(n.activeWeights...)
	n.activeWeights, err = n.split.run(vector)
	return err
}

// computeScores returns each pair's logit.
func (n *network) computeScores(ctx context.Context, pairs []bert.States) ([]float64, error) {
	scores := make([]float64, len(pairs))
	err := n.runBatches(ctx, pairs, nil, func(batch []int, output *tensors.Tensor) error {
		defer releaseTensors(output)
		return tensors.ConstFlatData(output, func(values []float32) {
			for i, score := range values {
				scores[batch[i]] = float64(score)
			}
		})
	})
	return scores, err
}

// computeGradient backpropagates scoreGradients, and returns the sum over pairs, which must not be empty.
func (n *network) computeGradient(
	ctx context.Context, pairs []bert.States, scoreGradients []float64,
) (sum *tensors.Tensor, err error) {
	err = n.runBatches(ctx, pairs, scoreGradients, func(_ []int, output *tensors.Tensor) error {
		if sum == nil {
			sum = output
			return nil
		}
		added, err := n.add.run(sum, output)
		if err == nil {
			releaseTensors(sum, output)
			sum = added[0]
		}
		return err
	})
	return sum, err
}

// runBatches runs the batches concurrently, backward if scoreGradients is not nil. It
// passes their outputs to consume in order, so that sums do not depend on the number of
// cores.
func (n *network) runBatches(
	ctx context.Context,
	pairs []bert.States,
	scoreGradients []float64,
	consume func(batch []int, output *tensors.Tensor) error,
) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(n.workers)
	last := make(chan struct{})
	close(last)
	for _, batch := range batchByLength(pairs, n.batchTokens) {
		previousDone := last
		done := make(chan struct{})
		last = done
		group.Go(func() error {
			defer close(done)
			err := ctx.Err()
			var outputs []*tensors.Tensor
			if err == nil {
				outputs, err = n.runBatch(batch, pairs, scoreGradients)
			}
			<-previousDone
			if err != nil {
				return err
			}
			return consume(batch, outputs[0])
		})
	}
	return group.Wait()
}

// batchByLength groups pairs of similar length, longest first, into batches of at most the
// given number of tokens, including padding.
func batchByLength(pairs []bert.States, tokens int) [][]int {
	order := make([]int, len(pairs))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return pairs[b].TokenCount() - pairs[a].TokenCount() })
	var batches [][]int
	for len(order) > 0 {
		size := min(len(order), max(1, tokens/pairs[order[0]].TokenCount()))
		batches = append(batches, order[:size])
		order = order[size:]
	}
	return batches
}

// runBatch runs one batch in the layout that [bert.TrainableLayers] describes.
func (n *network) runBatch(batch []int, pairs []bert.States, scoreGradients []float64) ([]*tensors.Tensor, error) {
	size := len(batch)
	tokens := pairs[batch[0]].TokenCount()
	states := make([]float32, size*tokens*n.hidden)
	padding := make([]float32, size*tokens)
	first := make([]float32, size*tokens)
	batchGradients := make([]float32, size)
	for i, p := range batch {
		pairs[p].Unpack(states[i*tokens*n.hidden:])
		first[i*tokens] = 1
		for t := pairs[p].TokenCount(); t < tokens; t++ {
			padding[i*tokens+t] = bert.PaddingMask
		}
		if scoreGradients != nil {
			batchGradients[i] = float32(scoreGradients[p])
		}
	}
	inputs := []*tensors.Tensor{
		newTensor(states, size*tokens, n.hidden),
		newTensor(padding, size, 1, tokens),
		newTensor(first, size, 1, tokens),
		newTensor(batchGradients, size, 1),
	}
	defer releaseTensors(inputs...)
	if scoreGradients == nil {
		return n.forward.run(slices.Concat(inputs[:3], n.activeWeights)...)
	}
	return n.backward.run(slices.Concat(inputs[:3], n.activeWeights, inputs[3:])...)
}
