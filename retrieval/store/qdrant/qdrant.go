// Package qdrant stores an index in Qdrant. The index's name is an alias, so that a
// rebuild can fill a new collection and then switch to it atomically.
package qdrant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"example.com/culprit/retrieval/store"
)

const (
	// maxUpsertBytes and maxPagePoints limit the size of one request or response.
	maxUpsertBytes = 4 << 20
	maxPagePoints  = 1000
)

// Options holds the credentials, and the cluster layout of a new collection.
type Options struct {
	APIKey string
	// Shards and Replicas keep their previous values if 0. A new index has one shard, and
	// the server's default number of replicas.
	Shards, Replicas uint32
}

// A Store is an index in Qdrant.
type Store struct {
	server  *server
	options Options
	// name is the alias. Reads use it, so that they follow a rebuild.
	name string
	// minTunedPoints is the number of points below which Tune changes nothing.
	minTunedPoints uint64

	mu sync.Mutex
	// collection is the alias's target when the store was opened or last rebuilt. Writes
	// use it, so that they fail after another writer's rebuild.
	collection string
	// settings are nil until they are read.
	settings settings
	// recordIDs caches the record ID of each point that a search returned, by UUID.
	recordIDs sync.Map
}

var (
	_ store.Store = (*Store)(nil)
	_ store.Tuner = (*Store)(nil)
)

// Open connects to the index at a URL such as qdrant://host:6334/name.
func Open(ctx context.Context, indexURL string, options Options) (*Store, error) {
	server, name, err := connect(indexURL, options.APIKey)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	s := &Store{server: server, options: options, name: name, minTunedPoints: defaultMinTunedPoints}
	if s.collection, err = s.resolveAlias(ctx); err != nil {
		server.Close()
		return nil, err
	}
	return s, nil
}

// resolveAlias returns the collection that s.name is an alias of, or s.name if it is not an alias.
func (s *Store) resolveAlias(ctx context.Context) (string, error) {
	aliases, err := s.server.ListAliases(ctx)
	for _, alias := range aliases {
		if alias.GetAliasName() == s.name {
			return alias.GetCollectionName(), nil
		}
	}
	return s.name, s.server.wrapError(err)
}

func (s *Store) getCollection() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.collection
}

// Close ends the connection.
func (s *Store) Close() error { return s.server.Close() }

// Metadata implements [store.Store].
func (s *Store) Metadata(ctx context.Context) ([]byte, error) {
	points, err := s.server.Get(ctx, &pb.GetPoints{
		CollectionName: s.name,
		Ids:            []*pb.PointId{newMetadataPointID()},
		WithPayload:    pb.NewWithPayload(true),
	})
	if status.Code(err) == codes.NotFound {
		return nil, nil
	} else if err != nil {
		return nil, s.server.wrapError(err)
	}
	if len(points) == 0 || points[0].GetPayload()[metadataField] == nil {
		if strings.HasPrefix(s.getCollection(), s.name+nameInfix) {
			return nil, fmt.Errorf("%v: index %q is %w (its metadata point is missing); "+
				"run culprit index to repair it, which keeps all readable documents", s.server, s.name, store.ErrCorrupt)
		}
		return nil, fmt.Errorf("%v has a collection %q that is not a culprit index: choose another name",
			s.server, s.name)
	}
	return []byte(points[0].GetPayload()[metadataField].GetStringValue()), nil
}

