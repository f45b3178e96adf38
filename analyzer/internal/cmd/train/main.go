// Train fits the model that ranks a log's lines, and cross-validates it by repository.
//
//	go run ./analyzer/internal/cmd/train -data DIR [-folds DIR]
//
// The data directory holds sets of logs, each a directory with a cases.jsonl. Run it
// from the root of the checkout.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"

	"example.com/culprit/analyzer/internal/rank"
)

func main() {
	data := flag.String("data", "", "directory of labeled log sets")
	fixtures := flag.String("fixtures", "analyzer",
		"source directory of the analyzer, whose fixtures are added to the training set")
	out := flag.String("out", "analyzer/internal/rank/model.json", "file to write the model to")
	folds := flag.String("folds", "", "also cross-validate, and write each fold's cases and model under this directory")
	flag.Parse()
	if err := run(*data, *fixtures, *out, *folds); err != nil {
		fmt.Fprintln(os.Stderr, "train:", err)
		os.Exit(1)
	}
}

func run(data, fixtures, out, folds string) error {
	if data == "" {
		return errors.New("flag -data is required: the directory of labeled log sets")
	}
	cases, err := readCases(data)
	if err != nil {
		return err
	}
	trainingSet, err := buildTrainingSet(cases, fixtures)
	if err != nil {
		return err
	}
	if _, err := trainAndSave(trainingSet, out); err != nil || folds == "" {
		return err
	}
	return crossValidate(cases, trainingSet, folds, os.Stdout)
}

// trainAndSave trains a model, writes it to path, and returns its stored form.
func trainAndSave(trainingSet []trainingExample, path string) ([]byte, error) {
	model, err := rank.Train(assignWeights(trainingSet))
	if err != nil {
		return nil, err
	}
	stored, err := json.Marshal(model)
	if err != nil {
		return nil, err
	}
	return stored, os.WriteFile(path, append(stored, '\n'), 0o644)
}
