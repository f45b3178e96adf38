package crossencoder

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gomlx/gomlx/core/tensors"

	"example.com/culprit/internal/berttest"
	"example.com/culprit/retrieval/internal/bert"
	"example.com/culprit/retrieval/internal/trainrun"
	"example.com/culprit/retrieval/model"
	"example.com/culprit/retrieval/model/ort"
)

func openBackend(t *testing.T) Backend {
	t.Helper()
	return openBackendOn(t, ort.CPU, model.Int8)
}

func openBackendOn(t *testing.T, device ort.Device, precision model.Precision) Backend {
	t.Helper()
	runtime, err := ort.Open(device)
	if errors.Is(err, ort.ErrNotBuilt) || err != nil && device == ort.CUDA && os.Getenv("CULPRIT_TEST_CUDA") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	training, err := runtime.Training()
	if err != nil {
		t.Fatal(err)
	}
	store := model.Store{Converted: t.TempDir(), Downloads: t.TempDir()}
	return Backend{Store: store, Runtime: runtime, Precision: precision, Compute: training, GPU: device == ort.CUDA}
}

// makeLetterLists have passages of random letters, and the right one has a few z.
func makeLetterLists(n int, seed uint64) []List {
	random := rand.New(rand.NewPCG(seed, 0))
	letters := func(extra ...string) string {
		for range 2 + random.IntN(8) {
			extra = append(extra, string(rune('a'+random.IntN(25))))
		}
		random.Shuffle(len(extra), func(i, j int) { extra[i], extra[j] = extra[j], extra[i] })
		return strings.Join(extra, " ")
	}
	lists := make([]List, n)
	for i := range lists {
		l := List{Query: letters(), Grades: make([]float32, 12)}
		for range l.Grades {
			l.Passages = append(l.Passages, letters())
		}
		positive := random.IntN(len(l.Grades))
		l.Passages[positive] = letters("z", "z")
		l.Grades[positive] = 1
		lists[i] = l
	}
	return lists
}

func newTinyOptions(t *testing.T) Options {
	t.Helper()
	return Options{Base: berttest.NewCrossEncoder(1).Save(t), Epochs: 8, LearningRate: 0.01}
}

func openReranker(t *testing.T, b Backend, dir string, precision model.Precision) *model.Reranker {
	t.Helper()
	m, err := b.Store.Get(t.Context(), model.Spec{Source: dir, Role: model.Reranking, Precision: precision})
	if err != nil {
		t.Fatal(err)
	}
	reranker := model.NewReranker(m, b.Runtime)
	t.Cleanup(func() { reranker.Close() })
	return reranker
}

// measureSearchMRR measures a directory as a search would load it.
func measureSearchMRR(t *testing.T, b Backend, dir string, lists []List) (mrr float64) {
	t.Helper()
	reranker := openReranker(t, b, dir, model.Int8)
	for _, l := range lists {
		scores, err := reranker.Score(t.Context(), l.Query, l.Passages, 0)
		if err != nil {
			t.Fatal(err)
		}
		mrr += computeMetrics(scaleToFloat64(scores, 1), l.Grades).MRR / float64(len(lists))
	}
	return mrr
}

func getCurve(r *trainrun.Run, panel string) []trainrun.Point {
	return r.Curves[slices.IndexFunc(r.Curves, func(c trainrun.Curve) bool { return c.Metric == panel })].Points
}

func TestTrainingLowersEachLoss(t *testing.T) {
	b := openBackend(t)
	for loss := range losses {
		t.Run(string(loss), func(t *testing.T) {
			opts := newTinyOptions(t)
			out := filepath.Join(t.TempDir(), "model")
			r := &trainrun.Run{Seed: 1}
			opts.Loss = loss
			result, err := Train(t.Context(), b, makeLetterLists(60, 1), makeLetterLists(20, 2), opts, out, r)
			if err != nil {
				t.Fatal(err)
			}
			points := getCurve(r, "loss")
			if first, last := points[0].Value, points[len(points)-1].Value; last > first/2 {
				t.Errorf("got a loss from %.3f to %.3f, expected it to halve", first, last)
			}
			testLists := makeLetterLists(30, 3)
			before, after := measureSearchMRR(t, b, opts.Base, testLists), measureSearchMRR(t, b, out, testLists)
			if before > 0.5 || after < 0.9 || result.After.MRR < 0.9 {
				t.Errorf("got MRR from %.2f to %.2f and result %+v, expected from at most 0.5 to at least 0.9",
					before, after, result)
			}
		})
	}
}

