package bert

import (
	"math"
	"sync"

	"github.com/gomlx/compute/shapes"
	ml "github.com/gomlx/gomlx/core/graph"
)

// TrainableGraphName identifies the graphs that these gradients apply to, because gomlx
// has one global gradient table.
const TrainableGraphName = "bert_upper"

// registerGradients registers the gradients of the fused operators in [TrainableLayers] with gomlx.
// By default it decomposes them into many passes over memory, and cannot reduce a
// broadcast along a dynamic axis.
var registerGradients = sync.OnceFunc(func() {
	for kind, gradient := range map[ml.NodeType]func(y, dy *ml.Node) []*ml.Node{
		ml.NodeTypeAdd:             differentiateAdd,
		ml.NodeTypeFusedSoftmax:    differentiateSoftmax,
		ml.NodeTypeFusedLayerNorm:  differentiateLayerNorm,
		ml.NodeTypeFusedActivation: differentiateGELU,
	} {
		defaultGradient := ml.VJPRegistration[kind]
		ml.VJPRegistration[kind] = func(y *ml.Node, dy []*ml.Node, shape shapes.Shape) []*ml.Node {
			if y.Graph().Name() != TrainableGraphName {
				return defaultGradient(y, dy, shape)
			}
			return gradient(y, dy[0])
		}
	}
})

func differentiateAdd(y, dy *ml.Node) []*ml.Node {
	var gradients []*ml.Node
	for _, x := range y.Inputs() {
		var broadcastAxes []int
		for axis, size := range y.Shape().Dimensions {
			if x.IsScalar() || x.Shape().Dimensions[axis] != size {
				broadcastAxes = append(broadcastAxes, axis)
			}
		}
		dx := dy
		if len(broadcastAxes) > 0 {
			dx = ml.DynamicReshapeLike(ml.ReduceSum(dy, broadcastAxes...), x)
		}
		gradients = append(gradients, dx)
	}
	return gradients
}

func sumRows(x *ml.Node) *ml.Node { return ml.ReduceAndKeep(x, ml.ReduceSum, x.Rank()-1) }

func differentiateSoftmax(y, dy *ml.Node) []*ml.Node {
	return []*ml.Node{ml.Mul(y, ml.Sub(dy, sumRows(ml.Mul(dy, y))))}
}

// differentiateLayerNorm is for a matrix that is normalized by row. It ignores epsilon.
func differentiateLayerNorm(y, dy *ml.Node) []*ml.Node {
	x := y.Inputs()[0]
	scale := y.Inputs()[1]
	mean := func(a *ml.Node) *ml.Node { return ml.DivScalar(sumRows(a), x.Shape().Dim(1)) }
	normal := ml.BackendFusedLayerNorm(x, []int{1}, 1e-12, nil, nil)
	deviation := mean(ml.Mul(x, normal))
	scaled := ml.Mul(dy, ml.InsertAxes(scale, 0))
	dx := ml.Div(ml.Sub(ml.Sub(scaled, mean(scaled)), ml.Mul(normal, mean(ml.Mul(scaled, normal)))), deviation)
	return []*ml.Node{dx, ml.ReduceSum(ml.Mul(dy, normal), 0), ml.ReduceSum(dy, 0)}
}

// differentiateGELU returns the gradient of x Φ(x), where Φ is the standard normal CDF.
func differentiateGELU(y, dy *ml.Node) []*ml.Node {
	z := ml.MulScalar(y.Inputs()[0], 1/math.Sqrt2)
	density := ml.MulScalar(ml.Mul(z, ml.Exp(ml.Neg(ml.Mul(z, z)))), 2/math.SqrtPi)
	return []*ml.Node{ml.Mul(dy, ml.MulScalar(ml.AddScalar(ml.Add(ml.Erf(z), density), 1), 0.5))}
}
