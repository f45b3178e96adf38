package qdranttest

import (
	"cmp"
	"context"
	"math"
	"slices"

	pb "github.com/qdrant/go-client/qdrant"
)

func (s pointsServer) QueryBatch(_ context.Context, req *pb.QueryBatchPoints) (*pb.QueryBatchResponse, error) {
	response := &pb.QueryBatchResponse{}
	for _, query := range req.GetQueryPoints() {
		c, found, err := s.filterPoints(req.GetCollectionName(), query.GetFilter())
		if err != nil {
			return nil, err
		}
		limit := int(cmp.Or(query.GetLimit(), defaultLimit))
		dense := query.GetQuery().GetNearest().GetMultiDense()
		score := newMaxSimScorer(dense, func(x float32) float32 { return x })
		if sparse := query.GetQuery().GetNearest().GetSparse(); sparse != nil {
			score = c.newSparseScorer(query.GetUsing(), sparse)
		}
		// Any binary quantization keeps signs alone, and a scalar one loses nothing.
		params := query.GetParams().GetQuantization()
		if c.isOptimized() && c.getVectorParams(query.GetUsing()).GetQuantizationConfig().GetBinary() != nil &&
			!params.GetIgnore() {
			signs := newMaxSimScorer(dense, func(x float32) float32 { return float32(math.Copysign(1, float64(x))) })
			candidates := signs.selectTop(found, query.GetUsing(), int(float64(limit)*max(1, params.GetOversampling())))
			found = nil
			for _, hit := range candidates {
				found = append(found, c.points[formatPointKey(hit.GetId())])
			}
		}
		response.Result = append(response.Result, &pb.BatchResult{
			Result: score.selectTop(found, query.GetUsing(), limit),
		})
	}
	return response, nil
}

func (s pointsServer) Query(ctx context.Context, req *pb.QueryPoints) (*pb.QueryResponse, error) {
	response, err := s.QueryBatch(ctx, &pb.QueryBatchPoints{
		CollectionName: req.GetCollectionName(),
		QueryPoints:    []*pb.QueryPoints{req},
	})
	if err != nil {
		return nil, err
	}
	return &pb.QueryResponse{Result: response.GetResult()[0].GetResult()}, nil
}

func getVector(point *pb.PointStruct, name string) *pb.Vector {
	return point.GetVectors().GetVectors().GetVectors()[name]
}

// A scorer reports a vector's score, and whether it is a hit at all.
type scorer func(*pb.Vector) (float32, bool)

func (score scorer) selectTop(points []*pb.PointStruct, name string, limit int) []*pb.ScoredPoint {
	var hits []*pb.ScoredPoint
	for _, point := range points {
		if value, ok := score(getVector(point, name)); ok {
			hits = append(hits, &pb.ScoredPoint{Id: point.GetId(), Score: value})
		}
	}
	slices.SortStableFunc(hits, func(a, b *pb.ScoredPoint) int { return cmp.Compare(b.GetScore(), a.GetScore()) })
	return hits[:min(len(hits), limit)]
}

func newMaxSimScorer(query *pb.MultiDenseVector, quantize func(float32) float32) scorer {
	return func(vector *pb.Vector) (total float32, ok bool) {
		for _, queryVector := range query.GetVectors() {
			best := float32(math.Inf(-1))
			for _, row := range vector.GetMultiDense().GetVectors() {
				var dot float32
				for i, value := range row.GetData() {
					dot += quantize(value) * quantize(queryVector.GetData()[i])
				}
				best = max(best, dot)
			}
			total += best
		}
		return total, vector != nil
	}
}

func (c *collection) newSparseScorer(name string, query *pb.SparseVector) scorer {
	documentFrequency := map[uint32]float64{}
	vectorCount := 0.0
	for _, point := range c.points {
		if vector := getVector(point, name); vector != nil {
			vectorCount++
			for _, index := range vector.GetSparse().GetIndices() {
				documentFrequency[index]++
			}
		}
	}
	weights := map[uint32]float32{}
	for i, index := range query.GetIndices() {
		weights[index] = query.GetValues()[i]
		if c.config.GetSparseVectorsConfig().GetMap()[name].GetModifier() == pb.Modifier_Idf {
			weights[index] *= float32(math.Log((vectorCount + 1) / (documentFrequency[index] + 0.5)))
		}
	}
	return func(vector *pb.Vector) (total float32, ok bool) {
		for i, index := range vector.GetSparse().GetIndices() {
			if weight, shared := weights[index]; shared {
				total += weight * vector.GetSparse().GetValues()[i]
				ok = true
			}
		}
		return total, ok
	}
}