func TestAPlainEncoderLearnsFromATeacherAlone(t *testing.T) {
	b := openBackend(t)
	opts := newTinyOptions(t)
	out := filepath.Join(t.TempDir(), "model")
	opts.Base = berttest.NewEncoder(1).Save(t)
	opts.Teacher = letterCountTeacher{}
	lists := makeLetterLists(60, 1)
	for i := range lists {
		lists[i].Grades = nil
	}
	if _, err := Train(t.Context(), b, lists, nil, opts, out, &trainrun.Run{}); err != nil {
		t.Fatal(err)
	}
	if mrr := measureSearchMRR(t, b, out, makeLetterLists(30, 3)); mrr < 0.9 {
		t.Errorf("got MRR %.2f, expected at least 0.9", mrr)
	}
}

type letterCountTeacher struct{}

func (letterCountTeacher) Name() string { return "z" }

func (letterCountTeacher) Score(_ context.Context, _ string, passages []string, _ int) ([]float32, error) {
	var scores []float32
	for _, passage := range passages {
		scores = append(scores, 5*float32(strings.Count(passage, "z")))
	}
	return scores, nil
}

func readWeights(t *testing.T, dir string) []byte {
	t.Helper()
	weights, err := os.ReadFile(filepath.Join(dir, bert.WeightsFile))
	if err != nil {
		t.Fatal(err)
	}
	return weights
}

func TestTrainingIsDeterministicAcrossResumeAndWorkerCounts(t *testing.T) {
	b := openBackend(t)
	opts := newTinyOptions(t)
	dir := t.TempDir()
	opts.Epochs = 4
	lists := makeLetterLists(40, 1)
	validation := makeLetterLists(5, 2)
	uninterrupted := &trainrun.Run{Seed: 7}
	expected, err := Train(t.Context(), b, lists, validation, opts, filepath.Join(dir, "whole"), uninterrupted)
	if err != nil {
		t.Fatal(err)
	}

	out := filepath.Join(dir, "resumed")
	checkpoints := filepath.Join(dir, "checkpoints")
	ctx, kill := context.WithCancel(t.Context())
	defer kill()
	killed := &trainrun.Run{Seed: 7, Directory: checkpoints, Progress: func(_ string, done, _ int) {
		if done == 25 {
			kill()
		}
	}}
	if _, err := Train(ctx, b, lists, validation, opts, out, killed); !errors.Is(err, context.Canceled) {
		t.Fatalf("got error %v, expected a cancellation", err)
	}
	if _, err := os.Stat(out); err == nil {
		t.Error("got a model from a cancelled run, expected none")
	}

	// This is memory for one worker, and none for a cache.
	j, _ := prepareJob(t.Context(), b, opts)
	j.workers = 1
	opts.Memory = j.estimateMemory()
	steps := 0
	resumed := &trainrun.Run{Seed: 7, Directory: checkpoints, Progress: func(task string, _, _ int) {
		if strings.HasPrefix(task, "training") {
			steps++
		}
	}}
	got, err := Train(t.Context(), b, lists, validation, opts, out, resumed)
	if err != nil || got != expected || steps != 20 {
		t.Fatalf("got %+v and %v in %d steps, expected %+v in 20", got, err, steps, expected)
	}
	if !bytes.Equal(readWeights(t, out), readWeights(t, filepath.Join(dir, "whole"))) ||
		!reflect.DeepEqual(resumed.Curves, uninterrupted.Curves) {
		t.Error("got different weights or curves after resuming, expected identical ones")
	}
}

