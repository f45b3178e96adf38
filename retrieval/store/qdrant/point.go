package qdrant

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	pb "github.com/qdrant/go-client/qdrant"

	"example.com/culprit/retrieval/store"
)

// The fields of a point's payload. Stored indexes depend on them, and on pointID.
const (
	idField       = "id"
	sourceField   = "source"
	stampField    = "stamp"
	createdField  = "created"
	recordField   = "record"
	metadataField = "culprit"
	settingsField = "tuning"
)

// toPointID hashes a record's ID, since Qdrant takes only numbers and UUIDs.
func toPointID(id string) *pb.PointId {
	return pb.NewIDUUID(uuid.NewHash(sha256.New(), uuid.Nil, []byte(id), 8).String())
}

func toPointIDs(ids []string) []*pb.PointId {
	points := make([]*pb.PointId, len(ids))
	for i, id := range ids {
		points[i] = toPointID(id)
	}
	return points
}

// Two points have no vectors, so no search returns them. One holds the index's metadata,
// and the other its tuning.
func newMetadataPointID() *pb.PointId { return pb.NewIDNum(0) }
func newSettingsPointID() *pb.PointId { return pb.NewIDNum(1) }

func newRecordFilter() *pb.Filter {
	return &pb.Filter{MustNot: []*pb.Condition{pb.NewHasID(newMetadataPointID(), newSettingsPointID())}}
}

func newVectorlessPoint(id *pb.PointId, field string, value []byte) *pb.PointStruct {
	return &pb.PointStruct{
		Id:      id,
		Vectors: pb.NewVectorsMap(nil),
		Payload: map[string]*pb.Value{field: newStringValue(string(value))},
	}
}

// newStringValue replaces invalid UTF-8, which a file name may contain and protocol buffers reject.
func newStringValue(s string) *pb.Value { return pb.NewValueString(strings.ToValidUTF8(s, "\uFFFD")) }

func toPoint(record store.Record) *pb.PointStruct {
	payload := map[string]*pb.Value{
		idField:     newStringValue(record.ID),
		sourceField: newStringValue(record.Source),
		stampField:  newStringValue(record.Stamp),
		recordField: newStringValue(string(record.Payload)),
	}
	if !record.Created.IsZero() {
		payload[createdField] = pb.NewValueInt(record.Created.Unix())
	}
	vectors := map[string]*pb.Vector{}
	for field, terms := range record.Sparse {
		if len(terms) > 0 {
			vectors[field] = pb.NewVectorSparse(splitTerms(terms))
		}
	}
	for field, chunks := range record.Dense {
		if len(chunks) > 0 {
			vectors[field] = pb.NewVectorMulti(chunks)
		}
	}
	return &pb.PointStruct{Id: toPointID(record.ID), Payload: payload, Vectors: pb.NewVectorsMap(vectors)}
}

// splitTerms returns the IDs and weights of terms, sorted by ID so that the server need not sort them.
func splitTerms(terms []store.Term) (ids []uint32, weights []float32) {
	ids = make([]uint32, len(terms))
	weights = make([]float32, len(terms))
	sorted := slices.SortedFunc(slices.Values(terms), func(a, b store.Term) int { return cmp.Compare(a.ID, b.ID) })
	for i, term := range sorted {
		ids[i] = term.ID
		weights[i] = term.Weight
	}
	return ids, weights
}

func toEntry(point *pb.RetrievedPoint) store.Entry {
	payload := point.GetPayload()
	return store.Entry{
		ID:     payload[idField].GetStringValue(),
		Source: payload[sourceField].GetStringValue(),
		Stamp:  payload[stampField].GetStringValue(),
	}
}

func toRecord(point *pb.RetrievedPoint) store.Record {
	record := store.Record{Entry: toEntry(point), Payload: []byte(point.GetPayload()[recordField].GetStringValue())}
	if created := point.GetPayload()[createdField]; created != nil {
		record.Created = time.Unix(created.GetIntegerValue(), 0).UTC()
	}
	for field, vector := range point.GetVectors().GetVectors().GetVectors() {
		for _, chunk := range vector.GetMultiDense().GetVectors() {
			if record.Dense == nil {
				record.Dense = map[string][][]float32{}
			}
			record.Dense[field] = append(record.Dense[field], chunk.GetData())
		}
	}
	return record
}
