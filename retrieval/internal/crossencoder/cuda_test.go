package crossencoder

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"testing"

	"github.com/gomlx/gomlx/core/tensors"

	"example.com/culprit/retrieval/internal/trainrun"
	"example.com/culprit/retrieval/model"
	"example.com/culprit/retrieval/model/ort"
)

func TestCUDAGivesTheGradientOfTheCPU(t *testing.T) {
	gradientOn := func(b Backend) []float32 {
		tr, _, pairs := newTinyTrainer(t, b)
		scores, err := tr.network.computeScores(t.Context(), pairs)
		if err != nil {
			t.Fatal(err)
		}
		_, scoreGradients := computeSoftmaxLoss(scores, makeOneHotTargets(len(pairs)))
		sum, err := tr.network.computeGradient(t.Context(), pairs, scoreGradients)
		if err != nil {
			t.Fatal(err)
		}
		return tensors.MustCopyFlatData[float32](sum)
	}
	got := gradientOn(openBackendOn(t, ort.CUDA, model.FP32))
	expected := gradientOn(openBackend(t))
	var difference, length float64
	for i := range expected {
		difference = math.Hypot(difference, float64(got[i]-expected[i]))
		length = math.Hypot(length, float64(expected[i]))
	}
	t.Logf("the gradient is off by %.2g of its length", difference/length)
	if !(difference < length/100) { // gomlx leaves TF32 on
		t.Fail()
	}
}

func TestCUDATrainingResumesAndRunsOnTheCPU(t *testing.T) {
	b := openBackendOn(t, ort.CUDA, model.FP32)
	opts := newTinyOptions(t)
	dir := t.TempDir()
	lists := makeLetterLists(60, 1)
	validation := makeLetterLists(20, 2)
	out := filepath.Join(dir, "model")
	ctx, kill := context.WithCancel(t.Context())
	defer kill()
	killed := &trainrun.Run{Directory: dir, Progress: func(_ string, done, _ int) {
		if done == 70 {
			kill()
		}
	}}
	if _, err := Train(ctx, b, lists, validation, opts, out, killed); !errors.Is(err, context.Canceled) {
		t.Fatalf("got error %v, expected a cancellation", err)
	}
	resumed := &trainrun.Run{Directory: dir}
	if _, err := Train(t.Context(), b, lists, validation, opts, out, resumed); err != nil {
		t.Fatal(err)
	}
	points := getCurve(resumed, "loss")
	if first, last := points[0].Value, points[len(points)-1].Value; last > first/2 {
		t.Errorf("got a loss from %.3f to %.3f, expected it to halve", first, last)
	}
	if mrr := measureSearchMRR(t, openBackend(t), out, makeLetterLists(30, 3)); mrr < 0.9 {
		t.Errorf("got MRR %.2f, expected at least 0.9", mrr)
	}
}
