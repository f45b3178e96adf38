package bert

import "slices"

// States are the hidden states of a text's tokens, quantized to 8 bits.
type States struct {
	values []int8
	scales []float32
}

// PackStates takes a row for each token.
func PackStates(rows [][]float32) States {
	m := matrix{rows: len(rows), columns: len(rows[0]), values: slices.Concat(rows...)}
	values, scales := quantize(m, maxInt8Embedding)
	return States{values, scales}
}

// TokenCount returns the number of tokens.
func (s States) TokenCount() int { return len(s.scales) }

// Bytes returns the memory size of the states.
func (s States) Bytes() int { return len(s.values) + 4*len(s.scales) }

// Unpack writes the dequantized states, in token order, to the start of into.
func (s States) Unpack(into []float32) {
	hidden := len(s.values) / len(s.scales)
	for token, scale := range s.scales {
		row := into[token*hidden:][:hidden]
		for i, v := range s.values[token*hidden:][:hidden] {
			row[i] = float32(v) * scale
		}
	}
}
