package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
)

// trainingCase is a change and its failed jobs. The change is Base against Head with Edits applied.
type trainingCase struct {
	ID     string   `json:"id"`
	Source string   `json:"source"`
	Base   string   `json:"base"`
	Head   string   `json:"head"`
	Kind   string   `json:"kind"`
	Guilty bool     `json:"guilty"`
	Edits  []edit   `json:"edits"`
	Lines  [][3]any `json:"lines"` // path, first line and last line of the cause
	Note   string   `json:"note"`  // the line before its mutation, or the fault
	Jobs   []job    `json:"jobs"`
	Patch  string   `json:"patch"`
}

type job struct {
	Name       string `json:"name"`
	Command    string `json:"command"`
	Output     string `json:"output"`
	BaseOutput string `json:"base_output"`
}

var compileErrorPattern = regexp.MustCompile(
	`SyntaxError|IndentationError|\[(build|setup) failed\]|could not compile|\d: error: .*\n.*\n.*\^|Transform failed|COMPILATION ERROR`)

func (c trainingCase) hasCompileError() bool {
	return slices.ContainsFunc(c.Jobs, func(j job) bool {
		return compileErrorPattern.MatchString(j.Output)
	})
}

// dataset is the file of one project's cases.
type dataset struct {
	path  string
	cases []trainingCase
}

func readDataset(path string) (*dataset, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	d := &dataset{path: path}
	for line := range bytes.Lines(data) {
		var c trainingCase
		if err := json.Unmarshal(line, &c); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, len(d.cases)+1, err)
		}
		d.cases = append(d.cases, c)
	}
	return d, nil
}

func (d *dataset) appendCase(c trainingCase) error {
	file, err := os.OpenFile(d.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	encodeErr := json.NewEncoder(file).Encode(c)
	if err := errors.Join(encodeErr, file.Close()); err != nil {
		return err
	}
	d.cases = append(d.cases, c)
	return nil
}

// computeShare returns the fraction of the cases that match, or 0 without cases.
func (d *dataset) computeShare(matches func(trainingCase) bool) float64 {
	matchCount := 0
	for _, c := range d.cases {
		if matches(c) {
			matchCount++
		}
	}
	return float64(matchCount) / float64(max(len(d.cases), 1))
}

func (d *dataset) hasRange(base, head string) bool {
	return slices.ContainsFunc(d.cases, func(c trainingCase) bool {
		return c.Base == base && c.Head == head
	})
}

func (d *dataset) hasNote(note string) bool {
	return slices.ContainsFunc(d.cases, func(c trainingCase) bool {
		return c.Note == note
	})
}
