package qdranttest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"
	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// defaultLimit is the number of points that Qdrant returns if the request has no limit.
const defaultLimit = 10

type pointsServer struct {
	pb.UnimplementedPointsServer
	*database
}

// formatPointKey orders IDs as Qdrant does, numbers first.
func formatPointKey(id *pb.PointId) string {
	if id.GetUuid() != "" {
		return "u" + id.GetUuid()
	}
	return fmt.Sprintf("n%020d", id.GetNum())
}

// applyWrite applies a change only if wait is set, because otherwise Qdrant may not have applied it yet.
func (s pointsServer) applyWrite(
	name string, wait bool, apply func(*collection) error,
) (*pb.PointsOperationResponse, error) {
	c, err := s.findCollection(name)
	if err != nil || !wait {
		return &pb.PointsOperationResponse{Result: &pb.UpdateResult{Status: pb.UpdateStatus_Acknowledged}}, err
	}
	return &pb.PointsOperationResponse{Result: &pb.UpdateResult{Status: pb.UpdateStatus_Completed}}, apply(c)
}

func (s pointsServer) CreateFieldIndex(
	_ context.Context, req *pb.CreateFieldIndexCollection,
) (*pb.PointsOperationResponse, error) {
	return s.applyWrite(req.GetCollectionName(), req.GetWait(), func(c *collection) error {
		c.indexedFields = append(c.indexedFields, req.GetFieldName())
		return nil
	})
}

func (s pointsServer) Upsert(_ context.Context, req *pb.UpsertPoints) (*pb.PointsOperationResponse, error) {
	return s.applyWrite(req.GetCollectionName(), req.GetWait(), func(c *collection) error {
		for _, point := range req.GetPoints() {
			if !c.isValidPoint(point) {
				return status.Errorf(codes.InvalidArgument, "point %v has an invalid ID or vector", point.GetId())
			}
			c.points[formatPointKey(point.GetId())] = point
		}
		return nil
	})
}

func (c *collection) isValidPoint(point *pb.PointStruct) bool {
	for name, vector := range point.GetVectors().GetVectors().GetVectors() {
		if indices := vector.GetSparse().GetIndices(); c.config.GetSparseVectorsConfig().GetMap()[name] != nil {
			if len(slices.Compact(slices.Sorted(slices.Values(indices)))) != len(indices) {
				return false
			}
			continue
		}
		size := c.getVectorParams(name).GetSize()
		rows := vector.GetMultiDense().GetVectors()
		hasWrongSize := func(row *pb.DenseVector) bool { return len(row.GetData()) != int(size) }
		if len(rows) == 0 || slices.ContainsFunc(rows, hasWrongSize) {
			return false
		}
	}
	return point.GetVectors() != nil && (point.GetId().GetUuid() == "" || uuid.Validate(point.GetId().GetUuid()) == nil)
}

func (s pointsServer) Delete(_ context.Context, req *pb.DeletePoints) (*pb.PointsOperationResponse, error) {
	return s.applyWrite(req.GetCollectionName(), req.GetWait(), func(c *collection) error {
		for _, id := range req.GetPoints().GetPoints().GetIds() {
			delete(c.points, formatPointKey(id))
		}
		return nil
	})
}

func (s pointsServer) Get(_ context.Context, req *pb.GetPoints) (*pb.GetResponse, error) {
	c, err := s.findCollection(req.GetCollectionName())
	if err != nil {
		return nil, err
	}
	response := &pb.GetResponse{}
	for _, id := range req.GetIds() {
		if point := c.points[formatPointKey(id)]; point != nil {
			response.Result = append(response.Result,
				toRetrievedPoint(point, req.GetWithPayload(), req.GetWithVectors()))
		}
	}
	return response, nil
}

func toRetrievedPoint(
	point *pb.PointStruct, payload *pb.WithPayloadSelector, vectors *pb.WithVectorsSelector,
) *pb.RetrievedPoint {
	fields := maps.Clone(point.GetPayload())
	maps.DeleteFunc(fields, func(field string, _ *pb.Value) bool {
		return !payload.GetEnable() && !slices.Contains(payload.GetInclude().GetFields(), field)
	})
	named := &pb.NamedVectorsOutput{Vectors: map[string]*pb.VectorOutput{}}
	for _, name := range vectors.GetInclude().GetNames() {
		if rows := point.GetVectors().GetVectors().GetVectors()[name].GetMultiDense(); rows != nil {
			named.Vectors[name] = &pb.VectorOutput{Vector: &pb.VectorOutput_MultiDense{MultiDense: rows}}
		}
	}
	return &pb.RetrievedPoint{
		Id:      point.GetId(),
		Payload: fields,
		Vectors: &pb.VectorsOutput{VectorsOptions: &pb.VectorsOutput_Vectors{Vectors: named}},
	}
}

func (s pointsServer) Count(_ context.Context, req *pb.CountPoints) (*pb.CountResponse, error) {
	_, found, err := s.filterPoints(req.GetCollectionName(), req.GetFilter())
	return &pb.CountResponse{Result: &pb.CountResult{Count: uint64(len(found))}}, err
}

func (s pointsServer) Scroll(_ context.Context, req *pb.ScrollPoints) (*pb.ScrollResponse, error) {
	_, found, err := s.filterPoints(req.GetCollectionName(), req.GetFilter())
	response := &pb.ScrollResponse{}
	for _, point := range found {
		if len(response.Result) == int(cmp.Or(req.GetLimit(), defaultLimit)) {
			response.NextPageOffset = point.GetId()
			break
		}
		if formatPointKey(point.GetId()) >= formatPointKey(req.GetOffset()) {
			response.Result = append(response.Result,
				toRetrievedPoint(point, req.GetWithPayload(), req.GetWithVectors()))
		}
	}
	return response, err
}

// filterPoints returns the points that pass, in order. As in strict mode, a field needs an index.
func (s pointsServer) filterPoints(name string, filter *pb.Filter) (*collection, []*pb.PointStruct, error) {
	c, err := s.findCollection(name)
	if err != nil {
		return nil, nil, err
	}
	for _, condition := range slices.Concat(filter.GetMust(), filter.GetMustNot()) {
		if field := condition.GetField(); field != nil && !slices.Contains(c.indexedFields, field.GetKey()) {
			return nil, nil, status.Errorf(codes.InvalidArgument, "Index required but not found for %q", field.GetKey())
		}
	}
	var found []*pb.PointStruct
	for _, id := range slices.Sorted(maps.Keys(c.points)) {
		matches := func(condition *pb.Condition) bool { return matchesCondition(c.points[id], condition) }
		fails := func(condition *pb.Condition) bool { return !matches(condition) }
		if !slices.ContainsFunc(filter.GetMust(), fails) && !slices.ContainsFunc(filter.GetMustNot(), matches) {
			found = append(found, c.points[id])
		}
	}
	return c, found, nil
}

func matchesCondition(point *pb.PointStruct, condition *pb.Condition) bool {
	if field := condition.GetField(); field != nil {
		value := point.GetPayload()[field.GetKey()]
		return value != nil && float64(value.GetIntegerValue()) >= field.GetRange().GetGte()
	}
	if hasVector := condition.GetHasVector(); hasVector != nil {
		return getVector(point, hasVector.GetHasVector()) != nil
	}
	return slices.ContainsFunc(condition.GetHasId().GetHasId(), func(id *pb.PointId) bool {
		return formatPointKey(id) == formatPointKey(point.GetId())
	})
}
