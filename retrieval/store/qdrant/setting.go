package qdrant

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"example.com/culprit/retrieval/store"
)

// A setting has the storage and search parameters of a dense field. The zero value is that of an untuned field.
type setting struct {
	// Dimensions are those of the vectors that it was tuned on.
	Dimensions   int          `json:"dimensions"`
	Quantization quantization `json:"quantization"`
	Oversampling int          `json:"oversampling"`
	HNSWEf       int          `json:"hnsw_ef"`
}

// settings is keyed by field.
type settings map[string]setting

func (s setting) getHNSWEf() int { return cmp.Or(s.HNSWEf, 256) }

func (s setting) toSearchParams(limit int) *pb.SearchParams {
	params := &pb.SearchParams{HnswEf: new(uint64(max(limit, s.getHNSWEf())))}
	if s.Quantization != unquantized {
		// Rescore as many candidates as during tuning, regardless of limit.
		factor := float64(s.Oversampling*max(limit, store.RecallCandidates)) / float64(limit)
		params.Quantization = &pb.QuantizationSearchParams{Rescore: new(true), Oversampling: &factor}
	}
	return params
}

// A quantization is the number of bits per dimension that Qdrant keeps in memory. The
// original vectors are then on disk.
type quantization int

const (
	unquantized quantization = 0
	oneBit      quantization = 1
	twoBits     quantization = 2
	oneByte     quantization = 8
)

func (q quantization) String() string {
	return map[quantization]string{unquantized: "none", oneBit: "binary", twoBits: "two-bit", oneByte: "scalar"}[q]
}

func (q quantization) toConfig() *pb.QuantizationConfig {
	switch q {
	case oneBit:
		return pb.NewQuantizationBinary(&pb.BinaryQuantization{AlwaysRam: new(true)})
	case twoBits:
		return pb.NewQuantizationBinary(&pb.BinaryQuantization{
			AlwaysRam: new(true),
			Encoding:  pb.BinaryQuantizationEncoding_TwoBits.Enum(),
		})
	case oneByte:
		return pb.NewQuantizationScalar(&pb.ScalarQuantization{AlwaysRam: new(true), Type: pb.QuantizationType_Int8})
	default:
		return nil
	}
}

// toParamsDiff returns the update that applies the quantization to an existing collection.
func (q quantization) toParamsDiff() *pb.VectorParamsDiff {
	diff := &pb.VectorParamsDiff{QuantizationConfig: pb.NewQuantizationDiffDisabled(), OnDisk: new(q != unquantized)}
	if binary := q.toConfig().GetBinary(); binary != nil {
		diff.QuantizationConfig = pb.NewQuantizationDiffBinary(binary)
	} else if scalar := q.toConfig().GetScalar(); scalar != nil {
		diff.QuantizationConfig = pb.NewQuantizationDiffScalar(scalar)
	}
	return diff
}

func (q quantization) toVectorParams(dimensions int) *pb.VectorParams {
	// With one vector in the query, MaxSim is the score of the best chunk.
	params := &pb.VectorParams{
		Size:              uint64(dimensions),
		Distance:          pb.Distance_Dot,
		MultivectorConfig: &pb.MultiVectorConfig{Comparator: pb.MultiVectorComparator_MaxSim},
	}
	if q != unquantized {
		params.QuantizationConfig = q.toConfig()
		params.OnDisk = new(true)
	}
	return params
}

func (s *Store) readSettings(ctx context.Context) (settings, error) {
	all := settings{}
	points, err := s.server.Get(ctx, &pb.GetPoints{
		CollectionName: s.name,
		Ids:            []*pb.PointId{newSettingsPointID()},
		WithPayload:    pb.NewWithPayload(true),
	})
	if status.Code(err) == codes.NotFound {
		return all, nil
	} else if len(points) == 0 {
		return all, s.server.wrapError(err)
	}
	if err := json.Unmarshal([]byte(points[0].GetPayload()[settingsField].GetStringValue()), &all); err != nil {
		return nil, fmt.Errorf("%v: tuning of index %q is %w (%w); run culprit index --rebuild, which keeps "+
			"all documents",
			s.server, s.name, store.ErrCorrupt, err)
	}
	return all, nil
}

// getSetting returns a field's setting, which is cached at the first search.
func (s *Store) getSetting(ctx context.Context, field string) (_ setting, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.settings == nil {
		var all settings
		if all, err = s.readSettings(ctx); err == nil {
			s.settings = all
		}
	}
	return s.settings[field], err
}

func (s *Store) writeSettings(ctx context.Context, collection string, all settings) error {
	data, _ := json.Marshal(all) // numbers always encode
	return s.upsert(ctx, collection, newVectorlessPoint(newSettingsPointID(), settingsField, data))
}
