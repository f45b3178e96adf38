package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A logCase is one row of a set's cases.jsonl.
type logCase struct {
	ID      string `json:"id"`
	Log     string `json:"log"`
	PassLog string `json:"pass_log,omitempty"`
	Repo    string `json:"repo,omitempty"`
	// Lines are the inclusive ranges that explain the failure.
	Lines       [][2]int `json:"lines,omitempty"`
	FailedTests []string `json:"failed_tests,omitempty"`

	set string
}

// readCases returns the cases of every set under dir, with absolute paths.
func readCases(directory string) ([]*logCase, error) {
	directory, err := filepath.Abs(directory)
	if err != nil {
		return nil, err
	}
	indexes, err := filepath.Glob(filepath.Join(directory, "*", "cases.jsonl"))
	if err != nil || len(indexes) == 0 {
		return nil, fmt.Errorf("data directory %s has no file that matches */cases.jsonl", directory)
	}
	var cases []*logCase
	for _, index := range indexes {
		rows, err := os.ReadFile(index)
		if err != nil {
			return nil, err
		}
		subdirectory := filepath.Dir(index)
		for row := range bytes.Lines(rows) {
			c := &logCase{set: filepath.Base(subdirectory)}
			if err := json.Unmarshal(row, c); err != nil {
				return nil, fmt.Errorf("parse %s: %w", index, err)
			}
			c.Log = filepath.Join(subdirectory, c.Log)
			if c.PassLog != "" {
				c.PassLog = filepath.Join(subdirectory, c.PassLog)
			}
			cases = append(cases, c)
		}
	}
	return cases, nil
}

// getProject names the case's repository. Cases with none have ids like "breakages/astor_399".
func (c *logCase) getProject() string {
	name := c.Repo
	if name == "" {
		name = strings.TrimRight(c.ID, "_0123456789")
	}
	return strings.ToLower(name)
}

// readLogs returns the case's log, and that of its passing run if it has one.
func (c *logCase) readLogs() (log, passing []byte, err error) {
	if log, err = os.ReadFile(c.Log); err == nil && c.PassLog != "" {
		passing, err = os.ReadFile(c.PassLog)
	}
	return log, passing, err
}

func expandRanges(ranges [][2]int) map[int]bool {
	numbers := map[int]bool{}
	for _, r := range ranges {
		for n := r[0]; n <= r[1]; n++ {
			numbers[n] = true
		}
	}
	return numbers
}
