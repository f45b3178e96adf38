package storetest

import (
	"math"
	"math/rand/v2"
)

// GenerateVectors returns n deterministic unit vectors that are clustered like text
// embeddings. A larger n extends the same sequence.
func GenerateVectors(n, dimensions int) [][]float32 {
	const topics = 40
	random := rand.New(rand.NewPCG(3, 4))
	vectors := make([][]float32, n)
	for i := range vectors {
		v := make([]float32, dimensions)
		squares := 0.0
		topic := rand.New(rand.NewPCG(5, random.Uint64N(topics)))
		for d := range v {
			x := topic.NormFloat64() + 1.5*random.NormFloat64()
			v[d] = float32(x)
			squares += x * x
		}
		for d := range v {
			v[d] /= float32(math.Sqrt(squares))
		}
		vectors[i] = v
	}
	return vectors
}
