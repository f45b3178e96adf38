package model

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/culprit/internal/berttest"
)

// A fakeRuntime makes a token of each byte, and scores an input by a function.
type fakeRuntime struct {
	score          func(Input) float32
	loadErr        error
	loads, encoded atomic.Int64
}

func (f *fakeRuntime) Tokenizer([]byte) (Tokenizer, error) { return f, nil }
func (f *fakeRuntime) Graph(string) (Graph, error)         { f.loads.Add(1); return f, f.loadErr }
func (f *fakeRuntime) BatchSize() int                      { return 3 }
func (f *fakeRuntime) Close() error                        { return nil }

func (f *fakeRuntime) Encode(text string) (tokens Tokens, _ error) {
	f.encoded.Add(int64(len(text)))
	for i := range len(text) {
		if text[i] != ' ' {
			tokens.IDs = append(tokens.IDs, uint32(text[i]))
			tokens.Starts = append(tokens.Starts, i)
		}
	}
	return tokens, nil
}

func (f *fakeRuntime) Run(inputs []Input) (rows [][][]float32, _ error) {
	for _, input := range inputs {
		rows = append(rows, [][]float32{{f.score(input)}})
	}
	return rows, nil
}

func countTokens(input Input) float32 { return float32(len(input.IDs)) }

func newTinyModel(t *testing.T) *Model {
	t.Helper()
	store, _ := newStore(t)
	return mustGet(t, store, Spec{berttest.NewCrossEncoder(1).Save(t), Reranking, Int8})
}

func TestScoresComeInInputOrderFromOneLazyLoad(t *testing.T) {
	runtime := &fakeRuntime{score: countTokens}
	reranker := NewReranker(newTinyModel(t), runtime)
	if _, err := reranker.Score(t.Context(), "q", nil, 0); err != nil || runtime.loads.Load() != 0 {
		t.Errorf("no passages: got error %v and %d loads, expected neither", err, runtime.loads.Load())
	}
	passages := []string{"aa", "", "aaaa", "a", strings.Repeat("a", 99)}
	for maxTokens, expected := range map[int][]float32{
		0:   {6, 4, 8, 5, 64},
		20:  {6, 4, 8, 5, 20},
		999: {6, 4, 8, 5, 64},
	} {
		if got, err := reranker.Score(t.Context(), "q", passages, maxTokens); !slices.Equal(got, expected) {
			t.Errorf("at %d tokens got %v, %v, expected %v", maxTokens, got, err, expected)
		}
	}
	if n := runtime.loads.Load(); n != 1 {
		t.Errorf("got %d loads, expected 1", n)
	}
}

func TestPairsAreTruncatedLongestFirst(t *testing.T) {
	bert := specialTokens{Start: 1, End: 2, Separator: []uint32{2}, SecondSegment: 1}
	for _, c := range []struct{ initialPieces, second, expectedFirst, expectedSecond int }{
		{2, 3, 2, 3}, {2, 50, 2, 7}, {50, 2, 7, 2}, {50, 50, 4, 5}, {51, 50, 5, 4}, {0, 0, 0, 0},
	} {
		repeat := func(id uint32, n int) []uint32 { return slices.Repeat([]uint32{id}, n) }
		got := bert.buildPairInput(repeat(7, c.initialPieces), repeat(8, c.second), 12)
		ids := slices.Concat(repeat(1, 1), repeat(7, c.expectedFirst), repeat(2, 1), repeat(8, c.expectedSecond),
			repeat(2, 1))
		segments := slices.Concat(repeat(0, c.expectedFirst+2), repeat(1, c.expectedSecond+1))
		if !slices.Equal(got.IDs, ids) || !slices.Equal(got.Segments, segments) {
			t.Errorf("%+v: got %v, expected IDs %v and segments %v", c, got, ids, segments)
		}
	}
}

func TestOnlyAPrefixOfHugeTextIsTokenized(t *testing.T) {
	for _, unit := range []string{"a", " ", "a ", "\xff", "\x00"} {
		runtime := &fakeRuntime{score: countTokens}
		huge := "x" + strings.Repeat(unit, 10<<20) + "x"
		if _, err := NewReranker(newTinyModel(t), runtime).Score(t.Context(), huge, []string{huge}, 0); err != nil {
			t.Fatal(err)
		}
		NewEmbedder(newTinyModel(t), runtime).Chunks(huge, huge, 3)
		if n := runtime.encoded.Load(); n > 200_000 {
			t.Errorf("got %d tokenized bytes of %q, expected at most 200,000", n, unit)
		}
	}
}

func TestFailuresAreErrors(t *testing.T) {
	m := newTinyModel(t)
	score := func(ctx context.Context, r *Reranker) error {
		_, err := r.Score(ctx, "q", []string{"a", "b"}, 0)
		return err
	}
	assertErrorContains(t, score(t.Context(), NewReranker(m, &fakeRuntime{loadErr: errors.New("no kernel")})),
		"loading "+m.Name()+": no kernel")
	assertErrorContains(t, score(t.Context(), NewReranker(m, &fakeRuntime{
		score: func(Input) float32 { return float32(math.NaN()) },
	})), "not finite")
	_, err := NewEmbedder(m, &fakeRuntime{score: countTokens}).Embed(t.Context(), []string{"a"})
	assertErrorContains(t, err, "not an embedder")

	reranker := NewReranker(m, &fakeRuntime{score: countTokens})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := score(cancelled, reranker); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v, expected a cancellation", err)
	}
	if err := errors.Join(reranker.Close(), score(t.Context(), reranker)); !errors.Is(err, os.ErrClosed) {
		t.Errorf("got error %v, expected os.ErrClosed", err)
	}
}
