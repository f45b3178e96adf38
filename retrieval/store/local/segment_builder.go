package local

import (
	"fmt"
	"math"
	"slices"

	"example.com/culprit/retrieval/store"
)

// A segment's limits bound the memory and time that one write can take.
const (
	maxSegmentRows  = 1 << 15
	maxSegmentBytes = 96 << 20
)

// A segmentBuilder accumulates the rows of a segment that is not yet written.
type segmentBuilder struct {
	rows     []store.Entry
	created  []int64
	payloads [][]byte
	postings map[string][]posting
	// vectors holds each row's encoded vectors, for each dense field.
	vectors map[string][][]byte
	// size is the approximate size of the segment in bytes.
	size int
	// err reports a record that does not match the store's schema.
	err error
}

func (m manifest) newSegmentBuilder() *segmentBuilder {
	d := &segmentBuilder{postings: map[string][]posting{}, vectors: map[string][][]byte{}}
	for _, field := range m.Sparse {
		d.postings[field] = nil
	}
	for field := range m.Dense {
		d.vectors[field] = nil
	}
	return d
}

// planSegments returns the builders for a write of records. They also take the live rows
// of the segments to merge, which are removed from m: those that are mostly deleted, and
// those no larger than the builder. This bounds the number of segments, and rewrites a
// record only a logarithmic number of times.
func (m *manifest) planSegments(records []store.Record) []*segmentBuilder {
	builders := []*segmentBuilder{m.newSegmentBuilder()}
	d := builders[0]
	next := func() {
		d = m.newSegmentBuilder()
		builders = append(builders, d)
	}
	d.reservePostings(records)
	for _, r := range records {
		if len(d.rows) == maxSegmentRows || d.size > maxSegmentBytes {
			next()
		}
		d.addRecord(r, *m)
	}
	var kept []segmentRef
	for _, p := range slices.Backward(m.Segments) {
		live := p.countLiveRows()
		fits := d.fits(p)
		switch {
		case live == 0:
		case fits && live <= len(d.rows):
			d.addSegment(p)
		case live < len(p.segment.rows)/2:
			if !fits {
				next()
			}
			d.addSegment(p)
		default:
			kept = append(kept, p)
		}
	}
	slices.Reverse(kept)
	m.Segments = kept
	return slices.DeleteFunc(builders, func(d *segmentBuilder) bool { return len(d.rows) == 0 })
}

// mergeSegments yields builders for all live rows, one at a time.
func (m manifest) mergeSegments(yield func(*segmentBuilder) bool) {
	d := m.newSegmentBuilder()
	for _, p := range m.Segments {
		if !d.fits(p) && len(d.rows) > 0 {
			if !yield(d) {
				return
			}
			d = m.newSegmentBuilder()
		}
		d.addSegment(p)
	}
	if len(d.rows) > 0 {
		yield(d)
	}
}

func (d *segmentBuilder) fits(p segmentRef) bool {
	return len(d.rows)+p.countLiveRows() <= maxSegmentRows && d.size+p.estimateLiveBytes() <= maxSegmentBytes
}

// reservePostings preallocates the postings of records, to avoid repeated copying.
func (d *segmentBuilder) reservePostings(records []store.Record) {
	for field, postings := range d.postings {
		terms := 0
		for _, r := range records[:min(len(records), maxSegmentRows)] {
			terms += len(r.Sparse[field])
		}
		d.postings[field] = slices.Grow(postings, terms)
	}
}

func (d *segmentBuilder) addRecord(r store.Record, m manifest) {
	rowIndex := len(d.rows)
	created := int64(undatedTime)
	if !r.Created.IsZero() {
		created = r.Created.Unix()
	}
	d.rows = append(d.rows, r.Entry)
	d.created = append(d.created, created)
	d.payloads = append(d.payloads, r.Payload)
	d.size += len(r.Payload)
	for field, terms := range r.Sparse {
		postings, ok := d.postings[field]
		if !ok {
			d.err = fmt.Errorf("record %q: store has no sparse field %q", r.ID, field)
		}
		for _, t := range terms {
			postings = append(postings,
				newPosting(t.ID, rowIndex, byte(math.Round(float64(t.Weight)*store.WeightSteps))))
		}
		d.postings[field] = postings
		d.size += 4 * len(terms)
	}
	for field, vectors := range r.Dense {
		if slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) != m.Dense[field] }) {
			d.err = fmt.Errorf("record %q: vectors in field %q must have %d dimensions", r.ID, field, m.Dense[field])
			return
		}
	}
	for field := range d.vectors {
		encoded := m.encodeVectors(field, r.Dense[field])
		d.vectors[field] = append(d.vectors[field], encoded)
		d.size += len(encoded)
	}
}

func (d *segmentBuilder) addSegment(p segmentRef) {
	seg := p.segment
	rowMapping := make([]int, len(seg.rows))
	for rowIndex, row := range seg.rows {
		if p.Deleted.contains(rowIndex) {
			continue
		}
		rowMapping[rowIndex] = len(d.rows)
		d.rows = append(d.rows, row)
		d.created = append(d.created, seg.created[rowIndex])
		d.payloads = append(d.payloads, seg.payloads.at(rowIndex))
		for field := range d.vectors {
			d.vectors[field] = append(d.vectors[field], seg.dense[field].at(rowIndex))
		}
	}
	for field, postings := range d.postings {
		inverted := seg.sparse[field]
		// A posting takes about three bytes.
		postings = slices.Grow(postings, inverted.buckets.size()/3)
		for term, list := range inverted.all {
			list.forEach(inverted.defaultWeights, func(rowIndex uint16, weight byte) {
				if !p.Deleted.contains(int(rowIndex)) {
					postings = append(postings, newPosting(term, rowMapping[rowIndex], weight))
				}
			})
		}
		d.postings[field] = postings
	}
	d.size += p.estimateLiveBytes()
}
