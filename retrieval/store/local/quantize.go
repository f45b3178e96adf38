package local

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"example.com/culprit/retrieval/internal/ivf"
	"example.com/culprit/retrieval/store"
)

// A quantizer is the current encoding of a large dense field.
type quantizer struct {
	Codebook codebook `json:"codebook"`
	Probes   int      `json:"probes"`
	IsInt4   bool     `json:"coarse"`
	// WritesUntilStale is the number of vectors that can be written before the codebook is retrained.
	WritesUntilStale int `json:"stale_after"`
}

type codebook struct{ *ivf.Codebook }

func (c codebook) MarshalJSON() ([]byte, error) {
	data, err := c.MarshalBinary()
	if err != nil {
		return nil, err
	}
	return json.Marshal(data)
}

func (c *codebook) UnmarshalJSON(text []byte) error {
	var data []byte
	if err := json.Unmarshal(text, &data); err != nil {
		return err
	}
	c.Codebook = &ivf.Codebook{}
	return c.UnmarshalBinary(data)
}

// ageQuantizers returns the quantizers with WritesUntilStale reduced by the vectors of records.
func (m manifest) ageQuantizers(records []store.Record) map[string]quantizer {
	quantizers := maps.Clone(m.Quantized)
	for field, q := range quantizers {
		for _, r := range records {
			q.WritesUntilStale -= len(r.Dense[field])
		}
		quantizers[field] = q
	}
	return quantizers
}

// requantize trains a codebook for each field that has reached the size threshold or whose
// codebook is stale. The cost is amortized over the writes since the last training.
func (s *Store) requantize(ctx context.Context) error {
	for _, field := range slices.Sorted(maps.Keys(s.state.Dense)) {
		q, quantized := s.state.Quantized[field]
		if quantized && q.WritesUntilStale > 0 {
			continue
		}
		n := len(s.state.listVectorLocations(field))
		if !quantized && n < s.minQuantizedVectors {
			continue
		}
		t := s.state.Tuned[field]
		next, _, err := s.quantize(ctx, field, ivf.Goal{
			Recall:   cmp.Or(t.Recall, store.DefaultRecall),
			Clusters: []int{cmp.Or(t.Clusters, ivf.SuggestClusterCounts(n)[0])},
			Bytes:    cmp.Or(t.Bytes, defaultCodeBytes),
			OnTrial:  func(ivf.Trial) {},
		})
		if err == nil {
			err = s.commitState(next)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// defaultCodeBytes is the code length of an untuned field, so that an update need not try shorter ones.
const defaultCodeBytes = 64

// quantize rewrites all segments with field encoded for goal, or unquantized if it is
// small. The caller commits the returned manifest.
func (s *Store) quantize(ctx context.Context, field string, goal ivf.Goal) (manifest, ivf.Trial, error) {
	old := s.state
	next := s.state
	next.Quantized = map[string]quantizer{}
	maps.Copy(next.Quantized, old.Quantized)
	delete(next.Quantized, field)

	// Sorting by ID makes the result independent of the order of writes.
	locations := old.listVectorLocations(field)
	slices.SortStableFunc(locations, func(a, b vectorLocation) int {
		return strings.Compare(old.getEntry(a).ID, old.getEntry(b).ID)
	})
	from := old.getVectorFormat(field)
	read := func(i int, into []float32) { from.read(old.getVector(field, locations[i]), into) }
	to := vectorFormat{dimensions: from.dimensions}
	to.isInt4 = len(locations) >= s.minQuantizedVectors &&
		(from.isInt4 || isInt4Accurate(len(locations), from.dimensions, read))
	coordinates := make([][]byte, len(locations))
	vector := make([]float32, from.dimensions)
	for i, p := range locations {
		coordinates[i] = old.getVector(field, p)[:from.coordinateBytes()]
		if to.isInt4 != from.isInt4 {
			read(i, vector)
			coordinates[i] = to.appendCoordinates(make([]byte, 0, to.size()), vector)
		}
	}

	tuned := &ivf.TunedIndex{}
	if len(locations) >= s.minQuantizedVectors {
		goal.IsSameDocument = func(a, b int) bool { return old.getEntry(locations[a]) == old.getEntry(locations[b]) }
		vectors := ivf.Vectors{
			Len:        len(locations),
			Dimensions: to.dimensions,
			Read:       func(i int, into []float32) { to.read(coordinates[i], into) },
		}
		var err error
		if tuned, err = ivf.Tune(ctx, vectors, goal); err != nil {
			return manifest{}, ivf.Trial{}, err
		}
		next.Quantized[field] = quantizer{
			Codebook:         codebook{tuned.Codebook},
			Probes:           tuned.Probes,
			IsInt4:           to.isInt4,
			WritesUntilStale: len(locations),
		}
	}

	cells := make(map[string][]byte, len(locations))
	for i, p := range locations {
		id := old.getEntry(p).ID
		cells[id] = append(append(cells[id], coordinates[i]...), tuned.Code(i)...)
	}
	var err error
	next.Segments, err = s.saveSegments(ctx, func(yield func(*segmentBuilder) bool) {
		for d := range old.mergeSegments {
			for rowIndex, row := range d.rows {
				d.vectors[field][rowIndex] = cells[row.ID]
			}
			if !yield(d) {
				return
			}
		}
	})
	return next, tuned.Trial, err
}

// isInt4Accurate reports whether the error of 4-bit quantization is small relative to the
// variance of the vectors. It is not for anisotropic embeddings, or for those with outlier
// dimensions.
func isInt4Accurate(n, dimensions int, read func(i int, into []float32)) bool {
	const pairs, tolerance = 256, 0.05
	a := make([]float32, dimensions)
	b := make([]float32, dimensions)
	var squaredError, variance float32
	for pair := range pairs {
		read(pair*n/2/pairs, a)
		read(pair*n/2/pairs+n/2, b)
		for d, x := range (vectorFormat{dimensions: dimensions, isInt4: true}).roundTrip(a) {
			squaredError += (x - a[d]) * (x - a[d])
			variance += (b[d] - a[d]) * (b[d] - a[d]) / 2
		}
	}
	return squaredError <= tolerance*variance
}
