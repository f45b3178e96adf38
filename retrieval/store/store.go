// Package store defines the interface between an index and its database.
//
// A store keeps one record for each document and searches named index fields. It does not
// process text: package retrieval computes terms, weights and features, so that every
// store ranks identically.
package store

import (
	"context"
	"math"
	"time"
)

// A Store holds the records of one index. It is safe for concurrent use.
//
// A store is empty until its first Rebuild. Until then Metadata returns nil, and only
// Rebuild and Close may be called.
type Store interface {
	// Metadata returns the bytes that were last written as [Change.Metadata]. With an
	// error that matches [ErrCorrupt], it also returns them if they are intact.
	Metadata(ctx context.Context) ([]byte, error)
	// Count returns the number of records.
	Count(ctx context.Context) (int, error)
	// List returns the entry of every record, in any order.
	List(ctx context.Context) ([]Entry, error)
	// Get returns the existing records with the given IDs, in any order, without their
	// sparse vectors. Dense vectors may have lost precision.
	Get(ctx context.Context, ids []string) ([]Record, error)
	// Search returns the hits of each query, best first.
	Search(ctx context.Context, queries []Query) ([][]Hit, error)
	// Write applies a change, which is visible and durable on return. If it is
	// interrupted, each record is old or new, and Metadata is new only if all are.
	Write(ctx context.Context, change Change) error
	// Rebuild calls fill with a new store that has the given schema, and then atomically
	// replaces this store's content with it. The old content is readable until then, also
	// by fill, and is kept if fill fails.
	Rebuild(ctx context.Context, schema Schema, fill func(Store) error) error
	Close() error
}

// A Schema lists the searchable fields of a store.
type Schema struct {
	Sparse []string
	// Dense maps each dense field to the number of dimensions of its vectors.
	Dense map[string]int
}

// An Entry identifies a record and its version.
type Entry struct {
	ID     string
	Source string
	// Stamp is the version that the index uses to detect changes.
	Stamp string
}

// A Record is a document with its derived data. Any field's vectors may be missing.
type Record struct {
	Entry
	// Created has a precision of one second, and is zero for an undated record.
	Created time.Time
	// Payload is valid UTF-8 that the store returns unchanged.
	Payload []byte
	// Sparse holds distinct terms for each field, with weights in (0, 1] that
	// are multiples of 1/[WeightSteps].
	Sparse map[string][]Term
	// Dense holds for each field a unit vector for each chunk, in order.
	Dense map[string][][]float32
}

// WeightSteps is the number of quantization levels of a stored term's weight.
const WeightSteps = 255

// A Term is one dimension of a sparse vector.
type Term struct {
	ID     uint32
	Weight float32
}

// A Change is a set of writes. No ID appears in it twice.
type Change struct {
	// Upsert replaces whole records.
	Upsert []Record
	// Delete may name records that do not exist.
	Delete []string
	// Metadata, if not nil, replaces the index's metadata: its format version, embedder
	// and source cursors. It is valid UTF-8.
	Metadata []byte
}

// A Query searches one field.
//
// In a sparse field, a record's score is the sum over the shared terms of both weights
// times [IDF]. In a dense field, it is the maximum dot product of Vector with the record's
// vectors.
type Query struct {
	Field string
	// Terms are distinct. A sparse query with none has no hits.
	Terms  []Term
	Vector []float32
	// Before, if not zero, excludes records created in that second or later. It applies
	// before Limit, and does not exclude undated records.
	Before time.Time
	// Since, if not zero, excludes undated records and those created before that second.
	// It applies before Limit.
	Since time.Time
	Limit int
}

// A Hit is a record that a query found.
type Hit struct {
	ID    string
	Score float32
}

// IDF returns the weight of a term that occurs in documentFrequency of a field's
// recordCount records, regardless of their dates. It is the formula of Qdrant's IDF
// modifier.
func IDF(documentFrequency, recordCount int) float32 {
	return float32(math.Log(1 + (float64(recordCount-documentFrequency)+0.5)/(float64(documentFrequency)+0.5)))
}
