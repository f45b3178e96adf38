package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/culprit/analyzer"
)

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestTrainsReproduciblyAndHoldsProjectsOut(t *testing.T) {
	directory := t.TempDir()
	set := filepath.Join(directory, "data", "set")
	if err := os.MkdirAll(set, 0o755); err != nil {
		t.Fatal(err)
	}
	var rows strings.Builder
	for i := range 20 {
		fmt.Fprintf(&rows, `{"id": "%d", "log": "a.log", "repo": "octo/shop%d", "lines": [[2, 2]]}`+"\n", i, i/2)
	}
	writeFile(t, filepath.Join(set, "cases.jsonl"), rows.String())
	writeFile(t, filepath.Join(set, "a.log"),
		"Checking schemas\nerror: a default is missing\n##[error]Process completed with exit code 1.\n")
	var models [2][]byte
	for i := range models {
		out := filepath.Join(directory, "model.json")
		err := run(filepath.Join(directory, "data"), directory, out, filepath.Join(directory, "folds"))
		if err != nil {
			t.Fatal(err)
		}
		if models[i], err = os.ReadFile(out); err != nil {
			t.Fatal(err)
		}
	}
	_, err := analyzer.ReadModel(bytes.NewReader(models[0]))
	if err != nil || !bytes.Equal(models[0], models[1]) {
		t.Errorf("got error %v (equal models: %v), expected equal readable models", err,
			bytes.Equal(models[0], models[1]))
	}
	indexes, _ := filepath.Glob(filepath.Join(directory, "folds", "*", "set", "cases.jsonl"))
	for project := range 10 {
		foldsWithProject := 0
		for _, index := range indexes {
			if heldOut, _ := os.ReadFile(index); bytes.Contains(heldOut, fmt.Appendf(nil, `"octo/shop%d"`, project)) {
				foldsWithProject++
			}
		}
		if foldsWithProject != 1 {
			t.Errorf("project %d: got %d folds, expected 1", project, foldsWithProject)
		}
	}
}

func TestScoresTheFirstVisibleLines(t *testing.T) {
	var m scoreSums
	lines := bytes.Split([]byte("a\nb\n\nc\nd"), []byte("\n"))
	m.addReport(&logCase{Lines: [][2]int{{2, 4}}}, []analyzer.Failure{{HeadlineLine: 1, Lines: [][2]int{{1, 3}}}},
		lines)
	if expected := (scoreSums{caseCount: 1, found: 1, f1: 0.5}); m != expected {
		t.Errorf("got %+v, expected %+v", m, expected)
	}
}
