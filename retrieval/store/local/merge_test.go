package local_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/culprit/retrieval/store"
	"example.com/culprit/retrieval/store/local"
)

// No record has a majority weight, so a merge picks different default weights and leaves a term's rows unsorted.
func TestMergedSegmentsScoreAsOneWriteDoes(t *testing.T) {
	const terms = 12
	random := rand.New(rand.NewPCG(1, 1))
	records := make([]store.Record, 256)
	for i := range records {
		records[i] = store.Record{ID: fmt.Sprint(i), Sparse: map[string][]store.Term{}}
		for _, term := range random.Perm(terms)[:8] {
			weight := float32(1+random.IntN(4)) / store.WeightSteps
			records[i].Sparse["words"] = append(records[i].Sparse["words"],
				store.Term{ID: uint32(term) << 28, Weight: weight})
		}
	}
	var queries []store.Query
	for term := range uint32(terms) {
		queries = append(queries, store.Query{
			Field: "words",
			Terms: []store.Term{{ID: term << 28, Weight: 1}},
			Limit: len(records),
		})
	}
	search := func(batch int) [][]store.Hit {
		st := local.Memory()
		err := st.Rebuild(t.Context(), store.Schema{Sparse: []string{"words"}}, func(newState store.Store) (err error) {
			for batch := range slices.Chunk(records, batch) {
				if err = newState.Write(t.Context(), store.Change{Upsert: batch}); err != nil {
					break
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		hits, err := st.Search(t.Context(), queries)
		if err != nil {
			t.Fatal(err)
		}
		return hits
	}
	if diff := cmp.Diff(search(len(records)), search(16)); diff != "" {
		t.Errorf("(-expected +got):\n%s", diff)
	}
}
