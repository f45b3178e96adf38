package qdrant

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	pb "github.com/qdrant/go-client/qdrant"

	"example.com/culprit/retrieval/store"
)

// Search implements [store.Store]. Results are not fused across fields; the index ranks them.
func (s *Store) Search(ctx context.Context, queries []store.Query) ([][]store.Hit, error) {
	request := &pb.QueryBatchPoints{CollectionName: s.name}
	// queryIndexes has the index in queries of each query that can have hits.
	var queryIndexes []int
	for i, query := range queries {
		if query.Limit > 0 && len(query.Terms)+len(query.Vector) > 0 {
			points, err := s.buildQuery(ctx, query)
			if err != nil {
				return nil, err
			}
			queryIndexes = append(queryIndexes, i)
			request.QueryPoints = append(request.QueryPoints, points)
		}
	}
	hits := make([][]store.Hit, len(queries))
	if len(queryIndexes) == 0 {
		return hits, nil
	}
	results, err := s.server.QueryBatch(ctx, request)
	if err != nil {
		return nil, s.server.wrapError(err)
	} else if len(results) != len(queryIndexes) {
		return nil, fmt.Errorf("%v returned %d results, expected %d", s.server, len(results), len(queryIndexes))
	}
	if err := s.cacheRecordIDs(ctx, results); err != nil {
		return nil, err
	}
	for i, result := range results {
		hits[queryIndexes[i]] = s.toHits(result)
	}
	return hits, nil
}

func (s *Store) buildQuery(ctx context.Context, query store.Query) (*pb.QueryPoints, error) {
	request := &pb.QueryPoints{
		CollectionName: s.name,
		Using:          &query.Field,
		Limit:          new(uint64(query.Limit)),
		Filter:         newDateFilter(query),
	}
	if len(query.Vector) == 0 {
		request.Query = pb.NewQuerySparse(splitTerms(query.Terms))
		return request, nil
	}
	setting, err := s.getSetting(ctx, query.Field)
	request.Query = pb.NewQueryMulti([][]float32{query.Vector})
	request.Params = setting.toSearchParams(query.Limit)
	return request, err
}

func newDateFilter(query store.Query) *pb.Filter {
	if query.Before.IsZero() && query.Since.IsZero() {
		return nil
	}
	// A point with no date is in no range.
	from := func(t time.Time) []*pb.Condition {
		if t.IsZero() {
			return nil
		}
		return []*pb.Condition{pb.NewRange(createdField, &pb.Range{Gte: new(float64(t.Unix()))})}
	}
	return &pb.Filter{Must: from(query.Since), MustNot: from(query.Before)}
}

// cacheRecordIDs fetches the record IDs of the points in results. Requesting them in the
// search would make the server read the whole payload of every hit in every field.
func (s *Store) cacheRecordIDs(ctx context.Context, results []*pb.BatchResult) error {
	unknown := map[string]*pb.PointId{}
	for _, result := range results {
		for _, point := range result.GetResult() {
			if _, known := s.recordIDs.Load(point.GetId().GetUuid()); !known {
				unknown[point.GetId().GetUuid()] = point.GetId()
			}
		}
	}
	points, err := s.retrievePoints(ctx, slices.Collect(maps.Values(unknown)), pb.NewWithPayloadInclude(idField), nil)
	for _, point := range points {
		s.recordIDs.Store(point.GetId().GetUuid(), toEntry(point).ID)
	}
	return err
}

// toHits omits points that were deleted since the search.
func (s *Store) toHits(result *pb.BatchResult) []store.Hit {
	var hits []store.Hit
	for _, point := range result.GetResult() {
		if id, known := s.recordIDs.Load(point.GetId().GetUuid()); known {
			hits = append(hits, store.Hit{ID: id.(string), Score: point.GetScore()})
		}
	}
	// Qdrant returns equal scores in arbitrary order.
	slices.SortFunc(hits, func(a, b store.Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.ID, b.ID))
	})
	return hits
}
