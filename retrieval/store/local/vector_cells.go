package local

import "example.com/culprit/retrieval/store"

func (m manifest) getVectorFormat(field string) vectorFormat {
	f := vectorFormat{dimensions: m.Dense[field]}
	if q, ok := m.Quantized[field]; ok {
		f.isInt4 = q.IsInt4
		f.codeBytes = q.Codebook.Bytes()
	}
	return f
}

// encodeVectors returns the column cell for a record's vectors.
func (m manifest) encodeVectors(field string, vectors [][]float32) []byte {
	f := m.getVectorFormat(field)
	cell := make([]byte, 0, len(vectors)*f.size())
	for _, vector := range vectors {
		cell = f.appendCoordinates(cell, vector)
		if q, ok := m.Quantized[field]; ok {
			// The code is computed from the stored coordinates, so that a copy gets the same code.
			cell = append(cell, q.Codebook.Encode(f.roundTrip(vector))...)
		}
	}
	return cell
}

// A vectorLocation is the position of a stored vector.
type vectorLocation struct {
	segmentIndex, row int32
	// offset is within the record's cell.
	offset int32
}

// listVectorLocations returns the locations of a field's live vectors.
func (m manifest) listVectorLocations(field string) []vectorLocation {
	var locations []vectorLocation
	size := m.getVectorFormat(field).size()
	for index, p := range m.Segments {
		cells := p.segment.dense[field]
		for rowIndex := range p.segment.rows {
			for offset := 0; offset < len(cells.at(rowIndex)) && !p.Deleted.contains(rowIndex); offset += size {
				locations = append(locations, vectorLocation{int32(index), int32(rowIndex), int32(offset)})
			}
		}
	}
	return locations
}

func (m manifest) getEntry(p vectorLocation) *store.Entry {
	return &m.Segments[p.segmentIndex].segment.rows[p.row]
}

func (m manifest) getVector(field string, p vectorLocation) []byte {
	return m.Segments[p.segmentIndex].segment.dense[field].at(int(p.row))[p.offset:]
}
