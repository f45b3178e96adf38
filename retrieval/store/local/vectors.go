package local

import (
	"math"
	"slices"
)

// A vectorFormat is the encoding of a dense field's vectors: the coordinates, followed by
// the code for the inverted file, if any.
//
// Coordinates are integer multiples of a per-vector scale. Quantizing them again is
// idempotent, so copying vectors adds no error.
type vectorFormat struct {
	dimensions int
	// An int4 vector has a 2-byte scale and 4 bits a dimension. Otherwise it has a 4-byte scale and 8 bits.
	isInt4    bool
	codeBytes int
}

func (f vectorFormat) coordinateBytes() int {
	if f.isInt4 {
		return 2 + (f.dimensions+1)/2
	}
	return 4 + f.dimensions
}

func (f vectorFormat) size() int { return f.coordinateBytes() + f.codeBytes }

func (f vectorFormat) appendCoordinates(encoded []byte, vector []float32) []byte {
	// Positive floats have the same order as their bit patterns, which compare faster.
	largest := math.Float32bits(1e-30)
	for _, x := range vector {
		largest = max(largest, math.Float32bits(x)&^(1<<31))
	}
	round := func(x float32) byte { return byte(int8(math.RoundToEven(float64(x)))) }
	if !f.isInt4 {
		scale := math.Float32frombits(largest) / math.MaxInt8
		encoded = littleEndian.AppendUint32(encoded, math.Float32bits(scale))
		for _, x := range vector {
			encoded = append(encoded, round(x/scale))
		}
		return encoded
	}
	upper := (math.Float32bits(math.Float32frombits(largest)/7) + 1<<15) >> 16
	scale := math.Float32frombits(upper << 16)
	encoded = littleEndian.AppendUint16(encoded, uint16(upper))
	for pair := range slices.Chunk(vector, 2) {
		encoded = append(encoded, round(pair[0]/scale)%16|round(pair[len(pair)-1]/scale)<<4)
	}
	return encoded
}

// read decodes the vector that encoded starts with.
func (f vectorFormat) read(encoded []byte, into []float32) {
	if !f.isInt4 {
		scale := math.Float32frombits(littleEndian.Uint32(encoded))
		for i, level := range encoded[4:][:len(into)] {
			into[i] = scale * int8Values[level]
		}
		return
	}
	scale := math.Float32frombits(uint32(littleEndian.Uint16(encoded)) << 16)
	var values [16]float32
	for level := range values {
		values[level] = scale * float32(int8(level<<4)>>4)
	}
	for _, pair := range encoded[2:f.coordinateBytes()] {
		if len(into) < 2 {
			into[0] = values[pair%16]
			break
		}
		into[0] = values[pair%16]
		into[1] = values[pair/16]
		into = into[2:]
	}
}

func (f vectorFormat) readAll(cell []byte) [][]float32 {
	var vectors [][]float32
	for encoded := range slices.Chunk(cell, f.size()) {
		vector := make([]float32, f.dimensions)
		f.read(encoded, vector)
		vectors = append(vectors, vector)
	}
	return vectors
}

// computeMaxDot returns the greatest dot product of query with a vector in cell.
func (f vectorFormat) computeMaxDot(query []float32, cell []byte) float32 {
	best := float32(math.Inf(-1))
	for ; len(cell) > 0; cell = cell[f.size():] {
		if f.isInt4 {
			best = max(best, math.Float32frombits(uint32(littleEndian.Uint16(cell))<<16)*computeInt4Dot(query, cell[2:]))
		} else {
			best = max(best, math.Float32frombits(littleEndian.Uint32(cell))*computeInt8Dot(query, cell[4:]))
		}
	}
	return best
}

// int8Values converts a byte to a float by table lookup, which is faster than a conversion.
var int8Values = func() (values [256]float32) {
	for level := range values {
		values[level] = float32(int8(level))
	}
	return values
}()

func computeInt8Dot(query []float32, levels []byte) float32 {
	// Four independent accumulators hide the latency of addition.
	var a, b, c, d float32
	for len(query) >= 4 && len(levels) >= 4 {
		a += query[0] * int8Values[levels[0]]
		b += query[1] * int8Values[levels[1]]
		c += query[2] * int8Values[levels[2]]
		d += query[3] * int8Values[levels[3]]
		query = query[4:]
		levels = levels[4:]
	}
	for i, x := range query {
		a += x * int8Values[levels[i]]
	}
	return a + b + c + d
}

func computeInt4Dot(query []float32, pairs []byte) float32 {
	// A nibble in the high half of a byte reads as 16 times its value.
	var low, high float32
	for ; len(query) >= 2; query, pairs = query[2:], pairs[1:] {
		low += query[0] * int8Values[pairs[0]<<4]
		high += query[1] * int8Values[pairs[0]&0xf0]
	}
	if len(query) == 1 {
		low += query[0] * int8Values[pairs[0]<<4]
	}
	return (low + high) / 16
}

func (f vectorFormat) roundTrip(vector []float32) []float32 {
	rounded := make([]float32, len(vector))
	f.read(f.appendCoordinates(make([]byte, 0, f.size()), vector), rounded)
	return rounded
}
