package local

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"example.com/culprit/retrieval/internal/ivf"
	"example.com/culprit/retrieval/store"
)

// A tuning is the result of Tune for a dense field. It persists when the vectors are replaced.
type tuning struct {
	Recall float64 `json:"recall"`
	// Setting is zero if the field was too small.
	ivf.Setting
}

// getTuningsFor returns the tunings that a rebuild with schema keeps. If the dimensions
// change, only the target recall is kept.
func (m manifest) getTuningsFor(schema store.Schema) map[string]tuning {
	tuned := maps.Clone(m.Tuned)
	for field, t := range tuned {
		if schema.Dense[field] != m.Dense[field] {
			tuned[field] = tuning{Recall: t.Recall}
		}
	}
	return tuned
}

// ListDenseFields implements [store.Tuner].
func (s *Store) ListDenseFields(context.Context) ([]string, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Sorted(maps.Keys(s.state.Dense)), nil
}

// Tune implements [store.Tuner]. It also merges the segments.
func (s *Store) Tune(
	ctx context.Context, field string, recall float64, onTrial func(store.Trial),
) (*store.Trial, error) {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	if _, ok := s.state.Dense[field]; !ok {
		return nil, fmt.Errorf("store has no dense field %q", field)
	}
	next, chosen, err := s.quantize(ctx, field, ivf.Goal{
		Recall:   recall,
		Clusters: ivf.SuggestClusterCounts(len(s.state.listVectorLocations(field))),
		OnTrial:  func(t ivf.Trial) { onTrial(*describeTrial(t)) },
	})
	if err != nil {
		return nil, err
	}
	next.Tuned = map[string]tuning{}
	maps.Copy(next.Tuned, s.state.Tuned)
	next.Tuned[field] = tuning{recall, chosen.Setting}
	if err := s.commitState(next); err != nil || chosen.Clusters == 0 {
		return nil, err
	}
	return describeTrial(chosen), nil
}

func describeTrial(t ivf.Trial) *store.Trial {
	return &store.Trial{Recall: t.Recall, Setting: []store.Parameter{
		{Name: "clusters", Value: strconv.Itoa(t.Clusters)},
		{Name: "bytes per vector", Value: strconv.Itoa(t.Bytes)},
		{Name: "probes", Value: strconv.Itoa(t.Probes)},
		{Name: "kB stored", Value: strconv.Itoa(t.StoredBytes / 1000)},
		{Name: "kB read", Value: strconv.Itoa(t.ReadBytes / 1000)},
	}}
}
