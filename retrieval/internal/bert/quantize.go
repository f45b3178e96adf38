package bert

import "math"

const (
	// maxInt8Weight prevents overflow on every CPU. Without VNNI, ONNX Runtime adds two
	// products of an 8-bit activation and a weight in 16 bits, and 2 * 255 * 63 is the
	// most that fits.
	maxInt8Weight = 63
	// maxInt8Embedding is for rows that are looked up, never multiplied.
	maxInt8Embedding = 127
)

// quantize rounds m to integers within ±limit, with a scale for each row.
func quantize(m matrix, limit float32) (values []int8, scales []float32) {
	values = make([]int8, 0, len(m.values))
	scales = make([]float32, m.rows)
	for r := range m.rows {
		largest := float32(1e-12) // a row of zeros still needs a scale
		for _, v := range m.row(r) {
			largest = max(largest, v, -v)
		}
		scales[r] = largest / limit
		for _, v := range m.row(r) {
			values = append(values, int8(math.Round(float64(v/scales[r]))))
		}
	}
	return values, scales
}
