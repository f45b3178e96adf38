package local

import (
	"slices"

	"example.com/culprit/retrieval/store"
)

// A manifest is one version of a store's content.
type manifest struct {
	Metadata string         `json:"meta"`
	Sparse   []string       `json:"sparse"`
	Dense    map[string]int `json:"dense"`
	Segments []segmentRef   `json:"segments"`
	// Tuned and Quantized are keyed by dense field.
	Tuned     map[string]tuning    `json:"tuned,omitempty"`
	Quantized map[string]quantizer `json:"quantized,omitempty"`
}

// A segmentRef is a segment and the set of its rows that were replaced or deleted.
type segmentRef struct {
	File     string `json:"file"`
	Checksum uint32 `json:"crc32c"`
	Deleted  bitset `json:"dead,omitempty"`
	segment  *segment
}

func (p segmentRef) countLiveRows() int { return len(p.segment.rows) - p.Deleted.countWithout(nil) }

// findRecord returns the indexes of the segment and the row of a record.
func (m manifest) findRecord(id string) (index, rowIndex int, ok bool) {
	for index, p := range m.Segments {
		if rowIndex, ok := p.segment.rowByID[id]; ok && !p.Deleted.contains(rowIndex) {
			return index, rowIndex, true
		}
	}
	return 0, 0, false
}

// markDeleted returns m with the rows that change replaces or deletes marked as deleted.
func (m manifest) markDeleted(change store.Change) manifest {
	m.Segments = slices.Clone(m.Segments)
	for i := range m.Segments {
		m.Segments[i].Deleted = slices.Clone(m.Segments[i].Deleted)
	}
	ids := slices.Clone(change.Delete)
	for _, r := range change.Upsert {
		ids = append(ids, r.ID)
	}
	for _, id := range ids {
		if index, rowIndex, ok := m.findRecord(id); ok {
			m.Segments[index].Deleted.add(rowIndex)
		}
	}
	return m
}

// estimateLiveBytes returns the approximate size of the rows that are not deleted.
func (p segmentRef) estimateLiveBytes() int {
	return len(p.segment.data) / len(p.segment.rows) * p.countLiveRows()
}
