package bert

// Version must be incremented whenever Convert writes a different graph, to invalidate caches.
const Version = 2

// Options choose among the graphs of one checkpoint.
type Options struct {
	// Score ends the graph in a cross-encoder's logit, shaped [batch, 1].
	// Without it the graph gives each token's state, [batch, tokens, hidden].
	Score bool
	// Int8 quantizes the weights for the CPU. Activations are scaled by the
	// range of the whole input, so such a graph takes one text at a time and
	// has no attention_mask.
	Int8 bool
}

// Convert writes the graph for the checkpoint in the directory from into the
// directory to.
func Convert(from, to string, options Options) error {
	config, err := ReadConfig(from)
	if err != nil {
		return err
	}
	if err := config.Validate(); err != nil {
		return err
	}
	w, err := readWeights(from, config, options.Score)
	if err != nil {
		return err
	}
	e := &encoder{config: config, int8: options.Int8}
	states := e.embed(w)
	if options.Score {
		e.addOutput("logits", e.computeScore(states, w), newDynamicDimension("batch"), newFixedDimension(1))
	} else {
		e.addStatesOutput(states, w.layers)
	}
	return e.save(to)
}

// An encoder writes BERT's operations into a graph.
type encoder struct {
	graph
	config Config
	int8   bool
	// padding is added to attention scores, to hide padded tokens. It is
	// empty in a graph that takes no attention_mask.
	padding value
}

// embed declares the inputs, and returns the states before the first layer.
func (e *encoder) embed(w *weights) value {
	ids := e.addTokenInput("input_ids")
	segments := e.addTokenInput("token_type_ids")
	if !e.int8 {
		padded := e.addOp("Sub", e.addFloats([]float32{1}), e.toFloat(e.addTokenInput("attention_mask")))
		e.padding = e.addOp("Unsqueeze", e.addOp("Mul", padded, e.addFloats([]float32{-1e9})), e.addInts(1, 2))
	}
	length := e.addNode("", "Shape", []value{ids}, newIntAttribute("start", 1))
	positions := e.addOp("Slice", e.addMatrix(w.positions), e.addInts(0), length, e.addInts(0))
	tokens := e.addOp("Add", e.lookUp(w.words, ids), e.addOp("Gather", e.addMatrix(w.segments), segments))
	return e.normalize(e.addOp("Add", tokens, positions), w.embeddingNorm)
}

func (e *encoder) lookUp(table matrix, ids value) value {
	if !e.int8 {
		return e.addOp("Gather", e.addMatrix(table), ids)
	}
	values, scales := quantize(table, maxInt8Embedding)
	rows := e.toFloat(e.addOp("Gather", e.addInt8s(values, table.rows, table.columns), ids))
	return e.addOp("Mul", rows, e.addOp("Gather", e.addFloats(scales, table.rows, 1), ids))
}

func (e *encoder) applyLayers(states value, layers []layer) value {
	for _, l := range layers {
		states = e.applyFeedForward(states, e.attend(states, l), l)
	}
	return states
}

func (e *encoder) addStatesOutput(states value, layers []layer) {
	e.addOutput("last_hidden_state", e.applyLayers(states, layers), newDynamicDimension("batch"),
		newDynamicDimension("tokens"), newFixedDimension(e.config.HiddenSize))
}

// computeScore reads only the first token, so the last layer computes no other.
func (e *encoder) computeScore(states value, w *weights) value {
	last := w.layers[len(w.layers)-1]
	states = e.applyLayers(states, w.layers[:len(w.layers)-1])
	first := e.addOp("Slice", states, e.addInts(0), e.addInts(1), e.addInts(1))
	first = e.applyFeedForward(first, e.attendFirst(first, states, last), last)
	pooled := e.addOp("Tanh", e.applyFloatLinear(e.reshape(first, 0, -1), w.pooler))
	return e.applyFloatLinear(pooled, w.classifier)
}

func (e *encoder) applyFeedForward(states, context value, l layer) value {
	states = e.normalize(e.addOp("Add", states, e.applyLinear(context, l.attentionOutput)), l.attentionNorm)
	gelu := "Gelu"
	if e.int8 {
		gelu = "FastGelu" // twice as fast on AVX2, and off by far less than a step of int8
	}
	expanded := e.addNode(runtimeDomain, gelu, []value{e.applyLinear(states, l.intermediate)})
	return e.normalize(e.addOp("Add", states, e.applyLinear(expanded, l.output)), l.outputNorm)
}

// normalize avoids the fused SkipLayerNormalization, which is seven times slower.
func (e *encoder) normalize(x value, n layerNorm) value {
	inputs := []value{x, e.addVector(n.scale), e.addVector(n.shift)}
	return e.addNode("", "LayerNormalization", inputs, newFloatAttribute("epsilon", e.config.Epsilon))
}

func (e *encoder) applyLinear(x value, l linear) value {
	if !e.int8 {
		return e.applyFloatLinear(x, l)
	}
	values, scales := quantize(l.weight, maxInt8Weight)
	weight := e.addInt8s(transpose(values, l.weight.rows, l.weight.columns), l.weight.columns, l.weight.rows)
	inputs := []value{x, weight, e.addVector(scales), "", e.addVector(l.bias)}
	return e.addNode(runtimeDomain, "DynamicQuantizeMatMul", inputs)
}

func (e *encoder) applyFloatLinear(x value, l linear) value {
	return e.addOp("Add", e.addOp("MatMul", x, e.addMatrix(l.weight.transposed())), e.addVector(l.bias))
}

func (e *encoder) addMatrix(m matrix) value { return e.addFloats(m.values, m.rows, m.columns) }
