package crossencoder

import (
	"cmp"
	"fmt"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	ml "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/support/exceptions"
)

// A program is a compiled graph. It returns errors where gomlx panics with them.
type program struct{ *ml.Graph }

// compileGraph makes a program of the graph that build fills, with the outputs that it returns.
func compileGraph(backend compute.Backend, name string, build func(g *ml.Graph) []*ml.Node) (program, error) {
	g := ml.NewGraph(backend, name)
	var compileErr error
	buildErr := exceptions.TryCatch[error](func() { compileErr = g.Compile(build(g)...) })
	if err := cmp.Or(buildErr, compileErr); err != nil {
		return program{}, fmt.Errorf("build the graph %s: %w", name, err)
	}
	return program{g}, nil
}

// run takes the parameters in order. Its outputs stay on the backend until they are read.
func (p program) run(inputs ...*tensors.Tensor) (outputs []*tensors.Tensor, err error) {
	buffers := make([]compute.Buffer, len(inputs))
	for i, input := range inputs {
		if buffers[i], err = input.Buffer(p.Backend(), 0); err != nil {
			return nil, err
		}
	}
	err = exceptions.TryCatch[error](func() { outputs = p.RunWithBuffers(buffers, make([]bool, len(buffers)), 0) })
	return outputs, err
}

func newVectorParameter(g *ml.Graph, name string, size int) *ml.Node {
	return ml.Parameter(g, name, shapes.Make(dtypes.Float32, size))
}

func newTensor(values []float32, shape ...int) *tensors.Tensor {
	return tensors.FromFlatDataAndDimensions(values, shape...)
}

// releaseTensors frees backend memory, which the garbage collector does not track. It ignores nil tensors.
func releaseTensors(all ...*tensors.Tensor) {
	for _, t := range all {
		if t != nil {
			_ = t.FinalizeAll() // freeing memory does not fail
		}
	}
}
