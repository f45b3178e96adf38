package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"example.com/culprit/action/internal/attribution"
	"example.com/culprit/action/internal/diff"
	"example.com/culprit/analyzer"
)

// maxExamplesPerCase keeps a slip that fails many jobs from outweighing the others.
const maxExamplesPerCase = 2

// A storedCase has the fields of the generator's output that training needs.
type storedCase struct {
	ID     string `json:"id"`
	Source string `json:"source"`
	Base   string `json:"base"`
	Patch  string `json:"patch"`
	// Lines holds a path, a first and a last line, and is empty for an innocent change.
	Lines [][3]any `json:"lines"`
	Jobs  []struct {
		Command    string `json:"command"`
		Output     string `json:"output"`
		BaseOutput string `json:"base_output"`
	} `json:"jobs"`
}

// An analyzedCase has an example for each of a case's failures, and at least one.
type analyzedCase []attribution.Example

func readCases(paths []string, repositoryPattern string) (map[string][]analyzedCase, error) {
	casesByProject := map[string][]analyzedCase{}
	files := gitFiles{repositoryPattern: repositoryPattern, cache: map[string]string{}}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for decoder := json.NewDecoder(bytes.NewReader(content)); decoder.More(); {
			var stored storedCase
			if err := decoder.Decode(&stored); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			analyzed, err := stored.analyze(files.newReader(stored.Source, stored.Base))
			if err != nil {
				return nil, fmt.Errorf("case %s: %w", stored.ID, err)
			}
			if len(analyzed) > 0 {
				casesByProject[stored.Source] = append(casesByProject[stored.Source], analyzed)
			}
		}
	}
	return casesByProject, nil
}

func (c *storedCase) analyze(readFile attribution.FileReader) (analyzedCase, error) {
	files, err := diff.Parse([]byte(c.Patch))
	if err != nil {
		return nil, err
	}
	example := attribution.Example{Change: attribution.NewChange(files, readFile)}
	if len(c.Lines) > 0 {
		example.File, _ = c.Lines[0][0].(string)
		line, _ := c.Lines[0][1].(float64)
		example.Line = int(line)
	}
	var examples analyzedCase
	for _, job := range c.Jobs {
		log := fmt.Sprintf("##[group]Run %s\n##[endgroup]\n%s\n##[error]Process completed with exit code 1.\n",
			job.Command, job.Output)
		failures, err := analyzer.Analyze(strings.NewReader(log), analyzer.Options{
			Failed:   true,
			Baseline: strings.NewReader(job.BaseOutput),
		})
		if err != nil {
			return nil, err
		}
		for i := range failures {
			example.Failure = &failures[i]
			examples = append(examples, example)
		}
	}
	return examples, nil
}

// gitFiles reads the files of the projects' commits.
type gitFiles struct {
	repositoryPattern string
	cache             map[string]string
}

func (g gitFiles) newReader(source, commit string) attribution.FileReader {
	owner, name, _ := strings.Cut(source, "/")
	directory := strings.NewReplacer("{owner}", owner, "{name}", name).Replace(g.repositoryPattern)
	return func(path string) string {
		object := commit + ":" + path
		if _, isCached := g.cache[object]; !isCached {
			content, _ := exec.Command("git", "-C", directory, "cat-file", "blob",
				object).Output() // A missing file is empty.
			g.cache[object] = string(content)
		}
		return g.cache[object]
	}
}
