package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"example.com/culprit/analyzer"
)

const foldCount = 5

// getFold assigns project to a fold, independently of the other projects.
func getFold(project string) int {
	return int(sha256.Sum256([]byte(project))[0]) % foldCount
}

// crossValidate scores each fold with a model that never saw its projects, and prints each set's means.
func crossValidate(cases []*logCase, trainingSet []trainingExample, directory string, out io.Writer) error {
	sumsBySet := map[string]*scoreSums{}
	for fold := range foldCount {
		subdirectory := filepath.Join(directory, strconv.Itoa(fold))
		heldOut := slices.DeleteFunc(
			slices.Clone(cases),
			func(c *logCase) bool { return getFold(c.getProject()) != fold },
		)
		if err := writeCases(heldOut, subdirectory); err != nil {
			return err
		}
		isHeldOut := func(example trainingExample) bool {
			return example.project != "" &&
				getFold(example.project) == fold
		}
		trainingFolds := slices.DeleteFunc(slices.Clone(trainingSet), isHeldOut)
		stored, err := trainAndSave(trainingFolds, filepath.Join(subdirectory, "model.json"))
		if err != nil {
			return err
		}
		model, err := analyzer.ReadModel(bytes.NewReader(stored))
		if err != nil {
			return err
		}
		if err := scoreCases(heldOut, model, sumsBySet); err != nil {
			return err
		}
	}
	for _, set := range slices.Sorted(maps.Keys(sumsBySet)) {
		m := sumsBySet[set]
		fmt.Fprintf(out, "%-10s cases %3.0f  headline %.3f  found %.3f  F1 %.3f\n", set, m.caseCount,
			m.headline/m.caseCount, m.found/m.caseCount, m.f1/m.caseCount)
	}
	return nil
}

// writeCases writes the cases of a fold as a data directory that refers to the original logs.
func writeCases(cases []*logCase, subdirectory string) error {
	rows := map[string][]byte{}
	for _, c := range cases {
		row, err := json.Marshal(c)
		if err != nil {
			return err
		}
		rows[c.set] = append(append(rows[c.set], row...), '\n')
	}
	if err := os.MkdirAll(subdirectory, 0o755); err != nil {
		return err
	}
	for set, data := range rows {
		if err := os.MkdirAll(filepath.Join(subdirectory, set), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(subdirectory, set, "cases.jsonl"), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