func TestTheBaseIsKeptWhenNothingBeatsIt(t *testing.T) {
	b := openBackend(t)
	opts := newTinyOptions(t)
	trained := filepath.Join(t.TempDir(), "model")
	if _, err := Train(t.Context(), b, makeLetterLists(60, 1), nil, opts, trained, &trainrun.Run{}); err != nil {
		t.Fatal(err)
	}
	misleading := makeLetterLists(40, 4)
	for _, l := range misleading {
		slices.Reverse(l.Grades)
	}
	opts.Base = trained
	for name, r := range map[string]*trainrun.Run{"wrong labels": {}, "no time": {Deadline: time.Now()}} {
		out := t.TempDir()
		result, err := Train(t.Context(), b, misleading, makeLetterLists(5, 2), opts, out, r)
		if err != nil || result.BestStep != 0 || (result.Steps == 0) != r.IsPastDeadline() ||
			!bytes.Equal(readWeights(t, out), readWeights(t, trained)) {
			t.Errorf("%s: got %+v and error %v, expected the base model's weights", name, result, err)
		}
	}
}

func TestDivergenceStopsTheRun(t *testing.T) {
	opts := newTinyOptions(t)
	out := filepath.Join(t.TempDir(), "model")
	for _, opts.LearningRate = range []float64{100, 1e30} {
		_, err := Train(t.Context(), openBackend(t), makeLetterLists(40, 1), nil, opts, out, &trainrun.Run{})
		if !errors.Is(err, trainrun.ErrDiverged) {
			t.Errorf("learning rate %g: got error %v, expected divergence", opts.LearningRate, err)
		}
	}
	if remaining, _ := os.ReadDir(filepath.Dir(out)); len(remaining) > 0 {
		t.Errorf("got files %v, expected none", remaining)
	}
}

// newTinyTrainer has every layer unfrozen, and the states of one list's pairs.
func newTinyTrainer(t *testing.T, b Backend) (*trainer, List, []bert.States) {
	t.Helper()
	lists := makeLetterLists(MinLists, 1)
	b.Precision = model.FP32
	j, err := prepareJob(t.Context(), b, newTinyOptions(t))
	if err != nil {
		t.Fatal(err)
	}
	j.batchTokens = 80 // several batches, each with padding
	tr, err := newTrainer(b, j, nil, nil, &trainrun.Run{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tr.close)
	pairs, err := tr.cache.getStates(t.Context(), lists[0].Query, lists[0].Passages)
	if err = errors.Join(err, tr.startOrResume(t.Context())); err != nil {
		t.Fatal(err)
	}
	return tr, lists[0], pairs
}

func TestTheTrainedLayersScoreAsASearchDoes(t *testing.T) {
	b := openBackend(t)
	tr, list, pairs := newTinyTrainer(t, b)
	got, err := tr.network.computeScores(t.Context(), pairs)
	expected, err2 := openReranker(t, b, tr.Base, model.FP32).Score(t.Context(), list.Query, list.Passages, 0)
	if err := errors.Join(err, err2); err != nil {
		t.Fatal(err)
	}
	for i := range got {
		if math.Abs(got[i]-float64(expected[i])) > 0.02 { // the cache rounds to a byte
			t.Errorf("passage %d scores %.4f, expected %.4f", i, got[i], expected[i])
		}
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	tr, _, pairs := newTinyTrainer(t, openBackend(t))
	target := makeOneHotTargets(len(pairs))
	weights := tr.network.readModel()
	evaluate := func() (float64, []float64) {
		err := tr.network.setWeights(newTensor(weights, len(weights)))
		scores, err2 := tr.network.computeScores(t.Context(), pairs)
		if err := errors.Join(err, err2); err != nil {
			t.Fatal(err)
		}
		return computeSoftmaxLoss(scores, target)
	}
	_, scoreGradients := evaluate()
	sum, err := tr.network.computeGradient(t.Context(), pairs, scoreGradients)
	if err != nil {
		t.Fatal(err)
	}
	const h = 0.01
	rest := weights
	gradient := tensors.MustCopyFlatData[float32](sum)
	for w, weight := range tr.network.weights {
		values := rest[:len(weight.Values)]
		for i := w % 3 % len(values); i < len(values); i += 1 + len(values)/5 {
			original := values[i]
			values[i] = original + h
			above, _ := evaluate()
			values[i] = original - h
			below, _ := evaluate()
			values[i] = original
			got, expected := float64(gradient[i]), (above-below)/(2*h)
			if math.Abs(got-expected) > 5e-5+math.Abs(expected)/100 {
				t.Errorf("weight %d[%d] has the gradient %.5f, expected %.5f", w, i, got, expected)
			}
		}
		rest = rest[len(values):]
		gradient = gradient[len(values):]
	}
}
