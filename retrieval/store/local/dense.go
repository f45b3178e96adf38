package local

import (
	"sync"

	"example.com/culprit/retrieval/internal/ivf"
	"example.com/culprit/retrieval/store"
)

// An invertedFile searches a quantized field. It spans all segments, and is built in
// memory from the codes that are stored with the vectors.
type invertedFile struct {
	lists     *ivf.Lists
	locations []vectorLocation
}

// newInvertedFiles returns a function for each quantized field, which builds its inverted
// file on the first call.
func (m manifest) newInvertedFiles() map[string]func() invertedFile {
	files := map[string]func() invertedFile{}
	for field := range m.Quantized {
		files[field] = sync.OnceValue(func() invertedFile {
			f := m.getVectorFormat(field)
			locations := m.listVectorLocations(field)
			getCodeAndTime := func(i int) ([]byte, int64) {
				p := locations[i]
				code := m.getVector(field, p)[f.coordinateBytes():f.size()]
				return code, m.Segments[p.segmentIndex].segment.created[p.row]
			}
			lists := m.Quantized[field].Codebook.BuildLists(len(locations), getCodeAndTime)
			return invertedFile{locations: locations, lists: lists}
		})
	}
	return files
}

func (m manifest) searchExactly(q store.Query, topK *topKCollector) {
	f := m.getVectorFormat(q.Field)
	for _, p := range m.Segments {
		cells := p.segment.dense[q.Field]
		for rowIndex := range p.segment.rows {
			if cell := cells.at(rowIndex); len(cell) > 0 && topK.isVisible(&p, rowIndex) {
				topK.addHit(p.segment.rows[rowIndex].ID, f.computeMaxDot(q.Vector, cell))
			}
		}
	}
}

// searchQuantized finds candidates by their codes, and scores them by their coordinates.
func (m manifest) searchQuantized(q store.Query, file invertedFile, topK *topKCollector) {
	ivfQuery := ivf.Query{Vector: q.Vector, Probes: m.Quantized[q.Field].Probes}
	if !q.Before.IsZero() || !q.Since.IsZero() {
		ivfQuery.Keys = &ivf.Range{From: topK.since, To: topK.before}
	}
	f := m.getVectorFormat(q.Field)
	scored := map[*store.Entry]bool{}
	// Several results may belong to one record, so the limit grows until there are enough records.
	ivfQuery.Limit = store.RecallCandidates + 4*min(q.Limit, len(file.locations))
	for ; len(scored) < q.Limit; ivfQuery.Limit *= 2 {
		found := file.lists.Search(ivfQuery)
		for _, number := range found {
			p := file.locations[number]
			if row := m.getEntry(p); !scored[row] {
				scored[row] = true
				p.offset = 0
				topK.addHit(row.ID, f.computeMaxDot(q.Vector, m.getVector(q.Field, p)))
			}
		}
		if len(found) < ivfQuery.Limit {
			return
		}
	}
}
