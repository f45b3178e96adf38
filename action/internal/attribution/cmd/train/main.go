// Command train fits the ranker of changed lines to the cases that the generator wrote. It
// prints the results of cross-validation by project, and writes the model of all cases.
//
//	go run ./action/internal/attribution/cmd/train -repositories PATTERN -out model.txt CASES.jsonl...
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"

	"example.com/culprit/action/internal/attribution"
)

const foldCount = 4

func main() {
	pattern := flag.String("repositories", "", "the path of each project's git directory, with {owner} and {name}")
	outputPath := flag.String("out", "", "the file to write the model to")
	flag.Parse()
	if err := run(*pattern, *outputPath, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(repositoryPattern, outputPath string, casePaths []string) error {
	casesByProject, err := readCases(casePaths, repositoryPattern)
	if err != nil {
		return err
	}
	projects := slices.Sorted(maps.Keys(casesByProject))
	var prior, trained metrics
	var all []analyzedCase
	for fold := range foldCount {
		var training, validation []analyzedCase
		for i, project := range projects {
			if i%foldCount == fold {
				validation = append(validation, casesByProject[project]...)
			} else {
				training = append(training, casesByProject[project]...)
			}
		}
		model, err := attribution.Train(listExamples(training))
		if err != nil {
			return err
		}
		prior.add(&attribution.Model{}, validation)
		trained.add(model, validation)
		all = append(all, validation...)
	}
	fmt.Printf("%d cases of %d projects\nprior    %s\ntrained  %s\n", len(all), len(projects), &prior, &trained)
	if outputPath == "" {
		return nil
	}
	return writeModel(outputPath, all)
}

func writeModel(path string, cases []analyzedCase) error {
	model, err := attribution.Train(listExamples(cases))
	if err != nil {
		return err
	}
	encoded, err := model.MarshalText()
	if err != nil {
		return err
	}
	return os.WriteFile(path, encoded, 0o644)
}

func listExamples(cases []analyzedCase) []attribution.Example {
	var examples []attribution.Example
	for _, c := range cases {
		examples = append(examples, c[:min(len(c), maxExamplesPerCase)]...)
	}
	return examples
}
