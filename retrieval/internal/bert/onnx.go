package bert

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"
)

// GraphFile is the name of the graph that Convert writes. Its weights are in the same directory.
const GraphFile = "model.onnx"

const (
	// ONNX Runtime maps an external weights file, so that loading copies
	// little and a word that never occurs costs no memory.
	externalFile = GraphFile + "_data"
	// Shape inference reads constants, which must then be in the graph itself.
	maxInlineBytes = 4096
	pageSize       = 4096

	irVersion = 8
	opset     = 17
	// runtimeDomain holds ONNX Runtime's own operators.
	runtimeDomain = "com.microsoft"
)

// A value names a tensor in a graph.
type value = string

// A graph collects ONNX nodes and constants.
type graph struct {
	proto      protos.GraphProto
	external   []byte
	valueCount int
}

type attribute = *protos.AttributeProto

//nolint:unparam // the callers pass a flag, an axis and a type that all equal 1
func newIntAttribute(name string, n int) attribute {
	return &protos.AttributeProto{Name: name, Type: protos.AttributeProto_INT, I: int64(n)}
}

func newFloatAttribute(name string, f float32) attribute {
	return &protos.AttributeProto{Name: name, Type: protos.AttributeProto_FLOAT, F: f}
}

func (g *graph) newValue(kind string) value {
	g.valueCount++
	return kind + "_" + strconv.Itoa(g.valueCount)
}

func (g *graph) addNode(domain, operator string, inputs []value, attributes ...attribute) value {
	out := g.newValue(operator)
	g.proto.Node = append(g.proto.Node, &protos.NodeProto{
		Name: out, Domain: domain, OpType: operator, Input: inputs, Output: []value{out}, Attribute: attributes,
	})
	return out
}

// addOp adds a standard operator that needs no attributes.
func (g *graph) addOp(operator string, inputs ...value) value {
	return g.addNode("", operator, inputs)
}

func (g *graph) toFloat(x value) value {
	return g.addNode("", "Cast", []value{x}, newIntAttribute("to", int(protos.TensorProto_FLOAT)))
}

func (g *graph) transpose(x value, order ...int64) value {
	permutation := &protos.AttributeProto{Name: "perm", Type: protos.AttributeProto_INTS, Ints: order}
	return g.addNode("", "Transpose", []value{x}, permutation)
}

// reshape keeps the size of each dimension that is given as 0.
func (g *graph) reshape(x value, shape ...int) value {
	return g.addOp("Reshape", x, g.addInts(shape...))
}

func (g *graph) addInts(values ...int) value {
	return g.addConstant(protos.TensorProto_INT64, toInt64s(values), len(values))
}

func (g *graph) addFloats(values []float32, shape ...int) value {
	return g.addConstant(protos.TensorProto_FLOAT, values, shape...)
}

func (g *graph) addVector(values []float32) value { return g.addFloats(values, len(values)) }

func (g *graph) addInt8s(values []int8, shape ...int) value {
	return g.addConstant(protos.TensorProto_INT8, values, shape...)
}

func (g *graph) addConstant(kind protos.TensorProto_DataType, values any, shape ...int) value {
	tensor := &protos.TensorProto{Name: g.newValue("constant"), DataType: int32(kind), Dims: toInt64s(shape)}
	g.proto.Initializer = append(g.proto.Initializer, tensor)
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // it refuses only types without a fixed size
	if len(raw) <= maxInlineBytes {
		tensor.RawData = raw
		return tensor.Name
	}
	g.external = append(g.external, make([]byte, -len(g.external)&(pageSize-1))...)
	tensor.DataLocation = protos.TensorProto_EXTERNAL
	tensor.ExternalData = []*protos.StringStringEntryProto{
		{Key: "location", Value: externalFile},
		{Key: "offset", Value: strconv.Itoa(len(g.external))},
		{Key: "length", Value: strconv.Itoa(len(raw))},
	}
	g.external = append(g.external, raw...)
	return tensor.Name
}

// addTokenInput declares an input with an integer for each token of a batch.
func (g *graph) addTokenInput(name string) value {
	input := newValueInfo(name, protos.TensorProto_INT64, newDynamicDimension("batch"), newDynamicDimension("tokens"))
	g.proto.Input = append(g.proto.Input, input)
	return name
}

func (g *graph) addOutput(name string, x value, shape ...dimension) {
	g.proto.Node = append(g.proto.Node, &protos.NodeProto{OpType: "Identity", Input: []value{x}, Output: []value{name}})
	g.proto.Output = append(g.proto.Output, newValueInfo(name, protos.TensorProto_FLOAT, shape...))
}

type dimension = *protos.TensorShapeProto_Dimension

func newDynamicDimension(name string) dimension {
	return &protos.TensorShapeProto_Dimension{Value: &protos.TensorShapeProto_Dimension_DimParam{DimParam: name}}
}

func newFixedDimension(size int) dimension {
	return &protos.TensorShapeProto_Dimension{Value: &protos.TensorShapeProto_Dimension_DimValue{DimValue: int64(size)}}
}

func newValueInfo(name string, kind protos.TensorProto_DataType, shape ...dimension) *protos.ValueInfoProto {
	tensor := &protos.TypeProto_Tensor{ElemType: int32(kind), Shape: &protos.TensorShapeProto{Dim: shape}}
	return &protos.ValueInfoProto{
		Name: name,
		Type: &protos.TypeProto{Value: &protos.TypeProto_TensorType{TensorType: tensor}},
	}
}

func (g *graph) save(dir string) error {
	g.proto.Name = "bert"
	model, err := proto.Marshal(&protos.ModelProto{
		IrVersion:    irVersion,
		ProducerName: "culprit",
		OpsetImport:  []*protos.OperatorSetIdProto{{Version: opset}, {Domain: runtimeDomain, Version: 1}},
		Graph:        &g.proto,
	})
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, externalFile), g.external, 0o644); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, GraphFile), model, 0o644)
}

func toInt64s(values []int) []int64 {
	out := make([]int64, len(values))
	for i, v := range values {
		out[i] = int64(v)
	}
	return out
}
