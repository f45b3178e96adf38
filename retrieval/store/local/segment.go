package local

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"time"

	"example.com/culprit/internal/parallel"
	"example.com/culprit/retrieval/store"
)

// A segment is a sequence of columns, a JSON footer with their offsets, and the footer's
// length in four bytes. Numbers are little-endian.
type segment struct {
	file     string
	checksum uint32
	data     []byte

	rows []store.Entry
	// created is in Unix seconds, or undatedTime. It is a separate slice because date filters scan it.
	created  []int64
	rowByID  map[string]int
	payloads column
	sparse   map[string]invertedIndex
	dense    map[string]column
}

// undatedTime precedes every query's cutoff.
const undatedTime = math.MinInt64

var littleEndian = binary.LittleEndian

type footer struct {
	// Rows has four cells a row: ID, source, stamp and time of creation.
	Rows     extent                    `json:"rows"`
	Payloads extent                    `json:"payloads"`
	Sparse   map[string]postingsExtent `json:"sparse"`
	Dense    map[string]extent         `json:"dense"`
}

// An extent is the offset and length of a column.
type extent struct {
	Start int `json:"start"`
	Cells int `json:"cells"`
}

type postingsExtent struct {
	extent
	// RowsWithTerms has the rows that have any term in the field.
	RowsWithTerms  bitset `json:"holders"`
	DefaultWeights []byte `json:"usual"`
}

// A column is a list of byte strings: the four-byte offset of each and of
// their end, and then their bytes.
type column struct {
	offsets, cells []byte
}

func (c column) len() int { return len(c.offsets)/4 - 1 }

func (c column) size() int { return int(littleEndian.Uint32(c.offsets[4*c.len():])) }

func (c column) at(i int) []byte {
	return c.cells[littleEndian.Uint32(c.offsets[4*i:]):littleEndian.Uint32(c.offsets[4*i+4:])]
}

func (e extent) getColumn(data []byte) column {
	cells := e.Start + 4*(e.Cells+1)
	return column{offsets: data[e.Start:cells], cells: data[cells:]}
}

// A columnWriter ignores write errors, because its buffer returns the first one from Flush.
type columnWriter struct {
	*bufio.Writer
	written int
}

func (w *columnWriter) writeColumn(cells [][]byte) extent {
	offsets := make([]byte, 4, 4*len(cells)+4)
	end := 0
	for _, cell := range cells {
		end += len(cell)
		offsets = littleEndian.AppendUint32(offsets, uint32(end))
	}
	_, _ = w.Write(offsets)
	for _, cell := range cells {
		_, _ = w.Write(cell)
	}
	e := extent{Start: w.written, Cells: len(cells)}
	w.written += len(offsets) + end
	return e
}

func (d *segmentBuilder) writeTo(out io.Writer) error {
	w := &columnWriter{Writer: bufio.NewWriterSize(out, 1<<18)}
	cells := make([][]byte, 0, 4*len(d.rows))
	for rowIndex, r := range d.rows {
		created := littleEndian.AppendUint64(nil, uint64(d.created[rowIndex]))
		cells = append(cells, []byte(r.ID), []byte(r.Source), []byte(r.Stamp), created)
	}
	f := footer{Sparse: map[string]postingsExtent{}, Dense: map[string]extent{}}
	f.Rows = w.writeColumn(cells)
	f.Payloads = w.writeColumn(d.payloads)
	fields := slices.Sorted(maps.Keys(d.postings))
	lists := make([]postingsExtent, len(fields))
	buckets := make([][][]byte, len(fields))
	parallel.For(len(fields), func(i int) {
		postings := d.postings[fields[i]]
		lists[i].DefaultWeights, lists[i].RowsWithTerms = findDefaultWeights(postings, len(d.rows))
		buckets[i] = encodeBuckets(postings, lists[i].DefaultWeights)
	})
	for i, field := range fields {
		lists[i].extent = w.writeColumn(buckets[i])
		f.Sparse[field] = lists[i]
	}
	for _, field := range slices.Sorted(maps.Keys(d.vectors)) {
		f.Dense[field] = w.writeColumn(d.vectors[field])
	}
	encoded, err := json.Marshal(f)
	if err != nil {
		return err
	}
	_, _ = w.Write(littleEndian.AppendUint32(encoded, uint32(len(encoded))))
	return w.Flush()
}

func readFooter(data []byte) (footer, error) {
	end := len(data) - 4
	if end < 0 || int(littleEndian.Uint32(data[end:])) > end {
		return footer{}, errors.New("segment has no footer")
	}
	var f footer
	err := json.Unmarshal(data[end-int(littleEndian.Uint32(data[end:])):end], &f)
	return f, err
}

// readSegment parses data, whose checksum must have been verified. The segment retains data.
func readSegment(data []byte) (*segment, error) {
	f, err := readFooter(data)
	if err != nil {
		return nil, err
	}
	s := &segment{
		data:     data,
		rows:     make([]store.Entry, f.Payloads.Cells),
		created:  make([]int64, f.Payloads.Cells),
		rowByID:  make(map[string]int, f.Payloads.Cells),
		payloads: f.Payloads.getColumn(data),
		sparse:   map[string]invertedIndex{},
		dense:    map[string]column{},
	}
	rows := f.Rows.getColumn(data)
	for rowIndex := range s.rows {
		cell := func(i int) []byte { return rows.at(4*rowIndex + i) }
		s.rows[rowIndex] = store.Entry{ID: string(cell(0)), Source: string(cell(1)), Stamp: string(cell(2))}
		s.created[rowIndex] = int64(littleEndian.Uint64(cell(3)))
		s.rowByID[s.rows[rowIndex].ID] = rowIndex
	}
	for field, e := range f.Sparse {
		s.sparse[field] = invertedIndex{e.getColumn(data), e.RowsWithTerms, e.DefaultWeights}
	}
	for field, e := range f.Dense {
		s.dense[field] = e.getColumn(data)
	}
	return s, nil
}

// readRecord returns a copy of a record, which remains valid after the segment is unmapped.
func (s *segment) readRecord(rowIndex int, format func(field string) vectorFormat) store.Record {
	r := store.Record{Entry: s.rows[rowIndex], Payload: bytes.Clone(s.payloads.at(rowIndex))}
	if created := s.created[rowIndex]; created != undatedTime {
		r.Created = time.Unix(created, 0).UTC()
	}
	for field, vectors := range s.dense {
		if encoded := vectors.at(rowIndex); len(encoded) > 0 {
			if r.Dense == nil {
				r.Dense = map[string][][]float32{}
			}
			r.Dense[field] = format(field).readAll(encoded)
		}
	}
	return r
}
