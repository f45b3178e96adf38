package trainrun_test

import (
	"errors"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/culprit/retrieval/internal/trainrun"
)

func TestResumeRestoresStateAndCurves(t *testing.T) {
	first := &trainrun.Run{Directory: t.TempDir()}
	var weights []float32
	if found, err := first.Resume("model", &weights); found || err != nil {
		t.Fatalf("empty directory: got found=%v and error %v, expected neither", found, err)
	}
	if err := errors.Join(first.Record("loss", "model", 1, 0.5), first.Save("model", []float32{1, 2})); err != nil {
		t.Fatal(err)
	}
	second := &trainrun.Run{Directory: first.Directory}
	if found, err := second.Resume("model", &weights); !found || err != nil {
		t.Fatalf("got no checkpoint and error %v, expected to resume", err)
	}
	if diff := cmp.Diff([]float32{1, 2}, weights) + cmp.Diff(first.Curves, second.Curves); diff != "" {
		t.Errorf("(-expected +got):\n%s", diff)
	}
}

func TestNonFiniteLossStopsTheRun(t *testing.T) {
	for _, loss := range []float64{math.NaN(), math.Inf(1)} {
		if err := new(trainrun.Run).Record("loss", "model", 3, loss); !errors.Is(err, trainrun.ErrDiverged) {
			t.Errorf("loss %v: got error %v, expected divergence", loss, err)
		}
	}
}
