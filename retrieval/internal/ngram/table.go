package ngram

import (
	"math"
	"math/rand/v2"
	"slices"

	"example.com/culprit/internal/parallel"
	"example.com/culprit/retrieval/internal/vec"
)

// An embeddingTable holds the weights of members that are trained together on the same
// batches, because featurization costs more than one member's arithmetic. Its fields are
// exported for checkpoints.
type embeddingTable struct {
	Members []Member
	// Weights has a row for each n-gram, with its vector in every member.
	Weights []float32
	// Squares has the sum of each vector's squared gradients, for Adagrad.
	Squares []float32
	Steps   int
}

const learningRate = 2

// newEmbeddingTable starts each member as a random projection of the TF-IDF weights.
func newEmbeddingTable(members []Member, rows int, seed uint64) *embeddingTable {
	t := &embeddingTable{
		Members: members,
		Weights: make([]float32, rows*len(members)*memberSize),
		Squares: make([]float32, rows*len(members)),
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range t.Weights {
		t.Weights[i] = 2*random.Float32() - 1
	}
	return t
}

func (t *embeddingTable) countRows() int { return len(t.Squares) / len(t.Members) }

func (t *embeddingTable) rowSize() int { return len(t.Members) * memberSize }

func (t *embeddingTable) row(i int) []float32 { return t.Weights[i*t.rowSize():][:t.rowSize()] }

// selectMembers returns a table of some of the members.
func (t *embeddingTable) selectMembers(members []int) *embeddingTable {
	kept := &embeddingTable{Steps: t.Steps}
	for _, m := range members {
		kept.Members = append(kept.Members, t.Members[m])
	}
	for row := range t.countRows() {
		for _, m := range members {
			kept.Weights = append(kept.Weights, t.row(row)[m*memberSize:][:memberSize]...)
			kept.Squares = append(kept.Squares, t.Squares[row*len(t.Members)+m])
		}
	}
	return kept
}

// addEmbeddings adds a text's embeddings to sum, for as many members from first as sum has dimensions for.
func (t *embeddingTable) addEmbeddings(sum []float32, first int, features []feature) {
	for _, f := range features {
		if f.row >= 0 {
			vec.AddScaled(sum, f.weight, t.row(int(f.row))[first*memberSize:])
		}
	}
}

// forward returns each member's loss on a batch, and the gradient by each text's sum.
func (t *embeddingTable) forward(b *batch) (losses []float64, gradients []float32) {
	size := t.rowSize()
	sums := make([]float32, len(b.texts)*size)
	gradients = make([]float32, len(b.texts)*size)
	parallel.For(len(b.texts), func(i int) { t.addEmbeddings(sums[i*size:][:size], 0, b.texts[i]) })
	losses = make([]float64, len(t.Members))
	parallel.For(len(t.Members), func(m int) {
		column := func(all []float32) (vectors [][]float32) {
			for row := range slices.Chunk(all, size) {
				vectors = append(vectors, row[m*memberSize:][:memberSize])
			}
			return vectors
		}
		losses[m] = t.Members[m].computeLoss(b, column(sums), column(gradients))
	})
	return losses, gradients
}

// backward calls use with the gradient of each row that occurs in a batch. Each row is
// summed in order by one goroutine, so the result does not depend on the number of cores.
func (t *embeddingTable) backward(b *batch, gradients []float32, use func(row int, gradient []float32)) {
	occurrences, starts := b.groupByRow(t.countRows())
	size := t.rowSize()
	const rowsPerBlock = 256
	parallel.For((len(starts)+rowsPerBlock-1)/rowsPerBlock, func(block int) {
		gradient := make([]float32, size)
		for row := block * rowsPerBlock; row < min((block+1)*rowsPerBlock, len(starts)-1); row++ {
			if starts[row] == starts[row+1] {
				continue
			}
			clear(gradient)
			for _, r := range occurrences[starts[row]:starts[row+1]] {
				vec.AddScaled(gradient, r.weight, gradients[int(r.text)*size:][:size])
			}
			use(row, gradient)
		}
	})
}

// trainStep applies one Adagrad update, and returns each member's loss before it.
func (t *embeddingTable) trainStep(b *batch) []float64 {
	losses, gradients := t.forward(b)
	t.backward(b, gradients, func(row int, gradient []float32) {
		for m := range t.Members {
			memberGradient := gradient[m*memberSize:][:memberSize]
			squares := &t.Squares[row*len(t.Members)+m]
			*squares += vec.Dot(memberGradient, memberGradient)
			if *squares > 0 {
				stepSize := -learningRate / float32(math.Sqrt(float64(*squares)))
				vec.AddScaled(t.row(row)[m*memberSize:][:memberSize], stepSize, memberGradient)
			}
		}
	})
	t.Steps++
	return losses
}

// An occurrence is a text that contains a row's n-gram.
type occurrence struct {
	text   int32
	weight float32
}

// groupByRow sorts a batch's features by row. The occurrences of row i are from starts[i] to starts[i+1].
func (b *batch) groupByRow(rows int) (occurrences []occurrence, starts []int32) {
	starts = make([]int32, rows+2)
	for _, features := range b.texts {
		for _, f := range features {
			if f.row >= 0 {
				starts[f.row+2]++
			}
		}
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	occurrences = make([]occurrence, starts[rows+1])
	for text, features := range b.texts {
		for _, f := range features {
			if f.row >= 0 {
				occurrences[starts[f.row+1]] = occurrence{int32(text), f.weight}
				starts[f.row+1]++
			}
		}
	}
	return occurrences, starts[:rows+1]
}
