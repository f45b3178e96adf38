package bert

import (
	"math"
	"strconv"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	ml "github.com/gomlx/gomlx/core/graph"
)

// TrainableLayers is the part of a cross-encoder above its frozen layers, in a gomlx
// graph. One graph serves batches of every size and length.
//
// Its first three parameters are a batch:
//
//	states   [pairs × tokens, hidden]  output of the frozen layers
//	padding  [pairs, 1, tokens]        0 for a token, and PaddingMask past a pair's end
//	first    [pairs, 1, tokens]        1 for a pair's first token, and otherwise 0
//
// Its other parameters are the weights.
type TrainableLayers struct {
	// Scores has the shape [pairs, 1].
	Scores  *ml.Node
	Weights []Weight

	config        Config
	padding       *ml.Node
	pairs, tokens ml.DimensionSpec
}

// PaddingMask is added to the attention score of a padding token.
const PaddingMask = -1e9

// A Weight is a parameter of the graph. Values aliases the model's weights.
type Weight struct {
	*ml.Node
	Values []float32
}

// BuildTrainableLayers adds the layers above the frozen ones to g, which must be named
// [TrainableGraphName]. Like gomlx, it panics on errors.
func (m *CrossEncoder) BuildTrainableLayers(g *ml.Graph, frozen int) *TrainableLayers {
	registerGradients()
	const dynamic = shapes.DynamicDim
	byToken := shapes.MakeDynamic(dtypes.Float32, []int{dynamic, 1, dynamic}, []string{"pairs", "", "tokens"})
	statesShape := shapes.MakeDynamic(dtypes.Float32, []int{dynamic, m.Config.HiddenSize}, []string{"rows", ""})
	states := ml.Parameter(g, "states", statesShape)
	u := &TrainableLayers{config: m.Config, padding: ml.Parameter(g, "padding", byToken)}
	first := ml.Parameter(g, "first", byToken)
	u.pairs = ml.DimensionSpecFor(first, 0)
	u.tokens = ml.DimensionSpecFor(first, 2)

	layers := m.weights.layers
	for _, l := range layers[frozen : len(layers)-1] {
		states = u.applyFeedForward(states, u.attend(states, l), l)
	}
	// Only the first token is scored, so the last layer computes no other.
	last := layers[len(layers)-1]
	hidden := ml.StaticDim(m.Config.HiddenSize)
	states = ml.DynamicReshape(states, u.pairs, u.tokens, hidden)
	first = ml.DynamicReshape(multiply(first, states), u.pairs, hidden)
	first = u.applyFeedForward(first, u.attendFirst(first, states, last), last)
	u.Scores = u.applyLinear(ml.Tanh(u.applyLinear(first, m.weights.pooler)), m.weights.classifier)
	return u
}

func (u *TrainableLayers) addWeight(values []float32, shape ...int) *ml.Node {
	node := ml.Parameter(u.padding.Graph(), "weight"+strconv.Itoa(len(u.Weights)), shapes.Make(dtypes.Float32, shape...))
	u.Weights = append(u.Weights, Weight{node, values})
	return node
}

func (u *TrainableLayers) addRowWeight(values []float32) *ml.Node {
	return u.addWeight(values, 1, len(values))
}

func (u *TrainableLayers) applyLinear(x *ml.Node, l linear) *ml.Node {
	weight := u.addWeight(l.weight.values, l.weight.rows, l.weight.columns)
	return ml.Add(multiplyTransposed(x, weight), u.addRowWeight(l.bias))
}

func (u *TrainableLayers) normalize(x *ml.Node, n layerNorm) *ml.Node {
	scale := u.addWeight(n.scale, len(n.scale))
	shift := u.addWeight(n.shift, len(n.shift))
	return ml.BackendFusedLayerNorm(x, []int{1}, float64(u.config.Epsilon), scale, shift)
}

func (u *TrainableLayers) applyFeedForward(states, context *ml.Node, l layer) *ml.Node {
	states = u.normalize(ml.Add(states, u.applyLinear(context, l.attentionOutput)), l.attentionNorm)
	gelu := compute.ActivationConfig{Type: compute.ActivationGelu}
	expanded := ml.BackendFusedActivation(u.applyLinear(states, l.intermediate), gelu)
	return u.normalize(ml.Add(states, u.applyLinear(expanded, l.output)), l.outputNorm)
}

func (u *TrainableLayers) computeQuery(states *ml.Node, l layer) *ml.Node {
	return ml.MulScalar(u.applyLinear(states, l.query), 1/math.Sqrt(float64(u.config.headSize())))
}

// attend leaves out the key bias, which adds the same to each score.
func (u *TrainableLayers) attend(states *ml.Node, l layer) *ml.Node {
	c := u.config
	one := ml.StaticDim(1)
	byHead := func(x *ml.Node) *ml.Node {
		split := ml.DynamicReshape(x, u.pairs, u.tokens, ml.StaticDim(c.HeadCount), ml.StaticDim(c.headSize()))
		return ml.Transpose(split, 1, 2)
	}
	keys := multiplyTransposed(states, u.addWeight(l.key.weight.values, c.HiddenSize, c.HiddenSize))
	scores := multiplyTransposed(byHead(u.computeQuery(states, l)), byHead(keys))
	scores = ml.Add(scores, ml.DynamicReshape(u.padding, u.pairs, one, one, u.tokens))
	context := multiply(ml.BackendFusedSoftmax(scores, 3), byHead(u.applyLinear(states, l.value)))
	return ml.DynamicReshapeLike(ml.Transpose(context, 1, 2), states)
}

// attendFirst saves the same work as [encoder.attendFirst].
func (u *TrainableLayers) attendFirst(first, states *ml.Node, l layer) *ml.Node {
	heads := u.config.HeadCount
	size := u.config.headSize()
	hidden := u.config.HiddenSize
	swap := func(x *ml.Node) *ml.Node { return ml.Transpose(x, 0, 1) } // pairs and heads
	query := ml.DynamicReshape(u.computeQuery(first, l), u.pairs, ml.StaticDim(heads), ml.StaticDim(size))
	projectedQuery := swap(multiply(swap(query), u.addWeight(l.key.weight.values, heads, size, hidden)))
	scores := ml.Add(multiplyTransposed(projectedQuery, states), u.padding)
	weightedStates := multiply(ml.BackendFusedSoftmax(scores, 2), states)
	context := swap(multiplyTransposed(swap(weightedStates), u.addWeight(l.value.weight.values, heads, size, hidden)))
	return ml.Add(ml.DynamicReshapeLike(context, first), u.addRowWeight(l.value.bias))
}

// multiply multiplies the matrices in the last two axes of a and b.
func multiply(a, b *ml.Node) *ml.Node { return contractAxis(a, b, b.Rank()-2) }

// multiplyTransposed is the product with b transposed.
func multiplyTransposed(a, b *ml.Node) *ml.Node { return contractAxis(a, b, b.Rank()-1) }

func contractAxis(a, b *ml.Node, axis int) *ml.Node {
	batch := []int{0, 1}[:a.Rank()-2]
	return ml.DotGeneral(a, []int{a.Rank() - 1}, batch, b, []int{axis}, batch)
}