// Count implements [store.Store].
func (s *Store) Count(ctx context.Context) (int, error) {
	count, err := s.server.Count(ctx, &pb.CountPoints{
		CollectionName: s.name,
		Filter:         newRecordFilter(),
		Exact:          new(true),
	})
	return int(count), s.server.wrapError(err)
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context) ([]store.Entry, error) {
	var entries []store.Entry
	request := &pb.ScrollPoints{
		CollectionName: s.name,
		Filter:         newRecordFilter(),
		Limit:          new(uint32(maxPagePoints)),
		WithPayload:    pb.NewWithPayloadInclude(idField, sourceField, stampField),
	}
	for {
		points, next, err := s.server.ScrollAndOffset(ctx, request)
		if err != nil {
			return nil, s.server.wrapError(err)
		}
		for _, point := range points {
			entries = append(entries, toEntry(point))
		}
		request.Offset = next
		if next == nil {
			return entries, nil
		}
	}
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, ids []string) ([]store.Record, error) {
	// Sparse vectors are most of a point's size, so only the dense ones are requested.
	dense, err := s.ListDenseFields(ctx)
	if err != nil {
		return nil, err
	}
	vectors := pb.NewWithVectors(false)
	if len(dense) > 0 {
		vectors = pb.NewWithVectorsInclude(dense...)
	}
	points, err := s.retrievePoints(ctx, toPointIDs(ids), pb.NewWithPayload(true), vectors)
	records := make([]store.Record, len(points))
	for i, point := range points {
		records[i] = toRecord(point)
	}
	return records, err
}

func (s *Store) retrievePoints(
	ctx context.Context, ids []*pb.PointId, payload *pb.WithPayloadSelector, vectors *pb.WithVectorsSelector,
) ([]*pb.RetrievedPoint, error) {
	var all []*pb.RetrievedPoint
	for page := range slices.Chunk(ids, maxPagePoints) {
		points, err := s.server.Get(ctx, &pb.GetPoints{
			CollectionName: s.name,
			Ids:            page,
			WithPayload:    payload,
			WithVectors:    vectors,
		})
		if err != nil {
			return nil, s.server.wrapError(err)
		}
		all = append(all, points...)
	}
	return all, nil
}

var errReplaced = errors.New("another writer rebuilt the index concurrently; run the command again")

// Write implements [store.Store].
func (s *Store) Write(ctx context.Context, change store.Change) error {
	err := s.write(ctx, s.getCollection(), change)
	if status.Code(err) == codes.NotFound {
		err = errReplaced
	}
	return s.server.wrapError(err)
}

func (s *Store) write(ctx context.Context, collection string, change store.Change) error {
	for ids := range slices.Chunk(toPointIDs(change.Delete), maxPagePoints) {
		request := &pb.DeletePoints{
			CollectionName: collection,
			Points:         pb.NewPointsSelectorIDs(ids),
			Wait:           new(true),
			Ordering:       newWriteOrdering(),
		}
		if err := checkCompleted(s.server.Delete(ctx, request)); err != nil {
			return err
		}
	}
	var points []*pb.PointStruct
	size := 0
	for i, record := range change.Upsert {
		point := toPoint(record)
		points = append(points, point)
		size += proto.Size(point)
		if size >= maxUpsertBytes || len(points) == maxPagePoints || i == len(change.Upsert)-1 {
			if err := s.upsert(ctx, collection, points...); err != nil {
				return err
			}
			points = nil
			size = 0
		}
	}
	if change.Metadata == nil {
		return nil
	}
	return s.upsert(ctx, collection, newVectorlessPoint(newMetadataPointID(), metadataField, change.Metadata))
}

func (s *Store) upsert(ctx context.Context, collection string, points ...*pb.PointStruct) error {
	return checkCompleted(s.server.Upsert(ctx, &pb.UpsertPoints{
		CollectionName: collection,
		Points:         points,
		Wait:           new(true),
		Ordering:       newWriteOrdering(),
	}))
}

// newWriteOrdering has one replica order the writes. Otherwise concurrent writers could
// leave replicas inconsistent.
func newWriteOrdering() *pb.WriteOrdering {
	return &pb.WriteOrdering{Type: pb.WriteOrderingType_Medium}
}

// checkCompleted fails unless a write was applied. The server reports a wait timeout in
// the result, not as an error.
func checkCompleted(result *pb.UpdateResult, err error) error {
	if err == nil && result.GetStatus() != pb.UpdateStatus_Completed {
		return fmt.Errorf("write has status %v, expected Completed", result.GetStatus())
	}
	return err
}
