package qdrant

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	pb "github.com/qdrant/go-client/qdrant"

	"example.com/culprit/retrieval/store"
)

// defaultMinTunedPoints is the number of points below which a field is not tuned.
const defaultMinTunedPoints = 5000

// benchmarkQueryCount is the number of stored vectors that are used as queries.
const benchmarkQueryCount = 100

// ListDenseFields implements [store.Tuner].
func (s *Store) ListDenseFields(ctx context.Context) ([]string, error) {
	info, err := s.server.GetCollectionInfo(ctx, s.name)
	paramsByField := info.GetConfig().GetParams().GetVectorsConfig().GetParamsMap().GetMap()
	return slices.Sorted(maps.Keys(paramsByField)), s.server.wrapError(err)
}

// Tune implements [store.Tuner]. It minimizes memory first, and then hnsw_ef. Settings are
// tested on a copy of the field, so that searches never use one with insufficient recall.
func (s *Store) Tune(
	ctx context.Context, field string, recall float64, onTrial func(store.Trial),
) (*store.Trial, error) {
	t := &tuner{Store: s, field: field, targetRecall: recall, onTrial: onTrial}
	all, err := s.readSettings(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := t.chooseSetting(ctx, all[field])
	if err != nil || chosen == nil {
		return nil, s.server.wrapError(err)
	}
	if err := s.checkCurrent(ctx, s.getCollection()); err != nil {
		return nil, err
	}
	all[field] = t.best
	return chosen, s.server.wrapError(t.applySettings(ctx, all))
}

type tuner struct {
	*Store
	field        string
	targetRecall float64
	onTrial      func(store.Trial)

	// The first vector of each of queryPoints is a query. A hit is relevant if its score
	// reaches the query's threshold, the score of the exact tenth result.
	queryPoints     []*pb.RetrievedPoint
	scoreThresholds []float32

	best       setting
	bestRecall float64
}

func (t *tuner) chooseSetting(ctx context.Context, current setting) (*store.Trial, error) {
	count, err := t.server.Count(ctx, &pb.CountPoints{
		CollectionName: t.getCollection(),
		Filter:         t.newFieldFilter(),
		Exact:          new(true),
	})
	if err != nil || count < t.minTunedPoints {
		return nil, err
	}
	if err := t.prepareBenchmark(ctx); err != nil {
		return nil, err
	}
	recall, err := t.measureRecall(ctx, t.getCollection(), current)
	if err != nil {
		return nil, err
	}
	before := t.describeTrial(current, recall)
	before.Setting[0].Value = "now " + before.Setting[0].Value
	t.onTrial(*before)
	for _, q := range []quantization{oneBit, twoBits, oneByte, unquantized} {
		if t.bestRecall < t.targetRecall {
			if err := t.tryQuantization(ctx, q); err != nil {
				return nil, err
			}
		}
	}
	return t.describeTrial(t.best, t.bestRecall), nil
}

func (t *tuner) newFieldFilter() *pb.Filter {
	return &pb.Filter{Must: []*pb.Condition{pb.NewHasVector(t.field)}}
}

// scrollVectors returns a page of the field's vectors. IDs are hashes, so any page is a random sample.
func (t *tuner) scrollVectors(
	ctx context.Context, from *pb.PointId, limit uint32,
) ([]*pb.RetrievedPoint, *pb.PointId, error) {
	return t.server.ScrollAndOffset(ctx, &pb.ScrollPoints{
		CollectionName: t.getCollection(), Filter: t.newFieldFilter(), Offset: from, Limit: &limit,
		WithPayload: pb.NewWithPayload(false), WithVectors: pb.NewWithVectorsInclude(t.field),
	})
}

func (t *tuner) getVectors(point *pb.RetrievedPoint) [][]float32 {
	return toRecord(point).Dense[t.field]
}

func (t *tuner) dimensions() int { return len(t.getVectors(t.queryPoints[0])[0]) }

func (t *tuner) prepareBenchmark(ctx context.Context) (err error) {
	if t.queryPoints, _, err = t.scrollVectors(ctx, nil, benchmarkQueryCount); err != nil {
		return err
	}
	exact := &pb.SearchParams{Exact: new(true), Quantization: &pb.QuantizationSearchParams{Ignore: new(true)}}
	exactScores, err := t.runQueries(ctx, t.getCollection(), store.RecallTopK, exact)
	for _, scores := range exactScores {
		// Summation order affects rounding.
		const tolerance = 1e-5
		t.scoreThresholds = append(t.scoreThresholds, slices.Min(append(scores, 1))-tolerance)
	}
	return err
}

// runQueries returns the scores of each query's hits, excluding its own point.
func (t *tuner) runQueries(
	ctx context.Context, collection string, limit int, params *pb.SearchParams,
) ([][]float32, error) {
	scores := make([][]float32, len(t.queryPoints))
	for i, point := range t.queryPoints {
		hits, err := t.server.Query(ctx, &pb.QueryPoints{
			CollectionName: collection, Using: &t.field, Query: pb.NewQueryMulti(t.getVectors(point)[:1]),
			Limit:  new(uint64(limit)),
			Params: params, Filter: &pb.Filter{MustNot: []*pb.Condition{pb.NewHasID(point.GetId())}},
		})
		if err != nil {
			return nil, err
		}
		for _, hit := range hits {
			scores[i] = append(scores[i], hit.GetScore())
		}
	}
	return scores, nil
}

func (t *tuner) measureRecall(ctx context.Context, collection string, s setting) (recall float64, err error) {
	found, err := t.runQueries(ctx, collection, store.RecallCandidates, s.toSearchParams(store.RecallCandidates))
	relevantCount := 0
	for i, scores := range found {
		relevant := slices.DeleteFunc(scores, func(score float32) bool { return score < t.scoreThresholds[i] })
		relevantCount += min(store.RecallTopK, len(relevant))
	}
	return float64(relevantCount) / float64(store.RecallTopK*len(t.queryPoints)), err
}

// tryQuantization searches a quantized copy with increasing hnsw_ef and oversampling,
// until it reaches the target recall.
func (t *tuner) tryQuantization(ctx context.Context, q quantization) error {
	name := t.newCollectionName()
	defer t.deleteUnusedCollections(ctx, name)
	if err := t.copyField(ctx, name, q); err != nil {
		return err
	}
	for _, ef := range []int{128, 256, 512, 1024} {
		// Qdrant raises hnsw_ef to at least the number of rescored candidates.
		maxOversampling := ef / store.RecallCandidates
		if q == unquantized {
			maxOversampling = 1
		}
		for oversampling := 1; oversampling <= maxOversampling; oversampling *= 2 {
			s := setting{Dimensions: t.dimensions(), Quantization: q, Oversampling: oversampling, HNSWEf: ef}
			recall, err := t.measureRecall(ctx, name, s)
			if err != nil {
				return err
			}
			t.onTrial(*t.describeTrial(s, recall))
			if recall > t.bestRecall {
				t.best = s
				t.bestRecall = recall
			}
			if recall >= t.targetRecall {
				return nil
			}
		}
	}
	return nil
}

// copyField copies the field's vectors to a new collection with a single HNSW graph, which
// is the worst case for recall.
func (t *tuner) copyField(ctx context.Context, name string, q quantization) error {
	err := t.server.CreateCollection(ctx, &pb.CreateCollection{
		CollectionName: name, ShardNumber: new(uint32(1)), ReplicationFactor: new(uint32(1)),
		Timeout:       new(consensusTimeoutSeconds),
		VectorsConfig: pb.NewVectorsConfigMap(map[string]*pb.VectorParams{t.field: q.toVectorParams(t.dimensions())}),
		HnswConfig:    &pb.HnswConfigDiff{FullScanThreshold: new(uint64(10))},
		OptimizersConfig: &pb.OptimizersConfigDiff{
			DefaultSegmentNumber: new(uint64(1)),
			IndexingThreshold:    new(uint64(0)),
		},
	})
	if err != nil {
		return err
	}
	var copied uint64
	for from, more := (*pb.PointId)(nil), true; more; more = from != nil {
		var page []*pb.RetrievedPoint
		if page, from, err = t.scrollVectors(ctx, from, maxPagePoints/4); err != nil {
			return err
		}
		points := make([]*pb.PointStruct, len(page))
		for i, point := range page {
			vectors := map[string]*pb.Vector{t.field: pb.NewVectorMulti(t.getVectors(point))}
			points[i] = &pb.PointStruct{Id: point.GetId(), Vectors: pb.NewVectorsMap(vectors)}
		}
		if err := t.upsert(ctx, name, points...); err != nil {
			return err
		}
		copied += uint64(len(points))
	}
	// The graph is built once, now that all the points are there.
	err = t.server.UpdateCollection(ctx, &pb.UpdateCollection{
		CollectionName: name, Timeout: new(consensusTimeoutSeconds),
		OptimizersConfig: &pb.OptimizersConfigDiff{IndexingThreshold: new(uint64(1))},
	})
	if err != nil {
		return err
	}
	return t.waitForIndexing(ctx, name, copied)
}

// waitForIndexing waits until a collection is indexed. Until then searches are exact, and
// every setting has full recall.
func (t *tuner) waitForIndexing(ctx context.Context, name string, points uint64) error {
	const indexingTimeout = time.Hour
	for start := time.Now(); time.Since(start) < indexingTimeout; {
		info, err := t.server.GetCollectionInfo(ctx, name)
		switch {
		case err != nil:
			return err
		case info.GetStatus() == pb.CollectionStatus_Red:
			return fmt.Errorf("indexing a copy of the vectors failed: %s", info.GetOptimizerStatus().GetError())
		case info.GetStatus() == pb.CollectionStatus_Green && info.GetIndexedVectorsCount() >= points:
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(time.Since(start)+10*time.Millisecond, time.Second)):
		}
	}
	return fmt.Errorf("collection %q was not indexed within %v", name, indexingTimeout)
}

func (t *tuner) applySettings(ctx context.Context, all settings) error {
	collection := t.getCollection()
	// The search settings go first, since they are harmless without the quantization.
	if err := t.writeSettings(ctx, collection, all); err != nil {
		return err
	}
	t.mu.Lock()
	t.settings = all
	t.mu.Unlock()
	diffs := map[string]*pb.VectorParamsDiff{t.field: t.best.Quantization.toParamsDiff()}
	return t.server.UpdateCollection(ctx, &pb.UpdateCollection{
		CollectionName: collection,
		Timeout:        new(consensusTimeoutSeconds),
		VectorsConfig:  pb.NewVectorsConfigDiffMap(diffs),
	})
}

func (t *tuner) describeTrial(s setting, recall float64) *store.Trial {
	return &store.Trial{Recall: recall, Setting: []store.Parameter{
		{Name: "quantization", Value: s.Quantization.String()},
		{Name: "bytes per vector", Value: strconv.Itoa(t.dimensions() * cmp.Or(int(s.Quantization), 32) / 8)},
		{Name: "oversampling", Value: strconv.Itoa(max(s.Oversampling, 1))},
		{Name: "hnsw_ef", Value: strconv.Itoa(s.getHNSWEf())},
	}}
}
