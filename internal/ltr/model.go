// Package ltr learns to rank, with gradient-boosted trees over histograms.
//
// A row is a slice of features in which NaN stands for a missing value. Rows
// that compete with each other form a group.
package ltr

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// A Model scores rows. It is safe for concurrent use.
type Model struct {
	features int
	bias     float32
	roots    []uint32
	nodes    []node
}

// A node is a leaf, or a split whose right child directly follows its left.
type node struct {
	// value is a leaf's score, or the greatest value that a split sends left.
	value float32
	// left is 0 in a leaf.
	left        uint32
	feature     uint16
	missingLeft bool
}

// Features returns the length of the rows that the model scores.
func (m *Model) Features() int { return m.features }

// Score returns a row's score; higher ranks first. Under the [Logistic] loss it
// is log odds. The caller adds the row's base score, if it trained with any.
func (m *Model) Score(row []float32) float64 {
	score := float64(m.bias)
	for _, root := range m.roots {
		score += m.scoreTree(root, row)
	}
	return score
}

func (m *Model) scoreTree(root uint32, row []float32) float64 {
	n := &m.nodes[root]
	for n.left != 0 {
		next := n.left
		if x := row[n.feature]; x > n.value || !n.missingLeft && math.IsNaN(float64(x)) {
			next++
		}
		n = &m.nodes[next]
	}
	return float64(n.value)
}

// Sigmoid turns log odds into a probability.
func Sigmoid(score float64) float64 { return 1 / (1 + math.Exp(-score)) }

// The stored form is little-endian: the magic, a version byte, then as uint32
// the feature count, the bias's bits, the tree count and the node count; then
// each tree's root, and each node.
const (
	magic         = "LTR"
	formatVersion = 1
	headerSize    = len(magic) + 1 + 4*4
	nodeSize      = 4 + 4 + 2 + 1
)

var errCorrupt = errors.New("ranking model is corrupt")

// MarshalBinary returns the model's stored form.
func (m *Model) MarshalBinary() ([]byte, error) {
	littleEndian := binary.LittleEndian
	data := append([]byte(magic), formatVersion)
	header := []uint32{uint32(m.features), math.Float32bits(m.bias), uint32(len(m.roots)), uint32(len(m.nodes))}
	for _, word := range append(header, m.roots...) {
		data = littleEndian.AppendUint32(data, word)
	}
	for _, n := range m.nodes {
		data = littleEndian.AppendUint32(data, math.Float32bits(n.value))
		data = littleEndian.AppendUint32(data, n.left)
		data = littleEndian.AppendUint16(data, n.feature)
		data = append(data, 0)
		if n.missingLeft {
			data[len(data)-1] = 1
		}
	}
	return data, nil
}

// UnmarshalBinary reads a stored model. One that it accepts cannot make Score fail or loop.
func (m *Model) UnmarshalBinary(data []byte) error {
	if len(data) < headerSize || string(data[:len(magic)]) != magic {
		return fmt.Errorf("not a ranking model: expected a %d-byte header with the prefix %q", headerSize, magic)
	}
	if v := data[len(magic)]; v != formatVersion {
		return fmt.Errorf("ranking model format is %d, expected %d", v, formatVersion)
	}
	littleEndian := binary.LittleEndian
	header := data[len(magic)+1:]
	body := data[headerSize:]
	trees := uint64(littleEndian.Uint32(header[8:]))
	nodes := uint64(littleEndian.Uint32(header[12:]))
	if uint64(len(body)) != 4*trees+nodeSize*nodes {
		return errCorrupt
	}
	decoded := Model{
		features: int(littleEndian.Uint32(header)), bias: math.Float32frombits(littleEndian.Uint32(header[4:])),
		roots: make([]uint32, trees), nodes: make([]node, nodes),
	}
	for i := range decoded.roots {
		decoded.roots[i] = littleEndian.Uint32(body[4*i:])
		if uint64(decoded.roots[i]) >= nodes {
			return errCorrupt
		}
	}
	for i := range decoded.nodes {
		b := body[4*int(trees)+nodeSize*i:]
		n := node{
			value:       math.Float32frombits(littleEndian.Uint32(b)),
			left:        littleEndian.Uint32(b[4:]),
			feature:     littleEndian.Uint16(b[8:]),
			missingLeft: b[10] == 1,
		}
		if n.left != 0 && (int(n.left) <= i || uint64(n.left)+1 >= nodes || int(n.feature) >= decoded.features) {
			return errCorrupt
		}
		decoded.nodes[i] = n
	}
	*m = decoded
	return nil
}

// MarshalText returns the stored form in base64, so that a model can be a JSON field.
func (m *Model) MarshalText() ([]byte, error) {
	data, err := m.MarshalBinary()
	return base64.StdEncoding.AppendEncode(nil, data), err
}

// UnmarshalText reads what MarshalText wrote.
func (m *Model) UnmarshalText(text []byte) error {
	data, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return fmt.Errorf("%w: %w", errCorrupt, err)
	}
	return m.UnmarshalBinary(data)
}
