package bert

import "math"

func (c Config) headSize() int { return c.HiddenSize / c.HeadCount }

// getScaledQuery returns the query projection with attention's factor of 1/√size folded in.
func (e *encoder) getScaledQuery(l layer) linear {
	return l.query.scale(1 / math.Sqrt(float64(e.config.headSize())))
}

// computeAttentionWeights applies the padding mask and softmax to scores, shaped [batch, _, _, tokens].
func (e *encoder) computeAttentionWeights(scores value) value {
	if e.padding != "" {
		scores = e.addOp("Add", scores, e.padding)
	}
	return e.addOp("Softmax", scores)
}

// attend returns the self-attention context of each token.
func (e *encoder) attend(states value, l layer) value {
	queries := e.applyLinear(states, e.getScaledQuery(l))
	keys := e.applyLinear(states, l.key)
	values := e.applyLinear(states, l.value)
	if e.int8 {
		return e.attendOneText(queries, keys, values)
	}
	byHead := func(x value, order ...int64) value {
		return e.transpose(e.reshape(x, 0, 0, e.config.HeadCount, e.config.headSize()), order...)
	}
	scores := e.addOp("MatMul", byHead(queries, 0, 2, 1, 3), byHead(keys, 0, 2, 3, 1))
	context := e.addOp("MatMul", e.computeAttentionWeights(scores), byHead(values, 0, 2, 1, 3))
	return e.reshape(e.transpose(context, 0, 2, 1, 3), 0, 0, e.config.HiddenSize)
}

// attendOneText avoids three copies: without a batch dimension, FusedMatMul can stride over the heads in place.
func (e *encoder) attendOneText(queries, keys, values value) value {
	byToken := func(x value) value { return e.reshape(x, -1, e.config.HeadCount, e.config.headSize()) }
	scores := e.addNode(runtimeDomain, "FusedMatMul", []value{byToken(queries), byToken(keys)},
		newIntAttribute("transBatchA", 1), newIntAttribute("transBatchB", 1), newIntAttribute("transB", 1))
	attentionWeights := e.computeAttentionWeights(scores)
	context := e.addNode(runtimeDomain, "FusedMatMul", []value{attentionWeights, byToken(values)},
		newIntAttribute("transBatchB", 1))
	return e.reshape(e.transpose(context, 1, 0, 2), 1, -1, e.config.HiddenSize)
}

// attendFirst returns the attention context of the first token. It applies the key weights
// to the one query and the value weights to the weighted states, instead of both to every
// token. The key bias adds a constant to each score, so it has no effect.
func (e *encoder) attendFirst(first, states value, l layer) value {
	heads := e.config.HeadCount
	size := e.config.headSize()
	hidden := e.config.HiddenSize
	query := e.reshape(e.applyLinear(first, e.getScaledQuery(l)), 0, heads, 1, size)
	keyWeights := e.addFloats(l.key.weight.values, heads, size, hidden)
	projectedQuery := e.reshape(e.addOp("MatMul", query, keyWeights), 0, 1, heads, hidden)
	states = e.addOp("Unsqueeze", states, e.addInts(1))
	scores := e.addOp("MatMul", projectedQuery, e.transpose(states, 0, 1, 3, 2))
	weightedStates := e.reshape(e.addOp("MatMul", e.computeAttentionWeights(scores), states), 0, heads, hidden, 1)
	context := e.addOp("MatMul", e.addFloats(l.value.weight.values, heads, size, hidden), weightedStates)
	return e.addOp("Add", e.reshape(context, 0, 1, hidden), e.addVector(l.value.bias))
}

// scale returns the layer whose outputs are those of l multiplied by factor.
func (l linear) scale(factor float64) linear {
	scaled := func(values []float32) []float32 {
		out := make([]float32, len(values))
		for i, v := range values {
			out[i] = v * float32(factor)
		}
		return out
	}
	return linear{matrix{l.weight.rows, l.weight.columns, scaled(l.weight.values)}, scaled(l.bias)}
}
