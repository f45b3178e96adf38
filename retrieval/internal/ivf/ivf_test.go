package ivf

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/culprit/retrieval/internal/topk"
	"example.com/culprit/retrieval/store/storetest"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAssemblyMatchesPortableKernels(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := range 253 {
		v := make([]float32, size)
		panel := make([]float32, size*panelRows)
		for i := range panel {
			v[i/panelRows] = random.Float32() - 0.5
			panel[i] = random.Float32() - 0.5
		}
		var got, expected [panelRows]float32
		computeDots(&got, panel, v)
		computeDotsPortable(&expected, panel, v)
		if diff := cmp.Diff(expected, got, cmpopts.EquateApprox(0, 1e-5)); diff != "" {
			t.Fatalf("%d dimensions (-expected +got):\n%s", size, diff)
		}

		block := make([]byte, (size+1)*blockRows)
		fast := scanState{
			base:   random.Float32(),
			offset: -63 * float32(size),
			step:   0.5 + random.Float32()/99,
			table:  make([]byte, len(block)),
		}
		for i := range block {
			// Odd sizes have entries so high that a sum would overflow if it could.
			block[i] = byte(random.Uint32())
			fast.table[i] = byte(random.IntN(128) | size%2*126)
		}
		var headers [blockRows]header
		for i := range headers {
			headers[i] = header(random.Uint32())
		}
		slow := fast
		a, b := scoreBlock(&fast, block, &headers), scoreBlockPortable(&slow, block, &headers)
		if a != b || fast.scores != slow.scores {
			t.Fatalf("%d bytes: got %b %v, expected %b %v", size+1, a, fast.scores, b, slow.scores)
		}
	}
}

func wrapVectors(rows [][]float32) Vectors {
	return Vectors{Len: len(rows), Dimensions: len(rows[0]), Read: func(i int, into []float32) { copy(into, rows[i]) }}
}

func newGoal(recall float64, clusters ...int) Goal {
	return Goal{
		Recall:         recall,
		Clusters:       clusters,
		IsSameDocument: func(a, b int) bool { return a == b },
		OnTrial:        func(Trial) {},
	}
}

// measureRecall compares with a brute-force search, on queries that are not in the index.
func measureRecall(l *Lists, q Query, rows, queries [][]float32, visible func(int) bool) float64 {
	relevantCount := 0
	for _, q.Vector = range queries {
		var exact []topk.Entry
		for i, row := range rows {
			if visible(i) {
				exact = append(exact, topk.NewEntry(dot(q.Vector, row), i))
			}
		}
		slices.Sort(exact)
		found := l.Search(q)
		if len(found) != min(q.Limit, len(exact)) ||
			slices.ContainsFunc(found, func(i int) bool { return !visible(i) }) {
			return math.NaN()
		}
		for _, e := range exact[len(exact)-10:] {
			if slices.Contains(found, e.Index()) {
				relevantCount++
			}
		}
	}
	return float64(relevantCount) / float64(10*len(queries))
}

func TestTunedRecallHoldsForNewQueriesAndAnyRange(t *testing.T) {
	all := storetest.GenerateVectors(4050, 101)
	rows := all[:4000]
	queries := all[4000:]
	var trials []Trial
	g := newGoal(0.97, 64, 32)
	g.OnTrial = func(trial Trial) { trials = append(trials, trial) }
	tuned, err := Tune(t.Context(), wrapVectors(rows), g)
	requireNoError(t, err)
	for _, trial := range trials {
		if trial.Recall >= 0.97 && trial.StoredBytes+trial.ReadBytes < tuned.StoredBytes+tuned.ReadBytes {
			t.Errorf("got a cheaper trial %+v, expected none cheaper than the chosen %+v", trial, tuned.Trial)
		}
	}
	if tuned.Recall < 0.97 || tuned.Probes >= tuned.Clusters || tuned.Bytes > 48 {
		t.Fatalf("got %+v, expected recall 0.97 with at most 48 bytes and fewer probes than clusters", tuned.Trial)
	}
	stored, err := tuned.Codebook.MarshalBinary()
	requireNoError(t, err)
	var codebook Codebook
	requireNoError(t, codebook.UnmarshalBinary(stored))
	if codebook.UnmarshalBinary(stored[:len(stored)-2]) == nil {
		t.Error("truncated codebook: got no error, expected one")
	}
	lists := codebook.BuildLists(len(rows), func(i int) ([]byte, int64) {
		if code := codebook.Encode(rows[i]); !slices.Equal(code, tuned.Code(i)) {
			t.Fatalf("vector %d: got code %v from the decoded codebook, expected %v", i, code, tuned.Code(i))
		}
		return tuned.Code(i), int64(-i)
	})
	for _, keys := range []*Range{nil, {-2000, 1}, {-3300, -3000}, {-3999, -3980}} {
		visible := func(i int) bool { return keys == nil || keys.From <= int64(-i) && int64(-i) < keys.To }
		recall := measureRecall(lists, Query{Limit: 100, Probes: tuned.Probes, Keys: keys}, rows, queries, visible)
		if !(recall >= 0.94) {
			t.Errorf("keys %v: got recall %.3f, expected at least 0.94", keys, recall)
		}
	}
	if found := lists.Search(Query{Vector: queries[0], Limit: 9999, Probes: 1}); len(found) != len(rows) {
		t.Errorf("one probe: got %d results, expected %d", len(found), len(rows))
	}
	if found := lists.Search(Query{Vector: queries[0], Limit: 10, Probes: 1, Keys: &Range{5, -5}}); len(found) != 0 {
		t.Errorf("empty range: got %v, expected no results", found)
	}
}

func TestIdenticalVectors(t *testing.T) {
	for _, v := range [][]float32{{0.6, 0.8, 0}, {0, 0, 0}, {1}} {
		tuned, err := Tune(t.Context(), wrapVectors(slices.Repeat([][]float32{v}, 500)), newGoal(1, 32))
		requireNoError(t, err)
		if tuned.Recall != 1 || tuned.Bytes != codeLengths[0] {
			t.Errorf("vector %v: got %+v, expected recall 1 with the shortest code", v, tuned.Trial)
		}
	}
}

func TestTuneStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	g := newGoal(1, 32, 64)
	g.OnTrial = func(Trial) { cancel() }
	if _, err := Tune(ctx, wrapVectors(storetest.GenerateVectors(500, 8)), g); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v, expected a cancellation", err)
	}
}
