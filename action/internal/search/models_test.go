package search

import (
	"errors"
	"strings"
	"testing"

	"example.com/culprit/action/internal/console"
	"example.com/culprit/retrieval/model/ort"
)

// hasRuntime tells the build with the tag ORT from the plain one.
func hasRuntime() bool {
	_, err := ort.Open(ort.CPU)
	return !errors.Is(err, ort.ErrNotBuilt)
}

func TestAMissingModelCostsOneWarning(t *testing.T) {
	var stderr strings.Builder
	m := OpenModels(t.Context(), &console.Console{Stderr: &stderr}, ModelOptions{Embedder: "./missing"}, "")
	defer m.Close()
	expected := "ranking without transformer scores: this build has no ONNX Runtime"
	if hasRuntime() {
		expected = "ranking without the embedder ./missing:"
	}
	if len(m.Warnings) != 1 || !strings.HasPrefix(m.Warnings[0], expected) || strings.Count(stderr.String(), expected) != 1 {
		t.Errorf("warned %q and printed %q, expected %q", m.Warnings, stderr.String(), expected)
	}
	if m.Embedder != nil || (m.Reranker != nil) != hasRuntime() {
		t.Errorf("got %+v", m)
	}
}

func TestModelsThatAreOffCostNoWarning(t *testing.T) {
	var stderr strings.Builder
	m := OpenModels(t.Context(), &console.Console{Stderr: &stderr}, ModelOptions{Embedder: NoModel, Reranker: NoModel}, "")
	if m.Embedder != nil || m.Reranker != nil || m.Warnings != nil || stderr.Len() > 0 {
		t.Errorf("got %+v and printed %q", m, stderr.String())
	}
}
