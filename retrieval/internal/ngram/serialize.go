package ngram

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"example.com/culprit/retrieval/internal/terms"
)

// A serialized model has the magic, a header, the part weights, the known terms, their
// IDFs, the rows' scales, their codes, and the SHA-256 of all that.
//
// The format version also covers tokenization and projection. To change either, increment
// it, and keep the old behavior for models of the old version.
const (
	magic         = "culprit-ngram\n"
	formatVersion = 1
)

type header struct{ Format, Parts, Known, Rows uint32 }

var (
	littleEndian = binary.LittleEndian
	errCorrupt   = errors.New("n-gram model is corrupt; train it again")
)

// Name identifies the model by the digest of its weights.
func (m *Model) Name() string {
	return "ngram-" + hex.EncodeToString(m.encoded[len(m.encoded)-sha256.Size:][:8])
}

// Write writes the model for [Read] or [Open].
func (m *Model) Write(w io.Writer) error {
	_, err := w.Write(m.encoded)
	return err
}

// Open reads the model in a file.
func Open(path string) (*Model, error) {
	encoded, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, err := Decode(encoded)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Read reads a model.
func Read(r io.Reader) (*Model, error) {
	var encoded bytes.Buffer
	if _, err := io.Copy(&encoded, r); err != nil {
		return nil, err
	}
	return Decode(encoded.Bytes())
}

// Decode parses a serialized model. The model retains encoded.
func Decode(encoded []byte) (*Model, error) {
	rest, ok := bytes.CutPrefix(encoded, []byte(magic))
	if !ok {
		return nil, fmt.Errorf("not an n-gram model: expected the prefix %q", magic)
	}
	var h header
	size, err := binary.Decode(rest, littleEndian, &h)
	if err != nil || len(rest) < size+sha256.Size {
		return nil, errCorrupt
	}
	if h.Format > formatVersion {
		return nil, fmt.Errorf("n-gram model format is %d, expected at most %d; upgrade culprit",
			h.Format, formatVersion)
	}
	end := len(encoded) - sha256.Size
	rest = encoded[len(magic)+size : end]
	parts := int(h.Parts)
	known := int(h.Known)
	rows := int(h.Rows)
	if sha256.Sum256(encoded[:end]) != [sha256.Size]byte(encoded[end:]) ||
		parts < 1 || parts > 1+maxMembers || rows > known || len(rest) != 4*parts+5*known+rows*(4+(parts-1)*memberSize) {
		return nil, errCorrupt
	}
	next := func(size int) (field []byte) {
		field = rest[:size]
		rest = rest[size:]
		return field
	}
	m := &Model{encoded: encoded, partWeights: decodeFloats(next(4 * parts))}
	m.known = terms.NewSet(known)
	m.rows = rows
	for term := range slices.Chunk(next(4*known), 4) {
		m.known.Add(littleEndian.Uint32(term))
	}
	m.idf = next(known)
	m.scales = decodeFloats(next(4 * rows))
	m.codes = rest
	return m, nil
}

func decodeFloats(encoded []byte) []float32 {
	values := make([]float32, len(encoded)/4)
	for i := range values {
		values[i] = math.Float32frombits(littleEndian.Uint32(encoded[4*i:]))
	}
	return values
}

// newModel quantizes the table's weights to 8 bits.
func newModel(v vocabulary, partWeights, table []float32) (*Model, error) {
	scales := make([]float32, v.rows)
	codes := make([]byte, len(table))
	size := (len(partWeights) - 1) * memberSize
	for row := range scales {
		weights := table[row*size:][:size]
		for _, w := range weights {
			scales[row] = max(scales[row], w/math.MaxInt8, -w/math.MaxInt8)
		}
		for i, w := range weights {
			codes[row*size+i] = byte(int8(math.Round(float64(w / scales[row]))))
		}
	}
	h := header{formatVersion, uint32(len(partWeights)), uint32(len(v.idf)), uint32(v.rows)}
	encoded := []byte(magic)
	for _, field := range []any{h, partWeights, v.known.Terms, v.idf, scales, codes} {
		var err error
		if encoded, err = binary.Append(encoded, littleEndian, field); err != nil {
			return nil, err
		}
	}
	digest := sha256.Sum256(encoded)
	return Decode(append(encoded, digest[:]...))
}
